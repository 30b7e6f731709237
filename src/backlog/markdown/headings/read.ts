/** Turns the headings that are a plan's tasks into tasks: their text, order and dependencies, and what is left out. */
import { paragraphs } from "../../../core/text.ts";
import type { BacklogContents, BacklogItem, NamedDependency, Remarks, Splice } from "../../format.ts";
import { limited, textAround, tidied } from "../background.ts";
import { type BoxList, leaveOut } from "../dialect.ts";
import { dependenciesIn, idPrefixOf, marking, ownersIn, priorityIn } from "../item.ts";
import { type Outline, type OutlineSection, withParents } from "../outline.ts";
import { appendHeadings } from "./append.ts";
import { labelOf, plainOf } from "./heading.ts";
import { groupsOf, lastNumbersOf, type Plan, type PlanTask } from "./plan.ts";
import { type Habits, habitsOf, isTicked, stateOf } from "./state.ts";

const MAX_GROUP_TEXT = 4000;
const ID_SHAPE = /(?:[a-z][a-z\d]{0,11}(?:-[a-z]{1,12}){0,3}-|[a-z]{1,2})?\d+(?:\.\d+)*[a-z]?(?![a-z\d])/;
const NEEDS_LINE =
  /^(?:[-*+] +)?[*_]{0,2}(?:depends(?: on)?|dependencies|blocked by)[*_]{0,2}:[*_]{0,2}(.*)/i;
/** The line with which superpowers has an agent work the whole plan. */
const FOR_ANOTHER_RUNNER = /^> .{0,40}REQUIRED SUB-SKILL.*\n*/m;
/** Work that will not be done holds up nothing after it. */
const GIVEN_UP = /struck|cancel|skip|won.?t|dropped|obsolete|superseded|reject|backlog/;

/** `found` has what the outline left out. */
export function readPlan(
  text: string,
  outline: Outline,
  plan: Plan,
  found: Remarks,
  remarks: Remarks,
): BacklogContents {
  const { tasks } = plan;
  const habits = habitsOf(tasks);
  const backgroundOf = backgrounds(text, tasks);
  const prefixes = new Set(tasks.flatMap(({ label }) => (label ? [idPrefixOf(label.id)] : [])));
  const idFor = rangeLookUp(tasks);
  const needs = tasks.map((task) =>
    needsOf(task, prefixes, plan)?.flatMap((need) => {
      const name = idFor(need.name);
      return name !== need.name && name === task.label?.id ? [] : { ...need, name };
    }),
  );
  // A plan that gives every task's dependencies has said all that there is to say about order.
  const hasStages =
    plan.isOrdered && tasks.some(({ heading }, index) => index > 0 && heading && !needs[index]);

  const items = tasks.map((task, index): BacklogItem => {
    const { heading, listing, label } = task;
    const state = stateOf(text, task, habits);
    const offset = listing?.offset ?? heading?.section.offset ?? 0;
    const [listedTitle = "", summary] = listedAs(task);
    const title = heading?.title ?? listedTitle;
    const own = [title, ...(heading?.lines ?? []).map((line) => line.text)].join("\n");
    const above = groupsAbove(heading?.section.parent).map((each) => each.title);
    const status = habits.lines.get(task);
    if (status && !status.meaning && !state.done)
      remarks.notes.push({
        offset: status.start,
        text: `The status "${status.written}" is not known, so this task is on hold.`,
      });
    return {
      offset,
      id: label?.id,
      alias: label?.word ? `${label.word} ${label.id}` : undefined,
      title: title || "Untitled",
      description: paragraphs(
        summary,
        sectionText(text, task, habits),
        above.length > 0 && `Listed under: ${above.join(" > ")}`,
      ),
      background: backgroundOf(heading?.section.parent),
      ...state,
      owners: ownersIn(title, own),
      priority: priorityIn(own),
      stage: hasStages && !GIVEN_UP.test(state.onHold ?? "") ? index + 1 : undefined,
      dependencies: needs[index] ?? [],
    };
  });
  noteLeftOut(outline, tasks, found, remarks);
  return {
    format: plan.format,
    items,
    append: (addition) => appendHeadings(text, addition, { plan, items, habits }),
  };
}

/** The boxes of a list, where each that stands for a heading has that heading's section as background. */
export function withDetails({ text, items }: BoxList, { tasks }: Plan): BacklogItem[] {
  const sections = new Map(
    tasks.flatMap(({ listing, heading }) => (listing && heading ? [[listing.offset, heading.section]] : [])),
  );
  return items.map((item) => {
    const section = sections.get(item.offset);
    const details = section && limited(tidied(text.slice(section.offset, section.close)));
    return details ? { ...item, background: paragraphs(item.background, details) } : item;
  });
}

/** The title and summary in "**Phase 1: Title** - summary (completed 2026-01-05)". */
function listedAs({ listing }: PlanTask): (string | undefined)[] {
  if (!listing) return [];
  const plain = plainOf(listing.text).replace(
    /(?: \(\d+\/\d+ plans?\))?(?: [-–—] completed [\d-]{8,10}| \(completed [\d-]{8,10}\))?$/i,
    "",
  );
  const [title, ...rest] = plain.slice(labelOf(plain)?.lead.length).split(/ [-–—]{1,2} /);
  return [title || plain, rest.join(" - ")];
}

