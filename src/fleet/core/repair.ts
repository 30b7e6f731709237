/** Decides when a fleet repairs a red base. One worker's failure may be its own, so none must find the base green. */
import type { Journey } from "../../core/journey/state.ts";
import { repairToWork } from "../../core/schedule/repair.ts";
import type { WorkerStatus } from "./protocol.ts";
import type { RepairState, RunState } from "./run-state.ts";

/** Undefined unless `--repair` was given or an earlier repair is unfinished. */
export function repairFor(all: readonly Journey[], asked: boolean): RepairState | undefined {
  const journeys = all.filter(({ task, phase }) => task.source === "repair" && phase !== "landed");
  return asked || journeys.some(({ phase }) => phase === "moving") ? { asked, journeys } : undefined;
}

/** Once every worker has checked the base and none is fit, makes the repair the run's only task. */
export function considerRepair(runState: RunState, now: number): void {
  const { repair, workers } = runState;
  if (!repair || repair.begun) return;
  if (workers.some(({ state }) => state === "ready")) runState.repair = undefined;
  if (now < (runState.gathering ?? 0) || workers.some(({ state }) => state !== "unfit")) return;
  const red = workers.find(({ redBase }) => redBase?.repairable)?.redBase;
  const repairTask = red && repairToWork(red, repair.journeys, repair);
  if (!repairTask) return;
  const known = runState.tickets.find(({ task }) => task.id === repairTask.task.id);
  const others = runState.tickets.filter((each) => each !== known);
  runState.tickets = [{ ...repairTask, state: "open", mark: known?.mark ?? "", heard: [] }, ...others];
  runState.repair = { ...repair, journeys: [], begun: { red, task: repairTask.task.id } };
  runState.workers = workers.map((worker) => readyIfBaseIsRepaired(runState, worker));
}

/** Marks a worker ready if it is unfit only because of the red commit that the run repairs, or has repaired. */
export function readyIfBaseIsRepaired<Worker extends WorkerStatus>(
  { repair }: RunState,
  worker: Worker,
): Worker {
  const { state, redBase } = worker;
  const same = state === "unfit" && redBase?.repairable && redBase.commit === repair?.begun?.red.commit;
  return same ? { ...worker, state: "ready", why: undefined, redBase: undefined } : worker;
}

/** Whether the run must wait for the workers' check of the base. `--repair` asks for one even with no other task. */
export function awaitsBaseCheck({ repair }: RunState): boolean {
  return repair?.asked === true && !repair.begun;
}
