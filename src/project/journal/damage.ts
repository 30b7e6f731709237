/** What a person is told of the journal's damaged lines. None of them stops a command. */
import type { History } from "../../core/history.ts";
import { quoted } from "../../core/text.ts";

/** A line that cannot be read, with a clause that says why, or a task's line that cannot follow its earlier ones. */
export type Damage = { line: number; fault: string } | { line: number; task: string };

/** Of each of the two kinds. */
const MAX_NAMED = 5;

/** A task is named once. The list stays short, even for a file that is no journal at all. */
export function withDamage(known: Damage[], damage: Damage): Damage[] {
  const alike = known.filter((each) => "task" in each === "task" in damage);
  const isRepeat = "task" in damage && alike.some((each) => "task" in each && each.task === damage.task);
  return isRepeat || alike.length >= MAX_NAMED ? known : [...known, damage];
}

export function describeDamage(file: string, damage: readonly Damage[], history: History): string[] {
  return damage.map((each) => {
    const place = `${file}:${each.line}`;
    if ("fault" in each)
      return `${place}: This line of the journal is damaged: ${each.fault}. It is passed over, so you can leave it there and go on.`;
    const cause = `${place}: The journal is damaged: this line of task ${each.task} does not follow from its earlier ones, so one is missing, changed or out of order.`;
    const journey = history.journeyOf(each.task);
    if ((journey?.task.source ?? "text") === "text" && journey?.phase !== "landed")
      return `${cause} The work on its branch is kept. If \`lineage status\` lacks the task, give its text to \`lineage run\` again. If it is parked, run \`lineage retry ${quoted(each.task)}\`.`;
    return journey?.phase === "landed"
      ? `${cause} The task has landed, so you can go on. Only \`lineage tree\` and \`lineage logs\` lack those visits.`
      : `${cause} Its visits so far are set aside, and the work on its branch is kept. If \`lineage status\` shows it as open, \`lineage run\` begins it again from that work. If as parked, run \`lineage retry ${quoted(each.task)}\` first.`;
  });
}
