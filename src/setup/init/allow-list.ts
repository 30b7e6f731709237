/** The `allow` list that lets an agent with no sandbox do ordinary work in this project. */
import { z } from "zod";
import { isToolRule } from "../../core/allow.ts";
import { parseJson } from "../../system/parse-json.ts";
import { folderAt } from "./folder.ts";

const LOCAL_GIT = ["add", "commit", "stash", "restore", "checkout", "reset", "apply", "mv", "rm"];

const claudeSettings = z.object({ permissions: z.object({ allow: z.array(z.string()) }) });

/** Empty for Codex, which no list binds, and for a project of which nothing is known. */
export function allowList(root: string, agent: string, tools: readonly string[]): string[] {
  if (agent === "codex") return [];
  const own = tools.length > 0 ? [...tools, ...LOCAL_GIT.map((verb) => `git ${verb}`)] : [];
  return [...new Set([...own, ...(agent === "claude" ? sharedClaudeRules(root) : [])])];
}

/** Claude Code ignores the allow rules of a project's settings in a folder that nobody has trusted, as in CI. */
function sharedClaudeRules(root: string): string[] {
  const settings = parseJson(claudeSettings, folderAt(root).text(".claude/settings.json"));
  // There, a path with one slash in front starts at the project's root.
  return (settings?.permissions.allow ?? [])
    .filter(isToolRule)
    .map((rule) => rule.replace(/^(Read|Edit|Write)\(\/(?!\/)/, "$1(./"));
}
