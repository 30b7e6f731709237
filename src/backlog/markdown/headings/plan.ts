/** A plan whose tasks are headings, and how the parts of a file are shared out among them. */
import { type Checkbox, type Outline, type OutlineSection, withParents } from "../outline.ts";
import { type Heading, type Label, labelOf, plainOf } from "./heading.ts";

export interface PlanTask {
  /** Only a roadmap has tasks with none. */
  heading: Heading | undefined;
  /** The box that stands for it in a list of the plan's tasks. */
  listing: Checkbox | undefined;
  label: Label | undefined;
  /** Its section and subsections, and every box in them. */
  parts: Heading[];
  steps: Checkbox[];
  /** The file says elsewhere that it is done, which counts only if it has no mark. */
  isFiled?: boolean;
}

export interface Plan {
  format: string;
  /** As in "each Task heading". */
  tasksAre: string;
  tasks: PlanTask[];
  /** Whether the author meant these as the tasks. It depends on nothing that a tick changes. */
  fit: "sure" | "maybe" | "forced";
  /** Whether each task builds on those before it. */
  isOrdered: boolean;
  /** Whether it may name tasks that have been moved to another file. */
  hasArchive?: boolean;
}

/** `chosen` must not be nested in each other. */
export function tasksUnder(
  chosen: readonly Heading[],
  all: readonly Heading[],
  { boxes }: Outline,
): PlanTask[] {
  const tasks = new Map<OutlineSection, PlanTask>(
    chosen.map((heading) => [
      heading.section,
      { heading, listing: undefined, label: heading.label, parts: [], steps: [] },
    ]),
  );
  const inside = new Set<OutlineSection>();
  let task: PlanTask | undefined;
  for (const heading of all) {
    const { section } = heading;
    task = tasks.get(section) ?? (section.offset < (task?.heading?.section.close ?? 0) ? task : undefined);
    if (!task) continue;
    inside.add(section);
    task.parts.push(heading);
    for (const box of section.boxes) task.steps.push(box);
  }
  const labelled = new Map(
    [...tasks.values()].flatMap((each) => (each.label ? [[keyOf(each.label), each]] : [])),
  );
  for (const box of labelled.size > 0 ? boxes : []) {
    const label = inside.has(box.section) ? undefined : labelOfBox(box);
    const listed = label && labelled.get(keyOf(label));
    if (listed) listed.listing ??= box;
  }
  return [...tasks.values()];
}

export function labelOfBox({ text }: Checkbox): Label | undefined {
  return labelOf(plainOf(text.slice(0, 80)).replace(/^\[(?=\p{L}+ )/u, ""));
}

/** The same for "Phase 02" and "phase 2". */
export function keyOf({ word, id }: Label): string {
  return `${word} ${id.replace(/^0+(?=\d)/, "")}`.toLowerCase();
}

/** The last number of each id that stands for several. Beside "Task 2", or among its like, "2-4" is a single task. */
export function lastNumbersOf(tasks: readonly PlanTask[]): Map<string, string> {
  const ids = new Set(tasks.map(({ label }) => label?.id ?? ""));
  const hasPlain = [...ids].some((id) => /^[\d.]+$/.test(id));
  return new Map(
    tasks.flatMap(({ label }): [string, string][] => {
      const [id, first = "", last = ""] = /^([\d.]+)-(?:.*-)?([\d.]+)[a-z]?$/.exec(label?.id ?? "") ?? [];
      const isRange = hasPlain && !ids.has(first) && Number(first) < Number(last);
      return id && (label?.kind === "peer" || isRange) ? [[id, last]] : [];
    }),
  );
}

/** Those that are under no other of them. */
export function outermost(headings: readonly Heading[]): Heading[] {
  let close = 0;
  return headings.filter(({ section }) => {
    if (section.offset < close) return false;
    close = section.close;
    return true;
  });
}

/** Those that have no other of them below. */
export function innermost(headings: readonly Heading[]): Heading[] {
  return headings.filter(
    ({ section }, index) => (headings[index + 1]?.section.offset ?? Infinity) >= section.close,
  );
}

/** The sections that hold the tasks, such as "Phase 1". */
export function groupsOf(tasks: readonly PlanTask[]): Set<OutlineSection> {
  const parents = new Set(tasks.map(({ heading }) => heading?.section.parent));
  return new Set([...parents].flatMap(withParents));
}
