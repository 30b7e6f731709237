/** What makes a line unfit to run. A line with no fault always ends: it lands or parks. */
import {
  type AgentStep,
  assigneeWith,
  type Edge,
  inherits,
  isRace,
  type Line,
  type Step,
  stepNamed,
} from "./line.ts";
import { suggest } from "./nearest.ts";
import { edits, isAgentStep, isReview, lands } from "./steps/kinds.ts";
import { count } from "./text.ts";

export interface LineFault {
  /** Where it is under `steps`, in the configuration's own keys. */
  path: string[];
  cause: string;
  fix: string;
}

/** One way in which an agent step can be entered: by its own settings, or by an edge's. */
interface Entrance {
  step: AgentStep;
  memory: AgentStep["memory"];
  from: string | undefined;
  path: string[];
}

export function lineFaults(line: Line): LineFault[] {
  // Each stage relies on the one before it.
  for (const stage of [
    unknownNames,
    deadEnds,
    unreachableSteps,
    unboundedLoops,
    memoryFaults,
    escalationFaults,
  ]) {
    const faults = stage(line);
    if (faults.length > 0) return faults;
  }
  return [];
}

function edgesOf(step: Step): { edge: Edge; path: string[] }[] {
  return [
    ...(step.next ? [{ edge: step.next, path: [step.name, "next"] }] : []),
    ...(step.onFail ? [{ edge: step.onFail, path: [step.name, "on_fail"] }] : []),
  ];
}

/** The steps that can follow `start`, by the edges that `follow` gives. */
function reachableFrom(line: Line, start: Step, follow: (step: Step) => (Edge | null)[]): Set<Step> {
  const seen = new Set<Step>();
  const queue = [start];
  for (const step of queue) {
    for (const edge of follow(step)) {
      const target = edge && stepNamed(line, edge.to);
      if (target && !seen.has(target)) {
        seen.add(target);
        queue.push(target);
      }
    }
  }
  return seen;
}

const anyEdge = (step: Step): (Edge | null)[] => [step.next, step.onFail];

function unknownNames(line: Line): LineFault[] {
  const names = line.map((step) => step.name);
  const mentions = line.flatMap((step) => [
    ...edgesOf(step).flatMap(({ edge, path }) => [
      { name: edge.to, path },
      { name: edge.from, path: [...path, "from"] },
    ]),
    { name: isAgentStep(step) ? step.from : undefined, path: [step.name, "from"] },
  ]);
  return mentions.flatMap(({ name, path }) =>
    name === undefined || names.includes(name)
      ? []
      : [{ path, cause: `There is no step "${name}".`, fix: suggest(name, names) }],
  );
}

function deadEnds(line: Line): LineFault[] {
  const reachesLanding = (step: Step): boolean =>
    [step, ...reachableFrom(line, step, anyEdge)].some(({ kind }) => lands(kind));
  const stuck =
    line.findLast((step) => !lands(step.kind) && !step.next) ??
    line.findLast((step) => !reachesLanding(step));
  if (!stuck) return [];
  return [
    {
      path: [stuck.name],
      cause: `A task that passes "${stuck.name}" would never land.`,
      fix: "End the line with a `land:` step, or give this step a `next` that leads to one.",
    },
  ];
}

function unreachableSteps(line: Line): LineFault[] {
  const reached = reachableFrom(line, line[0], anyEdge).add(line[0]);
  return line
    .filter((step) => !reached.has(step))
    .map((step) => ({
      path: [step.name],
      cause: `Step "${step.name}" is unreachable: nothing leads to it from "${line[0].name}".`,
      fix: "Name it in another step's `next` or `on_fail`, move it above `land`, or remove it.",
    }));
}

function unboundedLoops(line: Line): LineFault[] {
  const unbounded = (step: Step): (Edge | null)[] => (step.maxVisits === null ? anyEdge(step) : []);
  const looping = line.filter((step) => reachableFrom(line, step, unbounded).has(step));
  const first = looping[0];
  if (!first) return [];
  const loop = looping
    .filter((step) => reachableFrom(line, first, unbounded).has(step))
    .map((step) => `"${step.name}"`);
  return [
    {
      path: [first.name],
      cause: `The loop through ${loop.join(", ")} could go round for ever.`,
      fix: "Give one of its steps a `max_visits`.",
    },
  ];
}

