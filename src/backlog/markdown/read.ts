/** Chooses how a Markdown backlog is read: by its headings, by a refinement of its boxes, or box by box. */
import { type BacklogContents, linesAtEnd, type ReadAs, type Reading, type Remarks } from "../format.ts";
import { newBoxLines, readBoxes } from "./boxes.ts";
import type { BoxList, Dialect, Refinement } from "./dialect.ts";
import { findPlan } from "./headings/find.ts";
import { readPlan, withDetails } from "./headings/read.ts";
import { type Outline, outlineAsMeant } from "./outline.ts";
import { story } from "./story.ts";
import { testsFirst } from "./tests-first.ts";

/** As the first release read every Markdown file. Work that it began is carried on by this, so it must not change. */
const BOXES: Reading = { name: "boxes", tasks: "each box" };
const REFINEMENTS: readonly Refinement[] = [story, testsFirst];

interface Way {
  reading: Reading;
  read(): { contents: BacklogContents; remarks: Remarks };
}

export function readMarkdown(
  text: string,
  dialects: readonly Dialect[],
  remarks: Remarks,
  readAs: ReadAs,
): BacklogContents {
  const ofBoxes = noRemarks();
  const list = readBoxes(text, dialects, ofBoxes);
  const ofOutline = noRemarks();
  const meant = list.outline.isDoubtful ? outlineAsMeant(text, ofOutline) : undefined;
  const outline: Outline = meant ?? list.outline;
  const plan = findPlan(text, outline, list);

  const byBoxes = (format: string, items: BoxList["items"]): BacklogContents => ({
    format,
    items,
    append: (addition) => linesAtEnd(text, newBoxLines(addition, list)),
  });
  const boxes: Way = {
    reading: BOXES,
    read: () => ({
      contents: byBoxes(list.dialect.name, plan ? withDetails(list, plan) : list.items),
      remarks: ofBoxes,
    }),
  };
  const headings: Way | undefined = plan && {
    reading: { name: "headings", tasks: plan.tasksAre },
    read() {
      const own = noRemarks();
      return { contents: readPlan(text, outline, plan, meant ? ofOutline : ofBoxes, own), remarks: own };
    },
  };
  const refined = REFINEMENTS.flatMap(({ reading, format, refine }): Way[] => {
    const own = { leftOut: [...ofBoxes.leftOut], notes: [...ofBoxes.notes], faults: [...ofBoxes.faults] };
    const items = refine(list, own);
    return items ? [{ reading, read: () => ({ contents: byBoxes(format, items), remarks: own }) }] : [];
  });

  const hasBoxes = list.items.length > 0;
  const plausible = [
    plan?.fit === "sure" && headings,
    ...refined,
    (hasBoxes || plan?.fit !== "sure") && boxes,
    plan?.fit === "maybe" && hasBoxes && headings,
  ].filter((way) => typeof way === "object");
  const taken = [...plausible, headings].find((way) => way?.reading.name === readAs) ?? plausible[0] ?? boxes;
  const { contents, remarks: made } = taken.read();
  for (const each of made.leftOut) remarks.leftOut.push(each);
  for (const each of made.notes) remarks.notes.push(each);
  for (const each of made.faults) remarks.faults.push(each);
  // A refinement that keeps every box has the same tasks.
  const isAlike = (way: Way): boolean =>
    way === boxes && refined.includes(taken) && contents.items.length === list.items.length;
  const others = plausible.filter((way) => way !== taken && (way !== boxes || hasBoxes) && !isAlike(way));
  return { ...contents, readings: [taken, ...others].map(({ reading }) => reading) };
}

function noRemarks(): Remarks {
  return { leftOut: [], notes: [], faults: [] };
}
