/** Commit messages for repositories whose hooks ask for Conventional Commits. */
import { oneLine } from "./text.ts";

export const CONVENTIONAL_TEMPLATE = "feat: {{ task.subject }}";

/** commitlint's usual limit is 100 for the whole line. */
const MAX_SUBJECT = 80;

/** A title as commitlint's usual rules want it: short, with no capital at its start and no full stop. */
export function subjectOf(title: string): string {
  return oneLine(title, MAX_SUBJECT)
    .replace(/^\S+/, (word) => word.toLowerCase())
    .replace(/\.+$/, "");
}

/** Turns `feat:` or `fix:` into `chore:`, so release tools skip a commit that only adds to the work log. */
export function asChore(message: string): string {
  return message.replace(/^(?:feat|fix)(\([^)]*\))?!?:/, "chore$1:");
}