function memoryFaults(line: Line): LineFault[] {
  const faults: LineFault[] = [];
  const entrances: Entrance[] = line
    .filter(isAgentStep)
    .map((step) => ({ step, memory: step.memory, from: step.from, path: [step.name] }));
  for (const { edge, path } of line.flatMap(edgesOf)) {
    const step = stepNamed(line, edge.to);
    if (!step || (!edge.memory && !edge.from)) continue;
    if (isAgentStep(step)) {
      entrances.push({ step, memory: edge.memory ?? step.memory, from: edge.from ?? step.from, path });
    } else {
      faults.push({
        path,
        cause: `Step "${step.name}" runs no agent, so it has no memory.`,
        fix: "Remove `memory` and `from` from this edge.",
      });
    }
  }
  for (const entrance of entrances) {
    const fault = modeFault(entrance) ?? sourceFault(line, entrance) ?? biasFault(line, entrance, entrances);
    if (fault) faults.push(fault);
  }
  return faults;
}

function modeFault({ step, memory, path }: Entrance): LineFault | undefined {
  const fault = (cause: string, fix: string): LineFault => ({ path: [...path, "memory"], cause, fix });
  if (memory === "cold" && edits(step.kind)) {
    return fault(`A cold session is read-only, and "${step.name}" has to edit.`, "Use `fresh`.");
  }
  if (memory === "resume" && isRace(step)) {
    return fault("The approaches of a race cannot all resume one session.", "Use `fork`.");
  }
  return undefined;
}

function sourceFault(line: Line, { step, from, path }: Entrance): LineFault | undefined {
  const source = from === undefined ? undefined : stepNamed(line, from);
  if (!source || source === step) return undefined;
  // A step that is reached only through `step` has not run when `step` is first entered. An edge
  // that loops back may still name it.
  const target = stepNamed(line, path[0] ?? "") ?? step;
  const upToTarget = reachableFrom(line, line[0], (each) => (each === target ? [] : anyEdge(each))).add(
    line[0],
  );
  const canPrecede = (each: Step): boolean =>
    path.length === 1
      ? each !== step && upToTarget.has(each) && reachableFrom(line, each, anyEdge).has(step)
      : each === target || reachableFrom(line, each, anyEdge).has(target);
  if (isAgentStep(source) && canPrecede(source)) return undefined;
  const earlier = line.filter((each) => isAgentStep(each) && canPrecede(each)).map(({ name }) => name);
  return {
    path: [...path, "from"],
    cause: isAgentStep(source)
      ? `Step "${source.name}" cannot have run before "${step.name}".`
      : `Step "${source.name}" runs no agent, so it has no session to start from.`,
    fix:
      earlier.length > 0
        ? `Name an earlier agent step (${earlier.join(", ")}), or set \`from\` on the edge that loops back.`
        : "Remove `from`, or set it on the edge that loops back.",
  };
}

/** A reviewer that has the author's conversation shares the author's blind spots. */
function biasFault(line: Line, entrance: Entrance, all: readonly Entrance[]): LineFault | undefined {
  const { step, memory, from, path } = entrance;
  if (!isReview(step.kind) || (!inherits(memory) && from === undefined)) return undefined;
  const source = from ?? step.name;
  const author = line.some(({ name, kind }) => name === source && isReview(kind))
    ? all.find(
        (other) =>
          !isReview(other.step.kind) &&
          other.from === source &&
          inherits(other.memory) &&
          other.memory !== "fork",
      )?.step.name
    : source;
  if (author === undefined) return undefined;
  return {
    path: [...path, from === undefined ? "memory" : "from"],
    cause: `Review "${step.name}" would inherit the author's session, by way of "${author}".`,
    fix: "Use `memory: cold`, with no `from`. To show the reviewer the plan, add `plan` to its `reads`.",
  };
}

function escalationFaults(line: Line): LineFault[] {
  return line.filter(isAgentStep).flatMap((step) => {
    const { escalate } = step;
    if (!escalate) return [];
    const fault = (cause: string, fix: string): LineFault => ({ path: [step.name, "escalate"], cause, fix });
    if (isRace(step) || isReview(step.kind))
      return fault(
        `A ${step.kind} cannot escalate.`,
        "Put `escalate` on a step that builds, and let `on_fail` lead there.",
      );
    const { agent, model, effort } = assigneeWith(step, escalate);
    if (agent === step.agent && model === step.model && effort === step.effort)
      return fault(
        "`escalate` names nobody but the step's own agent, model and effort.",
        "Give it another `model`, `effort` or `agent`.",
      );
    const short = [step, ...line.filter(({ onFail }) => onFail?.to === step.name)].find(
      ({ maxVisits }) => maxVisits !== null && maxVisits <= escalate.after,
    );
    if (!short) return [];
    return fault(
      `"${short.name}" has ${count(short.maxVisits ?? 0, "visit")} at most, so none is left after ${count(escalate.after, "failure")}.`,
      `Give "${short.name}" \`max_visits: ${escalate.after + 2}\`${escalate.after > 1 ? ", or lower `after`" : ""}.`,
    );
  });
}
