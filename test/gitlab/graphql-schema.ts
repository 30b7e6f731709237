// The part of GitLab's GraphQL schema that the stand-in answers.
import { connection } from "./graphql.ts";
import { PROJECT } from "./world.ts";

/** GraphQL's times have no fraction of a second. */
function time(at) {
  return at ? new Date(at).toISOString().replace(/\.\d+/, "") : null;
}

function among(items, { iids, state }) {
  if (iids?.length > 100) throw new Error("iids is too long (maximum is 100)");
  return items.filter(
    (each) => (iids?.includes(String(each.iid)) ?? true) && (state ?? each.state) === each.state,
  );
}

export function rootOf(world) {
  const user = (login) => ({ id: `gid://gitlab/User/${world.user(login).id}`, username: login });

  const pipeline = (each) => ({
    __typename: "Pipeline",
    id: `gid://gitlab/Ci::Pipeline/${each.id}`,
    status: world.statusOf(each).toUpperCase(),
    finishedAt: world.statusOf(each) === "running" ? null : time(each.updatedAt),
    jobs: ({ statuses }) =>
      connection(each.jobs.filter(({ status }) => statuses.includes(status.toUpperCase()))),
    downstream: (args) =>
      connection(
        each.jobs.flatMap(({ downstream }) => downstream ?? []),
        args,
        pipeline,
      ),
  });

  const mergeRequest = (pull) => {
    const pipelines = world.pipelinesOf(pull);
    const head = pipelines.find(({ sha, parents }) => sha === pull.sha || parents?.includes(pull.sha));
    return {
      iid: String(pull.iid),
      updatedAt: time(pull.updatedAt),
      diffHeadSha: pull.sha,
      userNotesCount: pull.notes.filter(({ system }) => !system).length,
      headPipeline: head ? pipeline(head) : null,
      pipelines: (args) => connection(pipelines, args, pipeline),
    };
  };

  const note = ({ body, at, author }) => ({ body, createdAt: time(at), author: user(author) });
  const issue = ({ iid, notes }) => ({
    iid: String(iid),
    notes: ({ filter, ...args }) =>
      connection(
        notes.filter(({ system }) => system || filter !== "ONLY_ACTIVITY"),
        args,
        note,
      ),
  });

  /** A number is an issue of this project, and a text is the reference of an open one elsewhere. */
  const linked = (to) =>
    typeof to === "number"
      ? workItem(world.issues[to - 1])
      : { __typename: "WorkItem", reference: to, state: "OPEN" };
  const linksOf = ({ iid, blockedBy, relatesTo }) => [
    ...blockedBy.map((to) => ({ linkType: "is_blocked_by", workItem: () => linked(to) })),
    ...relatesTo.map((to) => ({ linkType: "relates_to", workItem: () => linked(to) })),
    ...world.issues
      .filter((other) => other.blockedBy.includes(iid))
      .map((other) => ({ linkType: "blocks", workItem: () => workItem(other) })),
  ];
  const workItem = (each) => ({
    __typename: "WorkItem",
    iid: String(each.iid),
    title: each.title,
    description: each.body,
    updatedAt: time(each.updatedAt),
    state: each.state === "opened" ? "OPEN" : "CLOSED",
    reference: ({ full }) => `${full ? PROJECT.path : ""}#${each.iid}`,
    widgets: [
      { __typename: "WorkItemWidgetAssignees", assignees: (args) => connection(each.assignees, args, user) },
      { __typename: "WorkItemWidgetLabels" },
      { __typename: "WorkItemWidgetHierarchy", children: (args) => connection(each.subIssues, args, linked) },
      { __typename: "WorkItemWidgetLinkedItems", linkedItems: (args) => connection(linksOf(each), args) },
    ],
  });

  const project = {
    mergeRequests: (args) => connection(among(world.pulls, args).reverse(), args, mergeRequest),
    issues: (args) => connection(among(world.issues, args).reverse(), args, issue),
    workItems({ labelName = [], assigneeUsernames = [], sort, ...args }) {
      const found = among(world.issues, args).filter(
        ({ labels, assignees }) =>
          labelName.every((name) => labels.includes(name)) &&
          assigneeUsernames.every((login) => assignees.includes(login)),
      );
      return connection(sort === "CREATED_ASC" ? found : found.reverse(), args, workItem);
    },
  };
  return { project: ({ fullPath }) => (fullPath === PROJECT.path ? project : null) };
}
