/** How a call that Claude Code denied is recorded. */
import { commandEntry } from "../../core/allow.ts";
import { EDITING_TOOLS } from "./conventions.ts";

const FILE_TOOLS = ["Read", ...EDITING_TOOLS];
const MAX_COMMAND = 1000;

/** A denied call in the form that `allow` takes. A command is kept as it was written, for `denialAdvice` to judge. */
export function ruleFor(tool: string, subject: string): string {
  if (tool === "Bash") return commandEntry(subject.trim().slice(0, MAX_COMMAND));
  if (FILE_TOOLS.includes(tool) && subject.startsWith("/"))
    return `${tool === "Read" ? "Read" : "Edit"}(/${subject})`;
  return tool;
}
