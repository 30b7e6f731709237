/**
 * Tasks as JSON or YAML in a Markdown file's code blocks: a list in one, as in a Ralph plan.md, or a block for each
 * task. Most blocks of JSON are only examples, so there must be a sign that these are the plan.
 */
import { oneLine, paragraphs } from "../../core/text.ts";
import { type BacklogContents, type BacklogItem, type Remarks, UnreadableBacklog } from "../format.ts";
import type { Rival } from "../rivals.ts";
import { dataFencesIn, type PlacedFence, placeFences } from "./fences.ts";
import { titleField } from "./item.ts";
import { parseJsonDocument } from "./json.ts";
import { FLAGS, ID, STATUS } from "./keys.ts";
import { findTasks } from "./lists.ts";
import { readData } from "./read.ts";
import { type DataDocument, fieldOf } from "./value.ts";
import { parseYamlDocument } from "./yaml.ts";

const LIST_HEADING =
  /^[^\p{L}]*(?:(?:implementation|development|remaining|all) )?(?:(?:task|feature|todo) list|tasks|features|(?:user )?stories|backlog)[^\p{L}]*(?:$|\(|json)/iu;
const TASK_HEADING = /^[^\p{L}]*(?:task|story|feature|phase|[A-Z]{1,4}-?) ?\d/iu;
const EXAMPLE_HEADING = /\b(?:example|sample|template|schema|format|response)s?\b/i;
const EXAMPLE_LEAD = /\b(?:example|e\.g\.|like this|such as|template|format|schema)[^.]{0,40}:\W*$/i;
const PASSES = /\bpasses["']?\s{0,3}:/g;
const MAX_BACKGROUND = 4000;

interface TaskFence extends PlacedFence {
  size: number;
  /** The key of its first task's mark. */
  mark: string | undefined;
  /** Its heading says that it is the list of tasks. */
  isListed: boolean;
  /** It is under a key such as "tasks", or has an id and is under a heading such as "Task 2". */
  isNamed: boolean;
  /** The error, if it is broken. */
  data: DataDocument | UnreadableBacklog;
}

/**
 * Beside a checklist or headings that could be the tasks, the blocks need a heading that calls them the list, or
 * Ralph's `passes` and as many tasks as the other reading has.
 */
export function fencedTasks(text: string): Rival | undefined {
  const found = dataFencesIn(text);
  if (found.length === 0) return undefined;
  const placed = placeFences(text, found);
  const isBare = found.length === 1 && !/^[^#\r\n]/m.test(outside(text, placed).trim());
  const all = placed.flatMap((fence) => withTasks(text, fence, isBare) ?? []);
  const fences = planAmong(all);
  if (fences.length === 0) return undefined;
  const size = fences.reduce((sum, fence) => sum + fence.size, 0);
  const isListed = fences.some((each) => each.isListed);
  const passes = fences.some(({ mark }) => mark === "passes");
  return {
    reading: { name: "fence", tasks: "each record in a code block" },
    standing({ items }) {
      if (items.length === 0 || (isListed && (passes || size > 1))) return "likelier";
      // Each heading has no mark but the one in its block.
      if (
        size > 1 &&
        size === fences.length &&
        size === items.length &&
        items.every(({ markless }) => markless)
      )
        return "likelier";
      if (!passes) return "unlikely";
      return size >= Math.max(2, items.length) ? "likelier" : "plausible";
    },
    read: (remarks) => readFences(text, fences, all, remarks),
  };
}

function readFences(
  text: string,
  fences: readonly TaskFence[],
  all: readonly TaskFence[],
  remarks: Remarks,
): BacklogContents {
  const taken = new Set(fences);
  for (const { offset, headings } of all.filter((fence) => !taken.has(fence)))
    remarks.leftOut.push({
      offset,
      text: `The block under "${headings[0] ?? ""}"`,
      why: "it looks like an example",
    });
  const contents = readData(joined(text, fences), remarks);
  addBackground(contents.items, fences);
  return { ...contents, format: `${contents.format}, in a code block` };
}

function outside(text: string, [only]: readonly PlacedFence[]): string {
  return text.slice(0, only?.offset) + text.slice(only?.after);
}

/** Undefined for a block in which nothing looks like a task. One that is all of its file needs no other sign. */
function withTasks(text: string, fence: PlacedFence, isBare: boolean): TaskFence | undefined {
  const { start, end, syntax, headings } = fence;
  const isListed = isBare || LIST_HEADING.test(headings[0] ?? "");
  const isUnderTask = TASK_HEADING.test(headings[0] ?? "");
  try {
    const data = (syntax === "YAML" ? parseYamlDocument : parseJsonDocument)(text, start, end);
    const { members, last } = findTasks(data.root, { leftOut: [], notes: [], faults: [] });
    const tasks = members.filter(({ value }) => titleField(value));
    const mark = tasks[0] && fieldOf(tasks[0].value, [...FLAGS, ...STATUS])?.name;
    if (!isBare && (tasks.length === 0 || !(mark || isListed))) return undefined;
    const isKeyed = /^(?:tasks|userstories|stories)$/.test(last?.key?.name ?? "");
    const isOwn = fieldOf(data.root, ID) !== undefined || headings.some((each) => LIST_HEADING.test(each));
    return { ...fence, size: tasks.length, mark, isListed, isNamed: isKeyed || (isUnderTask && isOwn), data };
  } catch (error) {
    if (!(error instanceof UnreadableBacklog)) throw error;
    const size = text.slice(start, end).match(PASSES)?.length ?? 0;
    const mark = size > 0 ? "passes" : undefined;
    return mark || isListed ? { ...fence, size, mark, isListed, isNamed: false, data: error } : undefined;
  }
}

function isExample({ headings: [heading = ""], above, isAmongBoxes, isListed }: TaskFence): boolean {
  if (isAmongBoxes) return true;
  if (isListed) return /\b(?:example|e\.g\.)/i.test(above.slice(-60));
  const isTitled =
    EXAMPLE_HEADING.test(heading) && !TASK_HEADING.test(heading) && !/\btasks\b/i.test(heading);
  return isTitled || EXAMPLE_LEAD.test(above.slice(-100));
}

/** The blocks that are the plan: the one with the surest sign, and those that mark their tasks as it does. */
function planAmong(all: readonly TaskFence[]): TaskFence[] {
  const fences = all.filter((fence) => !isExample(fence));
  const surest =
    fences.find(({ mark }) => mark === "passes") ??
    fences.find(({ isListed }) => isListed) ??
    fences.find(({ isNamed }) => isNamed);
  return fences.filter(
    ({ syntax, mark, isListed }) => syntax === surest?.syntax && (isListed || mark === surest.mark),
  );
}

/** The blocks as one document. Throws for one that is broken. */
function joined(text: string, fences: readonly TaskFence[]): DataDocument {
  const documents = fences.map(({ data }) => {
    if (data instanceof UnreadableBacklog) throw data;
    return data;
  });
  const [first] = documents;
  if (first && documents.length === 1) return first;
  const items = documents.map(({ root }) => root);
  const root = { kind: "list", start: 0, end: text.length, items, block: true } as const;
  return { syntax: first?.syntax ?? "JSON", text, root };
}

/** Gives each task the heading of its block and the prose around it. */
function addBackground(items: readonly BacklogItem[], fences: readonly TaskFence[]): void {
  const texts = fences.map(({ headings: [heading], above, below, isListed }) =>
    paragraphs(!isListed && heading && `Under the heading: ${oneLine(heading, 200)}`, above, below)
      .replace(/\r\n?/g, "\n")
      .replace(/(?:^|\n\n)-{3,}$/, "")
      .slice(0, MAX_BACKGROUND),
  );
  let at = 0;
  for (const item of items) {
    while ((fences[at]?.end ?? Infinity) < item.offset) at++;
    item.background = paragraphs(texts[at], item.background) || undefined;
  }
}
