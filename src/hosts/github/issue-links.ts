/** The issues that block an issue, and its sub-issues. */
import { z } from "zod";
import type { Issue, IssueLink } from "../host.ts";
import type { Client } from "./client.ts";
import { nodesOf, queryEach } from "./graphql.ts";

/** What a listing says of an issue's links. A server that has no links leaves it out. */
export const linkCounts = z.object({
  number: z.int(),
  issue_dependencies_summary: z.object({ blocked_by: z.int(), total_blocked_by: z.int() }).nullish(),
  sub_issues_summary: z.object({ total: z.int(), completed: z.int() }).nullish(),
});
type LinkCounts = z.infer<typeof linkCounts>;

export type Links = Pick<Issue, "blockedBy" | "subIssues">;

const linked = z.object({
  number: z.int(),
  state: z.string(),
  repository: z.object({ nameWithOwner: z.string() }),
});

/** GitHub allows an issue no more links of a kind than fit in one page. */
const PAGE = "(first: 100) { nodes { number state repository { nameWithOwner } } }";

const UNSEEN: IssueLink = { id: "an issue that this login cannot see", open: true };

/** Only the kinds that it has, since a server may know of one kind and not the other. */
function fieldsOf({ issue_dependencies_summary: blockers, sub_issues_summary: parts }: LinkCounts): string {
  return (blockers?.total_blocked_by ? `blockedBy${PAGE}` : "") + (parts?.total ? `subIssues${PAGE}` : "");
}

/** The links of those issues that have any. */
export async function readLinks(client: Client, issues: readonly LinkCounts[]): Promise<Map<number, Links>> {
  const linking = issues.filter((each) => fieldsOf(each) !== "");
  const fields = new Map(linking.map((each) => [each.number, fieldsOf(each)]));
  const found = await queryEach(client, [...fields.keys()], {
    name: "IssueLinks",
    of: "issue",
    fields: (number) => fields.get(number) ?? "",
    schema: z.object({ blockedBy: nodesOf(linked).optional(), subIssues: nodesOf(linked).optional() }),
    tolerates: ({ type, path, extensions }) =>
      (type === "FORBIDDEN" && path?.[3] === "nodes") || extensions?.code === "undefinedField",
  });
  const { owner, name } = await client.findAddress();
  const here = `${owner}/${name}`;
  return new Map(
    linking.map(({ number, issue_dependencies_summary: blockers, sub_issues_summary: parts }) => [
      number,
      {
        blockedBy: linksOf(found.get(number)?.blockedBy ?? [], blockers?.blocked_by ?? 0, here),
        subIssues: linksOf(
          found.get(number)?.subIssues ?? [],
          parts ? parts.total - parts.completed : 0,
          here,
        ),
      },
    ]),
  );
}

/** An open issue that GitHub counts and does not show, as in a private repository, still holds the work up. */
function linksOf(shown: readonly z.infer<typeof linked>[], openCount: number, here: string): IssueLink[] {
  const links = shown.map(({ number, state, repository: { nameWithOwner } }) => ({
    id: nameWithOwner.toLowerCase() === here.toLowerCase() ? String(number) : `${nameWithOwner}#${number}`,
    open: state === "OPEN",
  }));
  return links.filter(({ open }) => open).length < openCount ? [...links, UNSEEN] : links;
}
