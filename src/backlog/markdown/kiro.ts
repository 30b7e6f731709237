/** Kiro's tasks.md: "- [ ] 2. Title", with sub-items such as "- [ ] 2.1 Title" that may not be indented. */
import type { Remarks } from "../format.ts";
import { type Dialect, inStages, leaveOut } from "./dialect.ts";
import { DONE, type TaskBox } from "./item.ts";
import type { Checkbox } from "./outline.ts";

const NUMBERED = /^(\*\*)?(\d+[a-z]?)(?:((?:\.\d+[a-z]?)+)\.?|\\?\.)(\*\*)?\s+/;
const KIRO_MARKERS = /[_*]Requirements:|^# Implementation Plan/im;

export const kiro: Dialect = {
  name: "Kiro",
  idShape: /\d+(?:\.\d+)*[a-z]?(?![a-z\d])/,
  label: (id, title) => `${id}. ${title}`,

  chooseTasks({ boxes }, source, remarks) {
    const numbered = boxes.filter(({ text }) => NUMBERED.test(text));
    const others = boxes.filter(({ parent, text }) => !parent && !NUMBERED.test(text));
    const looksLikeKiro = KIRO_MARKERS.test(source) || numbered.some(hasSubNumber);
    const hasTask = numbered.some((box) => !box.parent && !hasSubNumber(box));
    if (!looksLikeKiro || !hasTask || numbered.length <= others.length / 4) return [];
    for (const box of others) leaveOut(box, "it has no task number, such as 1.", remarks);
    return tasksOf(numbered, remarks);
  },
};

/** As OpenSpec and cc-sdd write it: "2." is a heading, so each of "2.1" and "2.2" is a task. */
export const numberedPlan: Dialect = {
  name: "Numbered plan",
  idShape: kiro.idShape,
  label: (id, title) => `${id} ${title}`,

  chooseTasks({ boxes }, _source, remarks) {
    const outermost = boxes.filter(({ parent }) => !parent);
    return outermost.every(hasSubNumber) ? tasksOf(outermost, remarks) : [];
  },
};

function hasSubNumber({ text }: Checkbox): boolean {
  return NUMBERED.exec(text)?.[3] !== undefined;
}

function tasksOf(numbered: readonly Checkbox[], remarks: Remarks): TaskBox[] {
  const tasks: TaskBox[] = [];
  const parents = new Map<string, TaskBox>();
  for (const box of numbered) {
    const [lead = "", opened, number = "", below = "", closed] = NUMBERED.exec(box.text) ?? [];
    const parent = below ? parents.get(number) : undefined;
    if (parent && DONE.test(parent.box.mark) && !DONE.test(box.mark)) {
      const text = `Sub-item ${number}${below} is open, but task ${number} is ticked, so it will not be worked.`;
      remarks.notes.push({ offset: box.offset, text });
    }
    if (box.parent) continue;
    if (parent?.looseSubItems?.push(box)) continue;
    const rest = box.text.slice(lead.length);
    const text = opened && !closed ? rest.replace("**", "") : rest;
    const task = { box, id: number + below, text, end: Math.max(box.end, box.next), looseSubItems: [] };
    tasks.push(task);
    if (!below) parents.set(number, task);
  }
  return inStages(tasks, /\(P\)|\[P\]/);
}
