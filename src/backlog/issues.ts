/** A repository's open issues as a backlog, on any host. */
import { hasMarker, withMarker } from "../core/proposal/marker.ts";
import { withoutHostTriggers } from "../core/proposal/pull-text.ts";
import type { ListedTask } from "../core/status.ts";
import { oneLine } from "../core/text.ts";
import { visibleLine, visibleText } from "../hosts/core/visible-text.ts";
import type { Host, HostName, Issue, IssueFilter } from "../hosts/host.ts";
import { type BacklogSource, cachedListing } from "./source.ts";

export interface IssueBacklog extends IssueFilter {
  host: HostName;
}

/** Entries know their backlog by these. */
const NAMES: Record<HostName, string> = { github: "GitHub's issues", gitlab: "GitLab's issues" };

function taskOf({ id, title, body, assignees }: Issue): ListedTask {
  return {
    id,
    title: oneLine(visibleLine(title)),
    description: visibleText(body).trim(),
    source: "backlog",
    done: false,
    owners: assignees,
  };
}

export function createIssueSource(openHost: () => Promise<Host>, backlog: IssueBacklog): BacklogSource {
  return {
    name: NAMES[backlog.host],
    doneBy: "entry",
    ...cachedListing(async () => {
      const issues = await (await openHost()).listIssues(backlog);
      // A list that shifts between two pages repeats an issue.
      return [...new Map(issues.map((each) => [each.id, taskOf(each)])).values()];
    }),
    close: async ({ id }) => (await openHost()).setIssueState(id, "closed"),
    reopen: async ({ id }) => (await openHost()).setIssueState(id, "open"),
    async tell({ id }, { key, text }) {
      const host = await openHost();
      if (hasMarker(await host.listIssueComments(id), key)) return;
      await host.commentOnIssue(id, withMarker(withoutHostTriggers(text), key));
    },
  };
}
