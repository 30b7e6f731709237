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

export function blocksIn(page, language) {
  return [...read(page).matchAll(/^ *```(\w*)\n(.*?)^ *```/gms)].flatMap(([, marked, text]) =>
    marked === language ? text : [],
  );
}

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
