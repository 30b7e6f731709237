/** Decides from the links between issues what each must wait for. */
import type { Task } from "../core/task.ts";
import { listed } from "../core/text.ts";
import type { Issue, IssueLink } from "../hosts/host.ts";

type Linked = Pick<Issue, "id" | "blockedBy" | "subIssues">;
export type Order = Pick<Task, "dependsOn" | "onHold">;

/**
 * An issue depends on closed issues too, since the work of one that was just merged may not have been fetched yet.
 * It is on hold if no run can free it: it waits for an open issue outside the list, or for itself.
 */
export function orderOf(issues: readonly Linked[]): Map<string, Order> {
  const parents = new Map(
    issues.flatMap((parent) => parent.subIssues.map(({ id }) => [id, parent] as const)),
  );
  const needs = new Map(issues.map((issue) => [issue.id, needsOf(issue, parents)]));
  return new Map(
    [...needs].map(([id, links]) => {
      const dependsOn = links.map((link) => link.id).filter(isLocal);
      const onHold = holdOf(id, links, needs);
      return [id, { ...(dependsOn.length > 0 && { dependsOn }), ...(onHold !== undefined && { onHold }) }];
    }),
  );
}

function isLocal(id: string): boolean {
  return /^\d+$/.test(id);
}

/** Its blockers, its sub-issues, and what blocks each issue that it is a part of. */
function needsOf({ id, blockedBy, subIssues }: Linked, parents: ReadonlyMap<string, Linked>): IssueLink[] {
  // Parts that block their own parent would otherwise wait for themselves, or for each other.
  const inherited = ancestorsOf(id, parents).flatMap((ancestor) =>
    ancestor.blockedBy.filter((blocker) => !ancestorsOf(blocker.id, parents).includes(ancestor)),
  );
  return [...new Map([...blockedBy, ...subIssues, ...inherited].map((link) => [link.id, link])).values()];
}

function ancestorsOf(id: string, parents: ReadonlyMap<string, Linked>): Linked[] {
  const ancestors: Linked[] = [];
  for (let next = parents.get(id); next && !ancestors.includes(next); next = parents.get(next.id))
    ancestors.push(next);
  return ancestors;
}

type Needs = ReadonlyMap<string, readonly IssueLink[]>;

function holdOf(id: string, links: readonly IssueLink[], needs: Needs): string | undefined {
  const outside = links.filter((link) => link.open && !needs.has(link.id)).map((link) => link.id);
  if (outside.length > 0) return `blocked by ${named(outside)}`;
  const cycle = cycleThrough(id, needs);
  if (!cycle) return undefined;
  return cycle.length === 0 ? "blocked by itself" : `in a dependency cycle with ${named(cycle)}`;
}

function named(ids: readonly string[]): string {
  return listed(ids.map((id) => (isLocal(id) ? `#${id}` : id)));
}

/** The other issues on the shortest way from this one back to itself, if there is such a way. */
function cycleThrough(start: string, needs: Needs): string[] | undefined {
  const reachedFrom = new Map([[start, start]]);
  // A breadth-first search: a Map's iterator also visits the keys that are added meanwhile.
  for (const id of reachedFrom.keys()) {
    for (const link of needs.get(id) ?? []) {
      if (!reachedFrom.has(link.id)) reachedFrom.set(link.id, id);
      if (link.id !== start) continue;
      const way: string[] = [];
      for (let step = id; step !== start; step = reachedFrom.get(step) ?? start) way.push(step);
      return way.reverse();
    }
  }
  return undefined;
}
