/** A Markdown checklist. Each outermost box is a task, and what is nested under it describes it. */
import type { ListItem, Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { oneLine } from "../core/text.ts";
import { InputError } from "../input/input-error.ts";
import type { Format, Item } from "./format.ts";

/** Wider than GitHub's rule, which would pass over "[]" and "[x]Title" in silence. Not a link: "[x](…)". */
const BOX = /^\[([ \t\u00a0]*[xX✓✔~/-]?[ \t\u00a0]*)\](?![([:])\*?(?=\s)|^\[([ xX]?)\](?![([:])/;
/** "ABC-12: title", "**ABC-12** title" and "T012 title". Without such a mark, "UTF-8 support" would have an id. */
const OWN_ID = /^(?:\*\*([A-Z][A-Z0-9]*-\d[\w.]*):?\*\*:?|([A-Z][A-Z0-9]*-\d[\w.]*):|(T\d{3,}):?)\s+(?=\S)/;

export const checklist: Format = {
  recognises: () => true,

  read(text, file) {
    const items: Item[] = [];
    let heading = "";
    const walk = (node: Nodes): void => {
      if (node.type === "heading") heading = oneLine(sourceOf(node, text).replace(/^#+|[=-]+$/g, ""));
      const item = node.type === "listItem" ? itemOf(node, text, file, heading) : undefined;
      if (item) items.push(item);
      else if ("children" in node) for (const child of node.children) walk(child);
    };
    walk(fromMarkdown(normalised(text)));
    return items;
  },
};

/** Word processors' bullets and hard spaces as Markdown's, with every offset unchanged. */
function normalised(text: string): string {
  return text.replace(/^([ \t\u00a0]*)[-*+•◦▪–—]([ \t\u00a0]+)/gm, (_, indent: string, gap: string) =>
    `${indent}-${gap}`.replaceAll("\u00a0", " "),
  );
}

function sourceOf({ position }: Nodes, text: string): string {
  return text.slice(position?.start.offset, position?.end.offset);
}

function itemOf(node: ListItem, text: string, file: string, heading: string): Item | undefined {
  const [first] = node.children;
  const start = first?.position?.start;
  if (first?.type !== "paragraph" || start?.offset === undefined) return undefined;
  const box = BOX.exec(sourceOf(first, text));
  const unknown = box ? null : /^\[[^\p{L}\p{N}\]]\]\s|^\[[oO]\]\s/u.exec(sourceOf(first, text));
  if (unknown) {
    throw new InputError({
      file,
      line: start.line,
      cause: `The mark ${unknown[0].trim()} is not known.`,
      fix: "Write [ ] for a task to do and [x] for one that is done, or remove the box.",
    });
  }
  if (!box) return undefined;

  const mark = box[1] ?? box[2] ?? "";
  const [firstLine = "", ...wrapped] = sourceOf(first, text)
    .slice(box[0].length)
    .trim()
    .split(/\r\n?|\n/);
  const id = OWN_ID.exec(firstLine);
  const title = oneLine([firstLine.slice(id?.[0].length), ...wrapped].join(" "));
  if (!title) {
    throw new InputError({
      file,
      line: start.line,
      cause: "This box has no task after it.",
      fix: "Write the task, or remove the line.",
    });
  }
  const indent = new RegExp(`^[ \\t]{0,${start.column - 1}}`, "gm");
  const nested = text
    .slice(first.position?.end.offset, node.position?.end.offset)
    .replace(/\r\n?/g, "\n")
    .replace(indent, "");
  return {
    id: id ? (id[1] ?? id[2] ?? id[3]) : undefined,
    title,
    description: [nested.trim(), heading && `Listed under: ${heading}`].filter(Boolean).join("\n\n"),
    done: /[xX✓✔]/.test(mark),
    tick: { start: start.offset + 1, end: start.offset + 1 + mark.length, text: "x" },
  };
}
