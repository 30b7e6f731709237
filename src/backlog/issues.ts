/** A repository's open issues as a backlog, on any host. */
import { hasMarker, withMarker } from "../core/proposal/marker.ts";
import { withoutHostTriggers } from "../core/proposal/pull-text.ts";
import { hasSameText } from "../core/task.ts";
import type { Host, HostName, IssueFilter } from "../hosts/host.ts";
import { type BacklogSource, cachedListing } from "./source.ts";

export interface IssueBacklog extends IssueFilter {
  host: HostName;
}

/** Entries know their backlog by these. */
const NAMES: Record<HostName, string> = { github: "GitHub's issues", gitlab: "GitLab's issues" };

export function createIssueSource(openHost: () => Promise<Host>, backlog: IssueBacklog): BacklogSource {
  let reader: typeof import("./issue-tasks.ts") | undefined;
  return {
    name: NAMES[backlog.host],
    doneBy: "entry",
    ...cachedListing(async () => {
      // It brings a Markdown parser, which other backlogs need not load.
      reader = await import("./issue-tasks.ts");
      return reader.tasksOf(await (await openHost()).listIssues(backlog), backlog);
    }),
    isOnlyCleaned: (earlier, listed) =>
      reader !== undefined &&
      hasSameText(
        { ...earlier, ...reader.cleaned(earlier.title, earlier.description, backlog.host) },
        listed,
      ),
    close: async ({ id }) => (await openHost()).setIssueState(id, "closed"),
    reopen: async ({ id }) => (await openHost()).setIssueState(id, "open"),
    async tell({ id }, { key, text }) {
      const host = await openHost();
      if (hasMarker(await host.listIssueComments(id), key)) return;
      await host.commentOnIssue(id, withMarker(withoutHostTriggers(text), key));
    },
  };
}
