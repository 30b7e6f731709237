/**
 * Plans whose tasks are the subtasks of phases, as in Auto-Claude's implementation_plan.json. A phase gives its
 * subtasks their order and their background. Its own status is seldom kept up, so it never makes one done.
 */
import { oneLine, paragraphs } from "../../core/text.ts";
import type { BacklogItem, NamedDependency } from "../format.ts";
import { statusMeaningOf } from "../vocabulary.ts";
import { dependenciesOf, renderDetails, type TaskRecord } from "./item.ts";
import { DEPENDENCIES, FLAGS, ID, STATUS, SUBTASKS } from "./keys.ts";
import type { TaskCandidate } from "./lists.ts";
import { type DataTable, type DataValue, fieldOf, textAt, textOf } from "./value.ts";

const PHASE_ID = ["id", "phaseid", "phase", "number"];
const PHASE_NAME = ["name", "title", "phasename"];
const NOT_BACKGROUND = new Set([...PHASE_ID, ...PHASE_NAME, ...SUBTASKS, ...DEPENDENCIES, "parallelsafe"]);
/** A longer phase is worked in order, or each of its subtasks would have an edge to each of the phase before. */
const MAX_SIDE_BY_SIDE = 20;

/** Gives ids to subtasks that have a `subtask_id`, or that are numbered from 1 in each phase. */
export function withSubtaskIds(members: readonly TaskCandidate[]): TaskCandidate[] {
  const ids = members.map(({ value }) => textAt(value, ...ID, "subtaskid"));
  const numbers = ids.filter((id) => /^\d+$/.test(id));
  const isRestarted = new Set(numbers).size < numbers.length;
  const places = new Map([...new Set(members.map(({ phase }) => phase))].map((phase, at) => [phase, at + 1]));
  return members.map((member, index) => {
    const { phase } = member;
    const id = ids[index] ?? "";
    if (!phase || !id) return member;
    const isLocal = isRestarted && /^\d+$/.test(id);
    return { ...member, id: isLocal ? `${textAt(phase, ...PHASE_ID) || places.get(phase)}.${id}` : id };
  });
}

/** Why the phase's open subtasks are not to be worked. Had it been built as one task, they would be built twice. */
export function whyClosed(phase: DataValue): "finished" | "on hold" | undefined {
  const meanings = [FLAGS, STATUS].map((keys) => statusMeaningOf(textAt(phase, ...keys)));
  return meanings.includes("done") ? "finished" : meanings.includes("on-hold") ? "on hold" : undefined;
}

export function linkPhases(records: ReadonlyMap<BacklogItem, TaskRecord>, root: DataValue): void {
  const phases = new Map<DataTable, BacklogItem[]>();
  for (const [item, { phase }] of records)
    if (phase && !phases.get(phase)?.push(item)) phases.set(phase, [item]);
  if (phases.size === 0) return;

  const feature = oneLine(textAt(root, "feature"), 200);
  for (const [phase, items] of phases) {
    const background = paragraphs(feature && `Feature: ${feature}`, describe(phase));
    const why = whyClosed(phase);
    for (const item of items) {
      item.background = background;
      if (why) item.onHold ??= `in a phase that is ${why}`;
    }
  }
  const expand = phaseExpander(phases, records);
  for (const [item, { value }] of records) {
    // Where ids were made from a phase's and a number, that number alone is a sibling.
    const prefix = item.id?.slice(0, -textAt(value, ...ID, "subtaskid").length) ?? "";
    item.dependencies = item.dependencies.flatMap((need) =>
      prefix && /^\d+$/.test(need.name) ? { ...need, name: prefix + need.name } : expand(need),
    );
  }
  addOrder(phases, expand);
}

function describe(phase: DataTable): string {
  const known = phase.fields.filter(({ name }) => NOT_BACKGROUND.has(name));
  const name = textAt(phase, ...PHASE_NAME, ...PHASE_ID);
  return paragraphs(name && `It is one step of: ${oneLine(name)}`, renderDetails(phase, known));
}

function needOf({ id, title, offset }: BacklogItem): NamedDependency {
  return { name: id ?? title, offset, kind: "inferred" };
}

type Expander = (need: NamedDependency, isOfPhase?: boolean) => NamedDependency[];

/**
 * Turns a dependency on a phase into one on each of its subtasks. "2" and "phase-2" also name "phase-2-api". Where
 * a phase and a task have one name, a phase means the phase and a task the task.
 */
function phaseExpander(
  phases: ReadonlyMap<DataTable, BacklogItem[]>,
  records: ReadonlyMap<BacklogItem, TaskRecord>,
): Expander {
  const ids = new Set([...records.keys()].map(({ id }) => id));
  const byName = new Map<string | undefined, BacklogItem[]>();
  const byNumber = new Map<string | undefined, BacklogItem[]>();
  for (const [phase, items] of phases) {
    const awaited = whyClosed(phase) === "finished" ? [] : items;
    for (const key of [...PHASE_NAME, ...PHASE_ID]) byName.set(textOf(fieldOf(phase, [key])?.value), awaited);
    byNumber.set(/\d+/.exec(textAt(phase, ...PHASE_ID))?.[0] ?? "", awaited);
  }
  return (need, isOfPhase) => {
    if (!isOfPhase && ids.has(need.name)) return [need];
    const items = byName.get(need.name) ?? byNumber.get(/^(?:phase[ _-]?)?(\d+)$/i.exec(need.name)?.[1]);
    return items?.map((item) => ({ ...need, name: needOf(item).name })) ?? [need];
  };
}

/**
 * A phase's subtasks are worked one after another, unless it is `parallel_safe`. Phases wait for those that they
 * name. In a plan where none can name any, each waits for the one before.
 */
function addOrder(phases: ReadonlyMap<DataTable, BacklogItem[]>, expand: Expander): void {
  const isStated = [...phases.keys()].some((phase) => fieldOf(phase, DEPENDENCIES));
  let before: NamedDependency[] = [];
  for (const [phase, items] of phases) {
    const open = items.filter(({ done, onHold }) => !done && !onHold);
    const isParallel = textAt(phase, "parallelsafe") === "true" && items.length <= MAX_SIDE_BY_SIDE;
    const awaited = isStated ? dependenciesOf(phase).flatMap((need) => expand(need, true)) : before;
    for (const [index, item] of open.entries()) {
      const previous = isParallel ? undefined : open[index - 1];
      item.dependencies = [...item.dependencies, ...(previous ? [needOf(previous)] : awaited)];
    }
    if (open.length > 0) before = open.map(needOf);
  }
}
