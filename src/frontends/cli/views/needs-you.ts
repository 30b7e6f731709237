/** What needs a person, with the commands to type, for `status` and for the end of a run. */
import type { RedBase } from "../../../core/check.ts";
import { questionOf } from "../../../core/journey/evolve-decision.ts";
import { holdsTaskUp, type Need } from "../../../core/needs-you.ts";
import { tallyOfNeeds } from "../../../core/needs-you-text.ts";
import { redBaseSteps } from "../../../core/schedule/repair.ts";
import type { TaskStatus } from "../../../core/status.ts";
import { oneLine, quoted } from "../../../core/text.ts";
import { fitted, paint, wrapped } from "../terminal.ts";

/** What holds a task up is always shown. Of the rest, a terminal gets this many. */
const MAX_OTHERS = 12;
const INDENT = " ".repeat(11);

export interface RowContext {
  shortId: (id: string) => string;
  /** The command that starts the next run. */
  again: string;
}

export function needLines(
  {
    needs,
    statuses,
    redBase,
  }: { needs: readonly Need[]; statuses: readonly TaskStatus[]; redBase?: RedBase },
  context: RowContext,
): string[] {
  if (needs.length === 0) return [];
  const byId = new Map(statuses.map((status) => [status.task.id, status]));
  const hidden = needs.filter((need) => !holdsTaskUp(need)).slice(MAX_OTHERS);
  const shown = needs.slice(0, needs.length - hidden.length);
  const lines = shown.flatMap((need) => {
    const { id, task, kind, text } = need;
    const status = task === null ? undefined : byId.get(task);
    const name = task === null ? "" : `${context.shortId(task)}  `;
    const steps = redBase
      ? redBaseSteps(redBase, context.again).split("\n")
      : [next("Carry on:", context.again)];
    const commands = status && holdsTaskUp(need) ? commandsFor(status, context) : kind === "run" ? steps : [];
    return [
      `${paint("yellow", kind.padEnd(9))}  ${name}${paint("dim", `[${id}]`)}`,
      wrapped(holdsTaskUp(need) || kind === "run" ? text : oneLine(text, 400), INDENT),
      ...commands.map((line) => fitted(INDENT + line)),
    ];
  });
  return [
    paint("bold", "Needs you"),
    ...lines,
    ...(hidden.length > 0
      ? [fitted(`Also ${tallyOfNeeds(hidden)}, which \`lineage status --json\` lists.`)]
      : []),
    paint(
      "dim",
      fitted(
        "The code in [brackets] is the item's id. To clear an item from this list, run `lineage dismiss` with that id, a task's name, or --all.",
      ),
    ),
    "",
  ];
}

function next(label: string, command: string): string {
  return `${label.padEnd(14)}${paint("bold", command)}`;
}

/** What a person can type about a task that cannot go on. */
export function commandsFor(status: TaskStatus, { shortId, again }: RowContext): string[] {
  const { task, state, approvable, journey, waitsFor } = status;
  const id = `${task.id.startsWith("-") ? "-- " : ""}${quoted(shortId(task.id))}`;
  if (state === "parked") {
    return [
      ...(journey && questionOf(journey) ? [next("Answer it:", `lineage answer ${id} "…" && ${again}`)] : []),
      ...(journey ? [next("See why:", `lineage logs ${id}`)] : []),
      next("Try again:", `lineage retry ${id} && ${again}`),
      next("Take over:", `lineage take ${id}`),
      ...(approvable ? [next("Already done?", `lineage approve ${id} && ${again}`)] : []),
    ];
  }
  if (state !== "waiting" || waitsFor) return [];
  if (journey?.taken)
    return [
      next("Finished?", `lineage submit ${id} && ${again}`),
      next("Give it back:", `lineage retry ${id} && ${again}`),
    ];
  if (!approvable) return [next("Then:", again)];
  const work = journey?.work?.files.length ? journey.work : undefined;
  const commit = work?.commit.slice(0, 10);
  return [
    next("Read it:", work ? `git diff ${work.base.slice(0, 10)} ${commit}` : `lineage logs ${id}`),
    next("Accept:", `lineage approve ${work ? `--commit ${commit} ` : ""}${id} && ${again}`),
    next("Send back:", `lineage reject --why "…" ${id} && ${again}`),
  ];
}
