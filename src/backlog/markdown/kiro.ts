/** Kiro's tasks.md: "- [ ] 2. Title", with sub-items such as "- [ ] 2.1 Title" that may not be indented. */
import { type Family, inStages, leaveOut } from "./family.ts";
import { type Chosen, DONE } from "./item.ts";

const NUMBERED = /^(\*\*)?(\d+)(?:((?:\.\d+[a-z]?)+)\.?|\\?\.)(\*\*)?\s+/;
const SIGNS = /[_*]Requirements:|^# Implementation Plan/im;

export const kiro: Family = {
  name: "Kiro",
  idShape: /\d+(?:\.\d+)*\b/,
  label: (id, title) => `${id}. ${title}`,

  choose({ boxes }, source, findings) {
    const all = boxes.map((box) => ({ box, parts: NUMBERED.exec(box.text) }));
    const others = all.filter(({ box, parts }) => !box.parent && !parts);
    const numbered = all.filter(({ parts }) => parts);
    const isSigned = SIGNS.test(source) || numbered.some(({ parts }) => parts?.[3]);
    if (
      !isSigned ||
      !numbered.some(({ box, parts }) => !box.parent && !parts?.[3]) ||
      numbered.length <= others.length / 4
    )
      return [];
    for (const { box } of others) leaveOut(box, "it has no task number, such as 1.", findings);

    const tasks: Chosen[] = [];
    const parents = new Map<string, Chosen>();
    for (const { box, parts } of numbered) {
      const [lead = "", opened, number = "", below = "", closed] = parts ?? [];
      const parent = below ? parents.get(number) : undefined;
      if (parent && DONE.test(parent.box.mark) && !DONE.test(box.mark)) {
        const text = `Sub-item ${number}${below} is open, but task ${number} is ticked, so it will not be worked.`;
        findings.notes.push({ offset: box.offset, text });
      }
      if (box.parent) continue;
      if (parent?.strays?.push(box)) continue;
      const rest = box.text.slice(lead.length);
      const text = opened && !closed ? rest.replace("**", "") : rest;
      const task = { box, id: number + below, text, end: Math.max(box.end, box.next), strays: [] };
      tasks.push(task);
      if (!below) parents.set(number, task);
    }
    return inStages(tasks, /\(P\)|\[P\]/);
  },
};
