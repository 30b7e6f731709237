/** Chooses between a file's usual reading and its rivals, such as a table or front matter beside a checklist. */
import {
  type BacklogContents,
  type BacklogItem,
  type ReadAs,
  type Reading,
  type Remarks,
  UnreadableBacklog,
} from "./format.ts";
import type { Outline, OutlineSection } from "./markdown/outline.ts";

/** Another way to read one file. */
export interface Rival {
  reading: Reading;
  /**
   * How it compares with what the usual reading found. A tick must not change the answer.
   * - `likelier`: it is taken, unless `read_as` names another.
   * - `plausible`: it is offered.
   * - `unlikely`: it is taken only when `read_as` names it.
   */
  standing(usual: BacklogContents): "likelier" | "plausible" | "unlikely";
  read(remarks: Remarks): BacklogContents;
}

const BOXES: Reading = { name: "boxes", tasks: "each outermost box" };
const CRITERIA =
  /acceptance|criteria|definition of done|\bdod\b|done when|verification|(?<=\w )(?<!(?:task|implementation|work) )checklist|before (?:you|merg)/i;
const NOTHING: BacklogContents = { format: "unknown", items: [], append: () => null };

/** Of two rivals that are both likelier than the usual reading, the first is taken. */
export function readLikeliest(
  readUsual: (remarks: Remarks) => BacklogContents,
  rivals: readonly Rival[],
  remarks: Remarks,
  readAs: ReadAs,
): BacklogContents {
  if (rivals.length === 0) return readUsual(remarks);
  const usual = tryReading(readUsual);
  const usualWays = usual.items.length > 0 ? (usual.readings ?? [BOXES]) : [];
  const standings = rivals.map((rival) => rival.standing(usual));
  const chosen =
    rivals.find(({ reading }) => reading.name === readAs) ??
    (usualWays.some(({ name }) => name === readAs) ? undefined : rivals[standings.indexOf("likelier")]);
  const offered = rivals
    .filter((rival, index) => rival !== chosen && standings[index] !== "unlikely")
    .map(({ reading }) => reading);
  if (chosen) return { ...chosen.read(remarks), readings: [chosen.reading, ...offered, ...usualWays] };
  const contents = readUsual(remarks);
  return offered.length > 0
    ? { ...contents, readings: [...(contents.readings ?? [BOXES]), ...offered] }
    : contents;
}

/** Its remarks and its refusal are dropped, since it may not be the reading that is taken. */
export function tryReading(read: (remarks: Remarks) => BacklogContents): BacklogContents {
  try {
    return read({ leftOut: [], notes: [], faults: [] });
  } catch (error) {
    if (error instanceof UnreadableBacklog) return NOTHING;
    throw error;
  }
}

/** Whether all that would be taken for tasks are boxes under a heading such as "Acceptance criteria". */
export function areAllCriteria(items: readonly BacklogItem[], { boxes }: Outline): boolean {
  const isCriteria = (section: OutlineSection | undefined): boolean =>
    section !== undefined &&
    section.level > 1 &&
    (CRITERIA.test(section.title) || isCriteria(section.parent));
  const criteria = new Set(boxes.filter(({ section }) => isCriteria(section)).map(({ offset }) => offset));
  return items.every(({ offset }) => criteria.has(offset));
}