/** Without its status, and with each box as "[ ]" or "[x]", so that a tick changes no word. */
function sectionText(text: string, task: PlanTask, { lines }: Habits): string {
  if (!task.heading) return "";
  const { start, close } = task.heading.section;
  const cut = lines.get(task)?.cut;
  const edits: Splice[] = task.steps.map((box) => marking(box, isTicked(box) ? "x" : " "));
  if (cut) edits.push({ ...cut, text: "" });
  edits.sort((a, b) => a.start - b.start);
  const parts = edits.map(
    (edit, index) => text.slice(edits[index - 1]?.end ?? start, edit.start) + edit.text,
  );
  return tidied(parts.join("") + text.slice(edits.at(-1)?.end ?? start, close));
}

/** Outermost first, without the file's title. */
function groupsAbove(parent: OutlineSection | undefined): OutlineSection[] {
  return withParents(parent)
    .filter(({ level }) => level > 1)
    .reverse();
}

/** Returns a look-up of the plan's text outside its tasks, followed by what opens the groups above one of them. */
function backgrounds(
  text: string,
  tasks: readonly PlanTask[],
): (parent: OutlineSection | undefined) => string {
  const groups = [...groupsOf(tasks)].filter(({ level }) => level > 1);
  const parts = [
    ...groups.map(({ offset, end }) => ({ start: offset, end })),
    ...tasks.flatMap(({ heading }) =>
      heading ? [{ start: heading.section.offset, end: heading.section.close }] : [],
    ),
    ...tasks.flatMap(({ listing }) => (listing ? [{ start: listing.offset, end: listing.lineEnd }] : [])),
  ];
  const shared = textAround(
    text,
    parts.sort((a, b) => a.start - b.start),
  ).replace(FOR_ANOTHER_RUNNER, "");
  const known = new Map<OutlineSection | undefined, string>();
  return (parent) => {
    if (!known.has(parent)) {
      const openings = groupsAbove(parent).filter(({ start, end }) =>
        tidied(text.slice(start, Math.min(end, start + MAX_GROUP_TEXT))),
      );
      const own = openings.map(({ offset, end }) =>
        limited(tidied(text.slice(offset, Math.min(end, offset + 2 * MAX_GROUP_TEXT))), MAX_GROUP_TEXT),
      );
      known.set(parent, own.length > 0 ? paragraphs(shared, ...own) : shared);
    }
    return known.get(parent) ?? "";
  };
}

/** Returns a look-up of the task that a number belongs to: "3" is in "2-4", unless it has a heading of its own. */
function rangeLookUp(tasks: readonly PlanTask[]): (name: string) => string {
  const ids = new Set(tasks.map(({ label }) => label?.id));
  const ranges = [...lastNumbersOf(tasks)];
  const inOrder = (a: string, b: string): boolean => a.localeCompare(b, "en", { numeric: true }) <= 0;
  return (name) =>
    ids.has(name)
      ? name
      : (ranges.find(([id, last]) => inOrder(id.replace(/-.*/, ""), name) && inOrder(name, last))?.[0] ??
        name);
}

/** Undefined when it has no line such as "Depends on: Task 1". */
function needsOf(
  { parts }: PlanTask,
  prefixes: ReadonlySet<string>,
  plan: Plan,
): NamedDependency[] | undefined {
  const lines = parts
    .flatMap((part) => part.lines)
    .flatMap(({ offset, text }) => {
      const names = NEEDS_LINE.exec(text)?.[1]
        ?.slice(0, 500)
        .replace(/ ?\([^()]*\)/g, "")
        .replace(
          /\b(?:phases?|tasks?|steps?|(?:user )?stor(?:y|ies)|features?|iterations?|stages?) #?(?=[A-Z-]{0,12}\d)/gi,
          "",
        );
      return names?.trim() ? [{ offset, names }] : [];
    });
  if (lines.length === 0) return undefined;
  return lines
    .flatMap(({ offset, names }) =>
      dependenciesIn(`Depends on: ${names.trim()}`, offset, { shape: ID_SHAPE, prefixes }),
    )
    .map((need) => {
      const isSure = !plan.hasArchive && (prefixes.has(idPrefixOf(need.name)) || !/\d/.test(need.name));
      return need.kind === "stated" && !isSure ? { ...need, kind: "prose" } : need;
    });
}

function noteLeftOut(outline: Outline, tasks: readonly PlanTask[], found: Remarks, remarks: Remarks): void {
  const inside = new Set(tasks.flatMap(({ parts }) => parts.map(({ section }) => section)));
  const listings = new Set(tasks.map(({ listing }) => listing));
  const groups = groupsOf(tasks);
  const said = new Set<number>();
  for (const box of outline.boxes) {
    said.add(box.offset);
    if (!box.parent && !inside.has(box.section) && !listings.has(box))
      leaveOut(box, "it is under no task's heading", remarks);
  }
  for (const section of outline.sections) {
    const { offset, title } = section;
    if (inside.has(section) || groups.has(section) || section.level === 1 || !labelOf(plainOf(title)))
      continue;
    said.add(offset);
    remarks.leftOut.push({ offset, text: title, why: "it is not like the headings that are tasks" });
  }
  // What the outline passed over within a task is in that task's text.
  const spans = [...inside].sort((a, b) => a.offset - b.offset);
  let at = 0;
  for (const each of found.leftOut.toSorted((a, b) => a.offset - b.offset)) {
    while ((spans[at]?.close ?? Infinity) <= each.offset) at++;
    if (!said.has(each.offset) && each.offset < (spans[at]?.offset ?? Infinity)) remarks.leftOut.push(each);
  }
}
