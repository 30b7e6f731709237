/** What an agent is told when a person, and not a run, is driving it. */
import type { HookLevel } from "../../core/hook-level.ts";
import { code } from "../../core/log/markdown.ts";

/** How much is asked of the agent, and whether its sandbox lets it commit. */
interface Manner {
  level: HookLevel;
  canCommit: boolean;
}

/** `lineage` is how the command is started in this project. `test` is null when there is no test command. */
export function twoRules(lineage: string, test: string | null, { level, canCommit }: Manner): string {
  const green = test === null ? "the project's tests pass" : `${code(test)} passes`;
  if (level !== "strict")
    return [
      "1. One task a session: finish or hand off a sizeable piece of work before you start another.",
      `2. A small edit or a question needs no handoff. Write one when ${level === "ask" ? "you are asked to" : "the user asks, or when you leave sizeable work unfinished"}. Work is done only when ${green}.`,
      "",
      howToHandOff(lineage, false),
    ].join("\n");
  const exit = canCommit
    ? `the work is committed, nothing is half-done, and a handoff is written. \`${lineage} check\` tests all four.`
    : "nothing is half-done, and a handoff is written. Leave the commit to the user.";
  return [
    "1. One task a session. Finish it or hand it off before you start another, and name any other work that you notice under `next`.",
    `2. Leave a clean exit whenever you have changed code: ${green}, ${exit}`,
    "",
    howToHandOff(lineage, canCommit),
  ].join("\n");
}

export function howToHandOff(lineage: string, commit = true): string {
  return `To hand off: \`${lineage} handoff${commit ? " --commit" : ""} --goal "what the work is for" --state "where things stand" --why "why you stopped" --next "the next step"\`, with \`--done\` in place of \`--why\` when the task is finished. To carry on or finish earlier work, give its goal as the summary shows it, or its \`--task\`. Add \`--keep "what. Why: reason (paths: file)"\` for code that looks removable and must stay, and \`--refuted "claim. Why: reason"\` for what proved wrong. If you edit a kept file, add \`--decision\` with the keep's id and why it still holds. \`${lineage} search WORDS\` finds what was tried before.`;
}

/**
 * A typed `lineage` command counts as consent to lineage.yaml, so an agent that ran one would consent for the
 * user.
 */
export const ASK_FIRST =
  "The user has not yet run this project's lineage.yaml as it now stands, and a `lineage` command would run the commands in it. Ask the user before you run one.";

export const HOW_TO_FINISH =
  'Unfinished work with no task stays listed until a handoff with its goal is done: lineage handoff --goal "its goal" --state "how it ended" --done';
