import { isToolRule } from "../core/allow.ts";

/**
 * The commands among a step's `allow` entries, each once and without a closing wildcard: "go test *" gives
 * "go test".
 */
export function allowedCommands(allow: readonly string[], more: readonly string[] = []): string[] {
  const commands = [...allow.filter((entry) => !isToolRule(entry)), ...more];
  return [...new Set(commands.map((command) => command.replace(/[: ]\*$/, "")))];
}
