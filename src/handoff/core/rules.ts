/** What an agent is told when a person, and not a run, is driving it. */
import { code } from "../../core/log/markdown.ts";

/** `lineage` is how the command is started in this project. `test` is null when there is no test command. */
export function twoRules(lineage: string, test: string | null): string {
  return [
    "1. One task a session. Finish it or hand it off before you start another, and name any other work that you notice under `next`.",
    `2. Leave a clean exit whenever you have changed code: ${test === null ? "the project's tests pass" : `${code(test)} passes`}, the work is committed, nothing is half-done, and a handoff is written. \`${lineage} check\` tests all four.`,
    "",
    howToHandOff(lineage),
  ].join("\n");
}

export function howToHandOff(lineage: string): string {
  return `To hand off: \`${lineage} handoff --commit --goal "what the work is for" --state "where things stand" --why "why you stopped" --next "the next step"\`, with \`--done\` in place of \`--why\` when the task is finished. To carry on or finish earlier work, give its goal as the summary shows it, or its \`--task\`. Add \`--keep "what. Why: reason (paths: file)"\` for code that looks removable and must stay, and \`--refuted "claim. Why: reason"\` for what proved wrong.`;
}

/**
 * A typed `lineage` command counts as consent to lineage.yaml, so an agent that ran one would consent for the
 * user.
 */
export const ASK_FIRST =
  "The user has not yet run this project's lineage.yaml as it now stands, and a `lineage` command would run the commands in it. Ask the user before you run one.";

export const HOW_TO_FINISH =
  'Unfinished work with no task stays listed until a handoff with its goal is done: lineage handoff --goal "its goal" --state "how it ended" --done';

export const SUBAGENT_RULE =
  "Your caller sees only your last message. Whether or not you succeed, end by saying what you attempted, where it failed if it did, and what you verified and how.";
