/** A red base on a fleet. One worker's red may be that machine's fault, so it is mended only when none finds it green. */
import type { RedBase } from "../../core/check.ts";
import type { Journey } from "../../core/journey/state.ts";
import { repairOf } from "../../core/schedule/repair.ts";
import type { WorkerStatus } from "./protocol.ts";
import type { RunState } from "./run-state.ts";

export interface RepairState {
  asked: boolean;
  /** The earlier repairs that have not landed. */
  journeys: Journey[];
  begun?: { red: RedBase; task: string };
}

/** Undefined when the run has no cause to mend anything. */
export function repairFor(all: readonly Journey[], asked: boolean): RepairState | undefined {
  const journeys = all.filter(({ task, phase }) => task.source === "repair" && phase !== "landed");
  return asked || journeys.some(({ phase }) => phase === "moving") ? { asked, journeys } : undefined;
}

/** Once every worker has had its say, makes mending the base the run's only task. */
export function considerRepair(state: RunState, now: number): void {
  const { repair, workers } = state;
  if (!repair || repair.begun) return;
  if (workers.some(({ state }) => state === "ready")) state.repair = undefined;
  if (now < (state.gathering ?? 0) || workers.some(({ state }) => state !== "unfit")) return;
  const red = workers.find(({ redBase }) => redBase?.repairable)?.redBase;
  const repairTask = red && repairOf(red, repair.journeys, repair);
  if (!repairTask) return;
  const known = state.tickets.find(({ task }) => task.id === repairTask.task.id);
  const others = state.tickets.filter((each) => each !== known);
  state.tickets = [{ ...repairTask, state: "open", mark: known?.mark ?? "", heard: [] }, ...others];
  state.repair = { ...repair, journeys: [], begun: { red, task: repairTask.task.id } };
  state.workers = workers.map((worker) => readyIfBaseIsRepaired(state, worker));
}

/** A worker whose only complaint is the base that the run mends, or has mended, is fit to work. */
export function readyIfBaseIsRepaired<Worker extends WorkerStatus>(
  { repair }: RunState,
  worker: Worker,
): Worker {
  const { state, redBase } = worker;
  const same = state === "unfit" && redBase?.repairable && redBase.commit === repair?.begun?.red.commit;
  return same ? { ...worker, state: "ready", why: undefined, redBase: undefined } : worker;
}

/** The repair that has begun, and has yet to land. */
export function pendingRepair({
  repair,
  tickets,
}: Pick<RunState, "repair" | "tickets">): RepairState["begun"] {
  const begun = repair?.begun;
  return begun && tickets.some(({ task }) => task.id === begun.task) ? begun : undefined;
}

/** `--repair` has the base tested even when there is no other task. */
export function awaitsBaseCheck({ repair }: RunState): boolean {
  return repair?.asked === true && !repair.begun;
}
