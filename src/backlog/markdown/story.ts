/** A BMAD story. The outer boxes under "Tasks / Subtasks" are its tasks, and the rest says what they are for. */
import { paragraphs } from "../../core/text.ts";
import { textAround } from "./background.ts";
import { leaveOut, type Refinement } from "./dialect.ts";
import type { OutlineSection } from "./outline.ts";

const TASKS = /^\W{0,4}tasks? ?(?:\/|&|and) ?sub-?tasks?\b/i;
/** What the story's developer and reviewer write afterwards. */
const RECORD = /^(?:dev agent record|change log|qa results|senior developer review)/i;

export const story: Refinement = {
  reading: { name: "story", tasks: "each outer box under the story's Tasks heading" },
  format: "BMAD story",

  refine({ text, outline: { sections }, chosen, items }, remarks) {
    const isStory = /^story \d/i.test(sections[0]?.title ?? "");
    const [list, second] = sections.filter(
      ({ title }) => TASKS.test(title) || (isStory && /^tasks$/i.test(title)),
    );
    const isListed = ({ offset }: { offset: number }): boolean =>
      list !== undefined && offset > list.offset && offset < list.close;
    if (!list || second || !items.some(isListed)) return undefined;

    for (const { box } of chosen)
      if (!isListed(box)) leaveOut(box, `it is not under "${list.title}"`, remarks);
    remarks.notes = remarks.notes.filter(isListed);
    remarks.faults = remarks.faults.filter(isListed);
    const records = sections.filter(({ title }) => RECORD.test(title));
    const spanOf = ({ offset, close }: OutlineSection): { start: number; end: number } => ({
      start: offset,
      end: close,
    });
    const rest = textAround(
      text,
      [list, ...records].map(spanOf).sort((a, b) => a.start - b.start),
    );
    return items.filter(isListed).map((item, index) => ({
      ...item,
      stage: item.stage ?? index + 1,
      background: item.background ? paragraphs(item.background, rest) : rest,
    }));
  },
};
