/** Tasks and their states, for `status` and for the end of a run. */

import { runCommand } from "../../../core/human-decision.ts";
import { proofLine } from "../../../core/proof/proof.ts";
import { type TaskState, type TaskStatus } from "../../../core/status.ts";
import { count, listed, oneLine, quoted } from "../../../core/text.ts";
import { paint, wrapped } from "../terminal.ts";

const COLOURS = { open: "dim", running: "cyan", waiting: "yellow", parked: "red", done: "green" } as const;
const MAX_ID_WIDTH = 28;

export const UNTESTED =
  "No tests are run: lineage.yaml says `test: none`. Name the test command there as soon as there is one.";

/** "3 of 5 tasks done, 1 parked". */
export function tally(statuses: readonly TaskStatus[]): string {
  const inState = (state: TaskState): number => statuses.filter((status) => status.state === state).length;
  const others = (["running", "waiting", "parked", "open"] as const)
    .filter(inState)
    .map((state) => `${inState(state)} ${state}`);
  return [`${inState("done")} of ${count(statuses.length, "task")} done`, ...others].join(", ");
}

/**
 * One row a task, and a line for its proof. A task that needs a person also gets its reason, and the commands to type. `again` is the
 * command that starts the next run.
 */
export function taskRows(statuses: readonly TaskStatus[], again = runCommand()): string[] {
  const width = Math.min(
    MAX_ID_WIDTH,
    statuses.reduce((most, { task }) => Math.max(most, task.id.length), 0),
  );
  return statuses.flatMap((status) => {
    const { task, state, reason, commit, branch, proof, journey } = status;
    const row = `${paint(COLOURS[state], state.padEnd(7))}  ${task.id.padEnd(width)}  ${oneLine(task.title, 80)}${commit ? `  ${paint("dim", commit.slice(0, 7))}` : ""}`;
    const indent = " ".repeat(9);
    const details = [
      reason,
      proof && oneLine(proofLine(proof)),
      branch &&
        !reason?.includes(`${branch} `) &&
        journey?.work?.files.length !== 0 &&
        state !== "running" &&
        `Its work is on the branch ${branch}.`,
      state === "parked" &&
        journey?.setAside.length &&
        `Kept out of git, in the git folder: ${listed(journey.setAside)}`,
    ];
    return [
      row,
      ...details.flatMap((text) => (text ? [wrapped(text, indent)] : [])),
      ...commandsFor(status, again).map((line) => indent + line),
    ];
  });
}

function commandsFor({ task, state, approvable, journey, waitsFor }: TaskStatus, again: string): string[] {
  const id = task.id.startsWith("-") ? `-- ${quoted(task.id)}` : quoted(task.id);
  const next = (label: string, command: string): string => `${label.padEnd(14)}${paint("bold", command)}`;
  if (state === "parked") {
    const end = journey?.visits.at(-1)?.turns.at(-1)?.end;
    const asks = task.source === "backlog" && end?.kind === "reported" && end.report.outcome === "blocked";
    return [
      ...(journey ? [next("See why:", `lineage logs ${id}`)] : []),
      ...(asks ? [`${"To answer it:".padEnd(14)}write under the task in the backlog`] : []),
      next("Try again:", `lineage retry ${id} && ${again}`),
      ...(approvable ? [next("Already done?", `lineage approve ${id} && ${again}`)] : []),
    ];
  }
  if (state !== "waiting" || waitsFor) return [];
  if (!approvable) return [next("Then:", again)];
  const planOnly = journey?.work?.files.length === 0;
  return [
    next(
      "Read it:",
      planOnly || !journey?.work
        ? `lineage logs ${id}`
        : `git diff ${journey.work.base.slice(0, 10)} ${journey.work.commit.slice(0, 10)}`,
    ),
    next("Accept:", `lineage approve ${id} && ${again}`),
    next("Send back:", `lineage reject --why "…" ${id} && ${again}`),
  ];
}
