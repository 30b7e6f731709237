/** The two rules as a marked block in an instructions file, for an agent that has no hooks. */
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { InputError, lineAt } from "../../system/input-error.ts";
import { twoRules } from "../core/rules.ts";

const START = "<!-- lineage:rules:start -->";
const END = "<!-- lineage:rules:end -->";
const BLOCK = new RegExp(`(\\r?\\n)?${START}.*?${END}(\\r?\\n)?`, "s");

/**
 * The instruction files to write to: each that exists, since an agent reads only its own. Two that are one
 * file by a link count once.
 */
export function findRulesFiles(root: string): string[] {
  const present = ["CLAUDE.md", "AGENTS.md"].filter((file) => existsSync(join(root, file)));
  const distinct = new Map(present.map((file) => [realpathSync(join(root, file)), file]));
  return present.length > 0 ? [...distinct.values()] : ["AGENTS.md"];
}

export function withRules(
  file: string,
  text: string,
  lineage: string,
  { test, hooks }: { test: string | null; hooks?: string },
): string {
  // Nobody asks an agent that has no hooks, so it gets the rules of the level that never asks.
  const level = hooks === "strict" ? hooks : "quiet";
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const opening = `Begin with \`${lineage} pickup\`. It shows where the work stands, and what must stay in place.`;
  const block = [START, "## Sessions", opening, twoRules(lineage, test, { level, canCommit: true }), END]
    .join("\n\n")
    .replaceAll("\n", eol);
  if (hasBlock(file, text))
    return text.replace(BLOCK, (_, before = "", after = "") => `${before}${block}${after}`);
  return `${text}${text === "" ? "" : text.endsWith("\n") ? eol : eol + eol}${block}${eol}`;
}

export function withoutRules(file: string, text: string): string {
  return hasBlock(file, text) ? text.replace(BLOCK, "") : text;
}

/** Throws an InputError for a lone marker, where a guess could take the user's own text. */
function hasBlock(file: string, text: string): boolean {
  if (BLOCK.test(text)) return true;
  const lone = Math.max(text.indexOf(START), text.indexOf(END));
  if (lone < 0) return false;
  throw new InputError({
    file,
    line: lineAt(text, lone),
    cause: "The rules' block has lost one of its two markers.",
    fix: "Delete what is left of the block, and run this again.",
  });
}
