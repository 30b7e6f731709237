/** Lists, closes and reopens issues. */
import { z } from "zod";
import { unlessMissing } from "../api.ts";
import type { Issue, IssueFilter, IssueLink } from "../host.ts";
import type { Editors } from "./editors.ts";
import { nodesOf, PAGE_SIZE, type Project } from "./project.ts";

const LINK = "fragment Link on WorkItem { reference(full: true) state }";
const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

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
      ${PAGE_INFO}
      nodes {
        iid title description updatedAt
        widgets {
          ... on WorkItemWidgetAssignees { assignees { nodes { username } } }
          ... on WorkItemWidgetHierarchy { children { ${PAGE_INFO} nodes { ...Link } } }
          ... on WorkItemWidgetLinkedItems { linkedItems { nodes { linkType workItem { ...Link } } } }
        }
      }
    }
  }
}
${LINK}`;

const CHILDREN_QUERY = `query Children($path: ID!, $iids: [String!], $after: String) {
  project(fullPath: $path) {
    workItems(iids: $iids, first: 1) {
      nodes {
        widgets { ... on WorkItemWidgetHierarchy { children(after: $after) { ${PAGE_INFO} nodes { ...Link } } } }
      }
    }
  }
}
${LINK}`;

const link = z.object({ reference: z.string(), state: z.string() });
type Link = z.infer<typeof link>;

const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });

const hierarchy = z.object({ children: z.object({ pageInfo, nodes: z.array(link.nullable()) }).nullish() });
const parents = z.object({ workItems: nodesOf(z.object({ widgets: z.array(hierarchy) })) });

const workItem = z.object({
  iid: z.string(),
  title: z.string(),
  description: z.string().nullable(),
  updatedAt: z.string(),
  widgets: z.array(
    hierarchy.extend({
      assignees: nodesOf(z.object({ username: z.string() })).optional(),
      linkedItems: nodesOf(z.object({ linkType: z.string(), workItem: link.nullable() })).optional(),
    }),
  ),
});
type WorkItem = z.infer<typeof workItem>;

const page = z.object({ workItems: z.object({ pageInfo, nodes: z.array(workItem.nullable()) }) });

/** The listing has the first hundred. */
async function readChildren(project: Project, item: WorkItem): Promise<Link[]> {
  const all: Link[] = [];
  for (let widgets: z.infer<typeof hierarchy>[] = item.widgets; ; ) {
    const children = widgets.find((each) => each.children)?.children;
    all.push(...(children?.nodes ?? []).filter((each) => each !== null));
    if (!children?.pageInfo.hasNextPage) return all;
    const variables = { iids: [item.iid], after: children.pageInfo.endCursor };
    widgets = (await project.query(CHILDREN_QUERY, variables, parents)).workItems[0]?.widgets ?? [];
  }
}

function issueOf(
  { iid, title, description, widgets }: WorkItem,
  children: Link[],
  projectPath: string,
): Issue {
  const linkOf = ({ reference, state }: Link): IssueLink => ({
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
    subIssues: children.map(linkOf),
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
  const issues: Issue[] = [];
  for (const item of items) {
    const issue = issueOf(item, await readChildren(project, item), project.path);
    issues.push({ ...issue, editedBy: editedBy.get(item.iid) });
  }
  return issues;
}

export async function readIssue(
  project: Project,
  id: string,
): Promise<Pick<Issue, "title" | "body"> | undefined> {
  const issue = z.object({ title: z.string(), description: z.string().nullish() });
  const found = await unlessMissing(project.api.send(project.at(`issues/${id}`), issue));
  return found && { title: found.title, body: found.description ?? "" };
}

export async function setIssueState(project: Project, id: string, state: "open" | "closed"): Promise<void> {
  const issue = z.object({ state: z.string() });
  const isClosed = (await project.api.send(project.at(`issues/${id}`), issue)).state === "closed";
  if (isClosed === (state === "closed")) return;
  const body = { state_event: isClosed ? "reopen" : "close" };
  await project.api.send(project.at(`issues/${id}`, { method: "PUT", body }), issue);
}
