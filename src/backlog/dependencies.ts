/** Resolves the dependencies that a file names to its tasks, and finds those that cannot be met. */
import { titlesOf } from "../core/schedule/wording.ts";
import { oneLine } from "../core/text.ts";
import type { BacklogItem, NamedDependency, Remarks } from "./format.ts";

interface DependencyEdge {
  to: BacklogItem;
  need: NamedDependency;
}

type DependencyGraph = Map<BacklogItem, DependencyEdge[]>;

const MAX_SHOWN = 8;

/**
 * The tasks that each task depends on. An unknown name is noted, and sets `onHold` on an open task that states it.
 * A cycle among open tasks is a fault.
 */
export function resolveDependencies(
  items: readonly BacklogItem[],
  remarks: Remarks,
): Map<BacklogItem, BacklogItem[]> {
  const dependants = items.filter(({ dependencies }) => dependencies.length > 0);
  if (dependants.length === 0) return new Map();
  const find = taskFinder(items);
  const graph: DependencyGraph = new Map(dependants.map((item) => [item, edgesOf(item, find, remarks)]));

  const tangled = tangledTasks(graph);
  for (const item of tangled)
    graph.set(
      item,
      graph.get(item)?.filter(({ need, to }) => need.kind !== "inferred" || !tangled.has(to)) ?? [],
    );
  const cycle = cycleIn(graph, stuckTasks(graph));
  if (cycle[0]) {
    const names = cycle.map(({ to }) => taskName(to));
    const shown = names.length > MAX_SHOWN ? [...names.slice(0, MAX_SHOWN), "…"] : names;
    remarks.faults.push({
      offset: cycle[0].need.offset,
      cause: `There is a dependency cycle, so none of these can start: ${[names.at(-1), ...shown].join(" → ")}.`,
      fix: "Remove one of these dependencies.",
    });
  }
  return new Map([...graph].map(([item, edges]) => [item, [...new Set(edges.map(({ to }) => to))]]));
}

export function taskName({ id, title }: BacklogItem): string {
  return id ?? `"${oneLine(title, 60)}"`;
}

/**
 * Returns a look-up by id. Failing that, it tries titles and looser spellings: "#7" or "Task 7" for 7, and "t17"
 * for T017. Last, it tries titles without the lines that may have been added under them.
 */
function taskFinder(items: readonly BacklogItem[]): (name: string) => BacklogItem[] {
  const loosely = (name: string): string =>
    name
      .toLowerCase()
      .replace(/^(?:#|task[ -]?)(?=\d)/, "")
      .replace(/(?<!\d)0+(?=\d)/g, "");
  const indexBy = (
    keysOf: (item: BacklogItem) => (string | undefined)[],
  ): Map<string | undefined, BacklogItem[]> => {
    const index = new Map<string | undefined, BacklogItem[]>();
    for (const item of items)
      for (const key of keysOf(item)) if (!index.get(key)?.push(item)) index.set(key, [item]);
    return index;
  };
  const byId = indexBy(({ id }) => [id]);
  let byName: typeof byId | undefined;
  let byFirstLines: typeof byId | undefined;
  return (name) => {
    const exact = byId.get(name);
    if (exact) return exact;
    byName ??= indexBy(({ id, alias, title }) => [id, alias, title].map((each) => each && loosely(each)));
    byFirstLines ??= indexBy((item) => titlesOf(item).slice(1).map(loosely));
    return byName.get(loosely(name)) ?? byFirstLines.get(loosely(name)) ?? [];
  };
}

function edgesOf(
  item: BacklogItem,
  find: (name: string) => BacklogItem[],
  remarks: Remarks,
): DependencyEdge[] {
  const isOpen = !item.done && !item.onHold;
  return item.dependencies.flatMap((need) => {
    const named = find(need.name);
    // "3.2" is a sub-item of task 3.
    const found = named.length > 0 ? named : find(need.name.replace(/(\.\d+)+$/, ""));
    if (found.length === 0 && need.kind !== "inferred") {
      const name = oneLine(need.name, 60);
      const holds = isOpen && need.kind === "stated";
      if (holds) item.onHold ??= `blocked by ${name}, which is missing`;
      const effect = holds
        ? "It is on hold until you correct the dependency, or remove it."
        : "It holds nothing up.";
      const text = `Task ${taskName(item)} depends on "${name}", which is not in this backlog. ${effect}`;
      remarks.notes.push({ offset: need.offset, text });
    }
    const namesItself = need.kind === "stated" && named.length === 1;
    return found.filter((to) => to !== item || namesItself).map((to) => ({ to, need }));
  });
}

/** The open tasks that are in a cycle or wait for one: what is left when all that can start are taken away. */
function stuckTasks(graph: DependencyGraph): Set<BacklogItem> {
  const unmet = new Map<BacklogItem, number>();
  const dependants = new Map<BacklogItem, BacklogItem[]>();
  for (const [item, edges] of graph) {
    for (const { to } of item.done ? [] : edges) {
      if (to.done) continue;
      unmet.set(item, (unmet.get(item) ?? 0) + 1);
      if (!dependants.get(to)?.push(item)) dependants.set(to, [item]);
    }
  }
  const free = [...dependants.keys()].filter((item) => !unmet.has(item));
  for (const item of free) {
    for (const dependant of dependants.get(item) ?? []) {
      const left = (unmet.get(dependant) ?? 0) - 1;
      if (left > 0) unmet.set(dependant, left);
      else if (unmet.delete(dependant)) free.push(dependant);
    }
  }
  return new Set(unmet.keys());
}

/** The open tasks that are in a cycle, or between two. Those that only wait for one are not among them. */
function tangledTasks(graph: DependencyGraph): Set<BacklogItem> {
  const stuck = stuckTasks(graph);
  const reversed: DependencyGraph = new Map([...stuck].map((item) => [item, []]));
  for (const item of stuck)
    for (const { to, need } of graph.get(item) ?? []) reversed.get(to)?.push({ to: item, need });
  return stuckTasks(reversed);
}

/** One cycle. Each stuck task depends on another stuck task, so following dependencies must reach one twice. */
function cycleIn(graph: DependencyGraph, stuck: ReadonlySet<BacklogItem>): DependencyEdge[] {
  const path: DependencyEdge[] = [];
  const reached = new Map<BacklogItem, number>();
  let [item] = stuck;
  while (item && !reached.has(item)) {
    reached.set(item, path.length);
    const edge = graph.get(item)?.find(({ to }) => stuck.has(to));
    if (edge) path.push(edge);
    item = edge?.to;
  }
  return item ? path.slice(reached.get(item)) : [];
}
