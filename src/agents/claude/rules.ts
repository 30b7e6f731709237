/** Claude Code's permission rules, such as `Bash(go test:*)`, and how they relate to a step's `allow`. */
import { commandEntry, isToolRule } from "../../core/allow.ts";
import type { Access } from "../../core/memory/prompt-parts.ts";
import { allowedCommands } from "../allowed-commands.ts";
import type { RunnableCommands } from "../definition.ts";
import { fields, list, parseFields } from "../transcripts/fields.ts";
import { FILE_TOOLS } from "./records.ts";
import type { ClaudeSettings } from "./settings.ts";

const MAX_COMMAND = 1000;

export function claudeMayRun(
  settings: ClaudeSettings,
  access: Access,
  allow: readonly string[],
): RunnableCommands {
  const mode = access === "edit" ? settings.permissionMode : undefined;
  if (mode === "auto") return null;
  const rules = allow.filter((entry) => /^Bash(\(|$)/.test(entry));
  if (mode === "bypassPermissions" || rules.some((rule) => /^Bash(\(\*\))?$/.test(rule))) return "anything";
  return allowedCommands(
    allow,
    rules.map((rule) => rule.slice("Bash(".length, -1)),
  );
}

/**
 * The allow rules in the project's shared settings. They must be copied into `allow`, because Claude Code
 * ignores them in a folder that nobody has trusted, as in CI.
 */
export function projectAllowRules(readFile: (path: string) => string): string[] {
  const rules = list(fields(parseFields(readFile(".claude/settings.json"))?.permissions).allow);
  if (!rules.every((rule) => typeof rule === "string")) return [];
  // In that file, a path with one leading slash starts at the project's root.
  return rules.filter(isToolRule).map((rule) => rule.replace(/^(Read|Edit|Write)\(\/(?!\/)/, "$1(./"));
}

/** A denied tool call, written as an `allow` entry. A command stays as it was typed, since `denialAdvice` parses it. */
export function ruleFor(tool: string, subject: string): string {
  if (tool === "Bash") return commandEntry(subject.trim().slice(0, MAX_COMMAND));
  if (FILE_TOOLS.includes(tool) && subject.startsWith("/"))
    return `${tool === "Read" ? "Read" : "Edit"}(/${subject})`;
  return tool;
}
