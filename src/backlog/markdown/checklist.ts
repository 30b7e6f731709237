/** A Markdown checklist. Each outermost box is a task, and what is nested under it describes it. */
import type { Dialect } from "./dialect.ts";
import { DONE } from "./item.ts";

const ID = /[A-Z][A-Z0-9]*(?:-[A-Z]+\d*)*-[A-Z]{0,2}\d(?:[\w.]*\w)?|T\d{3,}/;
/** "ABC-12: title", "ABC-12 - title", "**ABC-12** title", "[ABC-12] title" and "T012 title". Unmarked, "UTF-8 support" has no id. */
const OWN_ID = new RegExp(
  `^(?:\\*\\*(${ID.source}):?\\*\\*:?|\\[(${ID.source})\\]:?|(${ID.source})(?::| [-–—])|(T\\d{3,}))\\s+(?=\\S)`,
);

export const checklist: Dialect = {
  name: "Markdown checklist",
  idShape: ID,
  label: (id, title) => `${id}: ${title}`,

  chooseTasks({ boxes }, _text, { notes }) {
    for (const { parent, mark, offset } of boxes) {
      if (parent && !parent.parent && DONE.test(parent.mark) && !DONE.test(mark))
        notes.push({
          offset,
          text: "This sub-item is open, but its task is ticked, so it will not be worked.",
        });
    }
    return boxes
      .filter(({ parent }) => !parent)
      .map((box) => {
        const [lead = "", ...ids] = OWN_ID.exec(box.text) ?? [];
        return { box, id: ids.find(Boolean), text: box.text.slice(lead.length), end: box.end };
      });
  },
};
