/**
 * GSD's roadmap. A phase is a task. It has a box in the list of phases, a section of details, or both, and the boxes
 * in that section are its plans.
 */
import type { Outline } from "../outline.ts";
import type { Heading, Label } from "./heading.ts";
import { keyOf, labelOfBox, outermost, type Plan, type PlanTask, tasksUnder } from "./plan.ts";

const PLANS = /^\*{0,2}Plans\*{0,2}:/;
const PLAN_BOX = /^\W{0,2}\d+(?:\.\d+)?-\d\d\b/;
const FINISHED_ROW = /^\| ?(?:Phase )?(\d+(?:\.\d+)?)\b.{0,300}\| ?(?:✅ ?)?(?:Complete|Done|Shipped)/i;

export function findRoadmap(headings: readonly Heading[], outline: Outline): Plan | undefined {
  const phases = outermost(headings.filter(({ label }) => isPhase(label)));
  const isDetailed = ({ section: { lines, boxes, parent } }: Heading): boolean =>
    /^phase details/i.test(parent?.title ?? "") ||
    lines.some(({ text }) => PLANS.test(text)) ||
    (boxes.length > 0 && boxes.every(({ text }) => PLAN_BOX.test(text)));
  if (phases.filter(isDetailed).length * 2 < Math.max(1, phases.length)) return undefined;

  const detailed = tasksUnder(phases, headings, outline);
  const steps = detailed.flatMap((task) => task.steps);
  // "Phase Details" is a natural heading for a checklist too.
  const isListed = detailed.some(({ listing }) => listing);
  const hasPlans = phases.some(({ section }) => section.lines.some(({ text }) => PLANS.test(text)));
  if (!hasPlans && (steps.length > 0 ? !steps.some(({ text }) => PLAN_BOX.test(text)) : !isListed))
    return undefined;

  // A phase may be written twice: briefly under its milestone, and in full among the details.
  const tasks = new Map<string, PlanTask>();
  const lengthOf = ({ heading }: PlanTask): number =>
    heading ? heading.section.close - heading.section.offset : 0;
  for (const task of detailed) {
    const key = task.label ? keyOf(task.label) : "";
    const twin = tasks.get(key) ?? task;
    tasks.set(key, {
      ...(lengthOf(twin) > lengthOf(task) ? twin : task),
      listing: task.listing ?? twin.listing,
    });
  }
  for (const box of outline.boxes) {
    const label = labelOfBox(box);
    if (!label || !isPhase(label) || /^\W{0,2}Phase \S+ [a-z]/.test(box.text)) continue;
    const known = tasks.get(keyOf(label));
    if (!known) tasks.set(keyOf(label), { heading: undefined, listing: box, label, parts: [], steps: [] });
    else if (!known.listing)
      Object.assign(known, { listing: box, steps: known.steps.filter((step) => step !== box) });
  }
  // A milestone's list may follow the last phase of the one before, with no heading between them.
  const listings = new Set([...tasks.values()].map(({ listing }) => listing));
  const shipped = shippedPhases(headings);
  const all = [...tasks.values()].map((task) => ({
    ...task,
    steps: task.steps.filter((step) => !listings.has(step)),
    isFiled: shipped.has(task.label?.id ?? ""),
  }));
  return {
    format: "GSD roadmap",
    tasksAre: "each phase",
    tasks: all.sort((a, b) => placeOf(a) - placeOf(b)),
    fit: "sure",
    isOrdered: true,
    hasArchive: true,
  };
}

/** An inserted phase 2.1 comes after 2, and before 2.10 and 3. */
function placeOf({ label }: PlanTask): number {
  const [whole = 0, inserted = -1] = label?.id.match(/\d+/g)?.map(Number) ?? [];
  return whole * 100_000 + inserted;
}

function isPhase(label: Label | undefined): boolean {
  return label?.word.toLowerCase() === "phase";
}

/** The phases that the table of progress calls complete, or that are folded away under a milestone that shipped. */
function shippedPhases(headings: readonly Heading[]): Set<string> {
  const shipped = new Set<string>();
  let isFolded = false;
  for (const { label, section } of headings) {
    if (isFolded && label) shipped.add(label.id);
    for (const { text } of section.lines) {
      if (text.includes("<summary>")) isFolded = /shipped|complete|✅/i.test(text);
      if (text.includes("</details>")) isFolded = false;
      const number = FINISHED_ROW.exec(text)?.[1];
      if (number) shipped.add(number);
    }
  }
  return shipped;
}
