import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE } from "../support/project.ts";

export const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(PACKAGE, "docs"), { recursive: true }).flatMap((name) =>
    name.endsWith(".md") ? `docs/${name}` : [],
  ),
];

export const read = (page) => readFileSync(join(PACKAGE, page), "utf8");

/** The fenced blocks of some Markdown, in order. */
export const fencesIn = (markdown) =>
  [...markdown.matchAll(/^ *```(\w*)\n(.*?)^ *```/gms)].map(([, language, text]) => ({ language, text }));

export const blocksIn = (page, language) =>
  fencesIn(read(page)).flatMap((block) => (block.language === language ? block.text : []));

/** The arguments of each `lineage` command in this shell text, up to a comment, a pipe or the like. */
export function callsIn(text) {
  const calls = text
    .replaceAll("\\\n", " ")
    .matchAll(/(?:^\s*|&& |\| |npx )lineage((?: +(?:"[^"]*"|'[^']*'|[^\s"'#&|;<>])+)+)/gm);
  return [...calls].map(([, rest]) =>
    rest.match(/(?:"[^"]*"|'[^']*'|\S)+/g).map((word) => word.replace(/(["'])(.*?)\1/g, "$2")),
  );
}

export const examplesIn = (page) => blocksIn(page, "sh").flatMap(callsIn);

/** What stays on a terminal once the live line is wiped. */
export function screenOf(drawn) {
  const lines = [""];
  for (const piece of drawn.split(/(\p{Cc}\[[\d?]*[a-zA-Z]|\n)/u)) {
    if (piece === "\n") lines.push("");
    else if (piece.endsWith("[1A")) lines.pop();
    else if (piece.endsWith("[2K")) lines[lines.length - 1] = "";
    else if (!/^\p{Cc}/u.test(piece)) lines[lines.length - 1] += piece;
  }
  return lines.join("\n");
}

/** Output without what differs from run to run: links, paths, ids and times. */
export const steady = (output) =>
  output
    .replace(/http:\S+/g, "LINK")
    .replace(/(?<=[ "])\/[^\s"]+/g, "PATH")
    .replace(/\b[0-9a-f]{7,8}\b/g, "ID")
    .replace(/(?<=This run: ).*/g, "TIME");
