/** Takes whole steps out of `steps:` as it is written, or puts one in, and repairs what leads to them. */
import { passingPath } from "../../core/journey/judged.ts";
import { type Artifact, type Edge, type Line, type Step, stepNamed } from "../../core/line.ts";
import { isAgentStep, isBuild, isReview, lands, roleOf, waitsForPerson } from "../../core/steps/kinds.ts";

export type Settings = Record<string, unknown>;

/** Each step's settings as they are written. A Map, since an object moves a name that is a number to the front. */
export type WrittenSteps = ReadonlyMap<string, Settings>;

/** The kinds of step that need no setting, so that a line which lacks one can be given it. */
export const ADDABLE = ["plan", "review"] as const;
export type Addable = (typeof ADDABLE)[number];

export const isPlan = ({ kind }: Step): boolean => roleOf(kind) === "plan";

/** The steps that a task passes before its first build, and those from there on. */
export function aroundFirstBuild(line: Line): [Step[], Step[]] {
  const path = passingPath(line);
  const first = path.findIndex(({ kind }) => isBuild(kind));
  return first < 0 ? [path, []] : [path.slice(0, first), path.slice(first)];
}

/** The named steps, and when no plan is left, those that review or approve the plan. */
export function stepsToRemove(line: Line, named: readonly Step[]): Step[] {
  const [before] = aroundFirstBuild(line);
  const plans = before.filter(isPlan);
  const judges =
    plans[0] && plans.every((plan) => named.includes(plan))
      ? before.slice(before.indexOf(plans[0])).filter(({ kind }) => isReview(kind) || waitsForPerson(kind))
      : [];
  return line.filter((step) => named.includes(step) || judges.includes(step));
}

/** Where an edge leads once the steps in `gone` are passed over. */
export function edgePast(gone: readonly Step[], edge: Edge | null): Edge | null {
  const step = gone.find(({ name }) => name === edge?.to);
  if (!step) return edge && gone.some(({ name }) => name === edge.from) ? { to: edge.to } : edge;
  const rest = gone.filter((each) => each !== step);
  const next = edgePast(rest, step.next);
  return next?.from === step.name ? { to: next.to } : next;
}

const writtenEdge = (edge: Edge | null): Edge | string | undefined =>
  edge?.memory || edge?.from ? edge : edge?.to;

/** A step that only the removed ones led to goes with them. */
export function withoutSteps(steps: WrittenSteps, line: Line, gone: readonly Step[]): WrittenSteps {
  const past = (edge: Edge | null): Edge | null => edgePast(gone, edge);
  const reached = new Set([past({ to: line[0].name })?.to ?? ""]);
  for (const name of reached) {
    const { next = null, onFail = null } = stepNamed(line, name) ?? {};
    for (const edge of [past(next), past(onFail)]) if (edge) reached.add(edge.to);
  }
  const [start] = reached;
  // A task starts at the first step, wherever that was written.
  const kept = line
    .filter(({ name }) => reached.has(name))
    .toSorted((a, b) => Number(b.name === start) - Number(a.name === start));
  const removed = line.filter((step) => !kept.includes(step));

  const repaired = (step: Step, below: Step | undefined): Settings => {
    const settings = { ...steps.get(step.name) };
    const next = writtenEdge(edgePast(removed, step.next));
    const onFail = edgePast(removed, step.onFail);
    if (next !== below?.name || "next" in settings) settings.next = next;
    // A judge that is sent back to itself would only fail the same work again.
    if (onFail !== step.onFail)
      settings.on_fail =
        onFail?.to === step.name && roleOf(step.kind) === "judge" ? undefined : writtenEdge(onFail);
    if (!isAgentStep(step)) return settings;
    if (removed.some(({ name }) => name === step.from)) settings.from = settings.memory = undefined;
    if (settings.reads && gone.some(isPlan) && !kept.some(isPlan))
      settings.reads = step.reads.filter((artifact) => artifact !== "plan");
    return settings;
  };
  return new Map(kept.map((step, index) => [step.name, repaired(step, kept[index + 1])]));
}

/**
 * A plan goes ahead of the first build. A review goes after the last build and its checks, and sends work back
 * there. `builders` are the steps that build on a task's way, in order.
 */
export function withStep(
  steps: WrittenSteps,
  line: Line,
  kind: Addable,
  builders: readonly [Step, ...Step[]],
): WrittenSteps {
  const path = passingPath(line);
  const [first] = builders;
  const last = builders.at(-1) ?? first;
  const ahead =
    kind === "plan"
      ? path.indexOf(first)
      : path.findIndex(
          (step, at) => at > path.indexOf(last) && (lands(step.kind) || waitsForPerson(step.kind)),
        );
  const above = path[ahead - 1]?.name;
  const [gives, readers]: [Artifact, readonly Step[]] =
    kind === "plan" ? ["plan", builders] : ["findings", [last]];
  const next = above === undefined ? undefined : steps.get(above)?.next;
  const added: [string, Settings] = [kind, { on_fail: kind === "review" ? last.name : undefined, next }];

  const entries = line.flatMap((step): [string, Settings][] => {
    const settings = { ...steps.get(step.name) };
    if (readers.includes(step) && isAgentStep(step) && !step.reads.includes(gives))
      settings.reads = [...step.reads, gives];
    return step.name === above ? [[above, { ...settings, next: undefined }], added] : [[step.name, settings]];
  });
  return new Map(above === undefined ? [added, ...entries] : entries);
}
