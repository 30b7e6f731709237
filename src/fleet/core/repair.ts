/** A red base on a fleet. One worker's red may be that machine's fault, so it is mended only when none finds it green. */
import type { RedBase } from "../../core/check.ts";
import type { Journey } from "../../core/journey/state.ts";
import { repairOf } from "../../core/schedule/repair.ts";
import type { Board } from "./board.ts";
import type { Greeting } from "./protocol.ts";

export interface Repair {
  asked: boolean;
  /** The earlier repairs that have not landed. */
  journeys: Journey[];
  begun?: { red: RedBase; task: string };
}

/** Undefined when the run has no cause to mend anything. */
export function repairFor(all: readonly Journey[], asked: boolean): Repair | undefined {
  const journeys = all.filter(({ task, phase }) => task.source === "repair" && phase !== "landed");
  return asked || journeys.some(({ phase }) => phase === "moving") ? { asked, journeys } : undefined;
}

/** Once every worker has had its say, makes mending the base the run's only task. */
export function considerRepair(board: Board, now: number): void {
  const { repair, workers } = board;
  if (!repair || repair.begun) return;
  if (workers.some(({ state }) => state === "ready")) board.repair = undefined;
  if (now < (board.gathering ?? 0) || workers.some(({ state }) => state !== "unfit")) return;
  const red = workers.find(({ redBase }) => redBase?.repairable)?.redBase;
  const mending = red && repairOf(red, repair.journeys, repair);
  if (!mending) return;
  const known = board.tickets.find(({ task }) => task.id === mending.task.id);
  const others = board.tickets.filter((each) => each !== known);
  board.tickets = [{ ...mending, state: "open", mark: known?.mark ?? "", heard: [] }, ...others];
  board.repair = { ...repair, journeys: [], begun: { red, task: mending.task.id } };
  board.workers = workers.map((worker) => excused(board, worker));
}

/** A worker whose only complaint is the base that the run mends, or has mended, is fit to work. */
export function excused<Worker extends Greeting>({ repair }: Board, worker: Worker): Worker {
  const { state, redBase } = worker;
  const same = state === "unfit" && redBase?.repairable && redBase.commit === repair?.begun?.red.commit;
  return same ? { ...worker, state: "ready", why: undefined, redBase: undefined } : worker;
}

/** The repair that has begun, and has yet to land. */
export function unmended({ repair, tickets }: Pick<Board, "repair" | "tickets">): Repair["begun"] {
  const begun = repair?.begun;
  return begun && tickets.some(({ task }) => task.id === begun.task) ? begun : undefined;
}

/** `--repair` has the base tested even when there is no other task. */
export function awaitsVerdict({ repair }: Board): boolean {
  return repair?.asked === true && !repair.begun;
}
