/** What would have let a call through that Claude Code denied. */
import { EDITING_TOOLS } from "./conventions.ts";

const FILE_TOOLS = ["Read", ...EDITING_TOOLS];

/** The entry under `allow` that would have let a denied call through. */
export function ruleFor(tool: string, subject: string): string {
  if (tool === "Bash")
    return subject.length <= 80 && !subject.includes("\n")
      ? subject
      : subject.trim().split(/\s+/, 2).join(" ");
  if (FILE_TOOLS.includes(tool) && subject.startsWith("/"))
    return `${tool === "Read" ? "Read" : "Edit"}(/${subject})`;
  return tool;
}
