/** Tasks and their states, for `status` and for the end of a run. */

import { runCommand } from "../../../core/human-decision.ts";
import { holdsTaskUp, type Need } from "../../../core/needs-you.ts";
import { proofLine } from "../../../core/proof/proof.ts";
import { shortIdsOf } from "../../../core/short-ids.ts";
import { type TaskState, type TaskStatus } from "../../../core/status.ts";
import { count, listed, oneLine } from "../../../core/text.ts";
import { beside, fitted, paint, wrapped } from "../terminal.ts";
import { commandsFor, type RowContext } from "./needs-you.ts";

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

/** `all` is every task. `temporal` is the address of the server, if the last run was a fleet's. */
export function rowContextOf(all: readonly TaskStatus[], temporal?: string): RowContext {
  return { shortId: shortIdsOf(all.map(({ task }) => task.id)), again: runCommand(temporal) };
}

/**
 * One row a task, and a line for its proof. A task that cannot go on also gets its reason and the commands to type,
 * unless `needs` has those.
 */
export function taskRows(
  statuses: readonly TaskStatus[],
  needs: readonly Need[],
  context: RowContext,
): string[] {
  const ids = statuses.map(({ task }) => context.shortId(task.id));
  const width = Math.min(
    MAX_ID_WIDTH,
    ids.reduce((most, { length }) => Math.max(most, length), 0),
  );
  const explained = new Set(needs.filter(holdsTaskUp).map(({ task }) => task));
  const said = new Set(needs.map(({ text }) => text));
  return statuses.flatMap((status, index) => {
    const { task, state, reason, commit, branch, proof, journey } = status;
    const isExplained = explained.has(task.id) || said.has(reason ?? "");
    const row = beside(
      `${paint(COLOURS[state], state.padEnd(7))}  ${ids[index]?.padEnd(width)}  `,
      `${oneLine(task.title, 80)}${commit ? `  ${paint("dim", commit.slice(0, 7))}` : ""}`,
    );
    const indent = " ".repeat(9);
    const details = [
      !isExplained && reason,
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
      ...(isExplained ? [] : commandsFor(status, context)).map((line) => fitted(indent + line)),
    ];
  });
}
