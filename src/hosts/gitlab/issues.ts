/** Lists, closes and reopens issues. */
import { z } from "zod";
import type { Issue, IssueFilter, IssueLink } from "../host.ts";
import type { Editors } from "./editors.ts";
import { nodesOf, PAGE_SIZE, type Project } from "./project.ts";

/**
 * Only work items come with their links and children, which REST gives for one issue at a time or not at all. The
 * links are not filtered here, since the Community Edition's schema has no word for a blocking one.
 */
const QUERY = `query Issues($path: ID!, $labels: [String!], $assignees: [String!], $after: String) {
  project(fullPath: $path) {
    workItems(
      state: opened, labelName: $labels, assigneeUsernames: $assignees,
      sort: CREATED_ASC, first: ${PAGE_SIZE}, after: $after
    ) {
      pageInfo { hasNextPage endCursor }
      nodes {
        iid title description updatedAt
        widgets {
          ... on WorkItemWidgetAssignees { assignees { nodes { username } } }
          ... on WorkItemWidgetHierarchy { children { nodes { ...Link } } }
          ... on WorkItemWidgetLinkedItems { linkedItems { nodes { linkType workItem { ...Link } } } }
        }
      }
    }
  }
}
fragment Link on WorkItem { reference(full: true) state }`;

const link = z.object({ reference: z.string(), state: z.string() });

const workItem = z.object({
  iid: z.string(),
  title: z.string(),
  description: z.string().nullable(),
  updatedAt: z.string(),
  widgets: z.array(
    z.object({
      assignees: nodesOf(z.object({ username: z.string() })).optional(),
      children: nodesOf(link).optional(),
      linkedItems: nodesOf(z.object({ linkType: z.string(), workItem: link.nullable() })).optional(),
    }),
  ),
});
type WorkItem = z.infer<typeof workItem>;

const page = z.object({
  workItems: z.object({
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
    nodes: z.array(workItem.nullable()),
  }),
});

function issueOf({ iid, title, description, widgets }: WorkItem, projectPath: string): Issue {
  const linkOf = ({ reference, state }: z.infer<typeof link>): IssueLink => ({
    id: reference.startsWith(`${projectPath}#`) ? reference.slice(projectPath.length + 1) : reference,
    open: state === "OPEN",
  });
  return {
    id: iid,
    title,
    body: description ?? "",
    assignees: widgets.flatMap((each) => each.assignees ?? []).map(({ username }) => username),
    blockedBy: widgets
      .flatMap((each) => each.linkedItems ?? [])
      .flatMap((each) => (each.linkType === "is_blocked_by" && each.workItem ? linkOf(each.workItem) : [])),
    subIssues: widgets.flatMap((each) => each.children ?? []).map(linkOf),
  };
}

export async function listIssues(project: Project, editors: Editors, filter: IssueFilter): Promise<Issue[]> {
  const { labels } = filter;
  const assignee = filter.assignee === "@me" ? project.me.username : filter.assignee?.replace(/^@/, "");
  const wanted = { ...(labels.length > 0 && { labels }), ...(assignee && { assignees: [assignee] }) };
  const items: WorkItem[] = [];
  for (let after: string | null = null, hasMore = true; hasMore; ) {
    const { workItems }: z.infer<typeof page> = await project.query(QUERY, { ...wanted, after }, page);
    items.push(...workItems.nodes.filter((each) => each !== null));
    ({ hasNextPage: hasMore, endCursor: after } = workItems.pageInfo);
  }
  const editedBy = await editors.find(items, { labels, assignee });
  return items.map((item) => ({ ...issueOf(item, project.path), editedBy: editedBy.get(item.iid) }));
}

export async function setIssueState(project: Project, id: string, state: "open" | "closed"): Promise<void> {
  const issue = z.object({ state: z.string() });
  const isClosed = (await project.api.send(project.at(`issues/${id}`), issue)).state === "closed";
  if (isClosed === (state === "closed")) return;
  const body = { state_event: isClosed ? "reopen" : "close" };
  await project.api.send(project.at(`issues/${id}`, { method: "PUT", body }), issue);
}
