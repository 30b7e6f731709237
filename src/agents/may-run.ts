/** What an agent will let a session run, for its prompt to say. */
import { isToolRule } from "../core/allow.ts";
import type { Access } from "../core/memory/telling.ts";
import type { AgentSettings } from "./settings.ts";

/** A list holds commands that take further arguments. Null where the agent decides for itself. */
export function mayRun(
  settings: AgentSettings,
  access: Access,
  allow: readonly string[],
): "anything" | string[] | null {
  if (settings.type === "own") return null;
  if (settings.sandboxed || settings.type === "codex" || settings.type === "command") return "anything";
  const mode = access === "edit" ? settings.permissionMode : undefined;
  if (mode === "auto") return null;
  // Only Claude Code reads a rule such as `Bash(go test:*)`.
  const rules = settings.type === "claude" ? allow.filter((entry) => /^Bash(\(|$)/.test(entry)) : [];
  if (mode === "bypassPermissions" || rules.some((rule) => /^Bash(\(\*\))?$/.test(rule))) return "anything";
  const commands = [
    ...allow.filter((entry) => !isToolRule(entry)),
    ...rules.map((rule) => rule.slice(5, -1)),
  ];
  return [...new Set(commands.map((command) => command.replace(/[: ]\*$/, "")))];
}
