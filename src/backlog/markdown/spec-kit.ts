/** Spec Kit's tasks.md: "- [ ] T012 [P] [US1] Title". Its other boxes are the template's own checklists. */
import { type Dialect, inStages, leaveOut } from "./dialect.ts";

const ID = /T-?\d+[a-zA-Z]?(?:[.-]\d+)*(?![a-zA-Z\d])/;
const NUMBERED = new RegExp(
  `^(\\*\\*)?(?:\\[P\\]\\s*)?[[\`]?(${ID.source})[\\]\`]?[:.]?(\\*\\*)?:?\\s*(?:[-–—]\\s)?`,
);
const PARALLEL = /\[P\]/;

export const specKit: Dialect = {
  name: "Spec Kit",
  idShape: ID,
  label: (id, title) => `${id} ${title}`,

  chooseTasks({ boxes, sections }, _text, remarks) {
    const tasks = boxes.flatMap((box) => {
      const [lead, opened, id, closed] = NUMBERED.exec(box.text) ?? [];
      if (lead === undefined) return [];
      const rest = box.text.slice(lead.length);
      const text = (opened && !closed ? rest.replace("**", "") : rest).replace(/(?<!\s)\s*\[P\]\s*/, " ");
      return [{ box, id, text, end: Math.max(box.end, box.next) }];
    });
    // Ids alone do not make a file Spec Kit's: any list may number its tasks so.
    const looksLikeSpecKit =
      tasks.some(({ box }) => PARALLEL.test(box.text)) ||
      sections.some(({ title }) => /^(?:Tasks:|Phase \d)/i.test(title));
    const own = new Set(tasks.map(({ box }) => box));
    const others = boxes.filter((box) => !box.parent && !own.has(box));
    if (!looksLikeSpecKit || tasks.length * 10 <= others.length) return [];
    for (const box of others) leaveOut(box, "it has no task number, such as T001", remarks);
    return inStages(tasks, PARALLEL);
  },
};
