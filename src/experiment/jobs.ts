/** Runs an experiment's parts and their judges, up to `jobs` at once, until it is finished or must pause. */
import type { Journey } from "../core/journey/state.ts";
import { failingStreakReason, STREAK_LENGTH } from "../core/schedule/streak.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { type BusyPart, type DuePart, nextPart } from "./core/next.ts";
import type { ExperimentPart, ExperimentPlan, Trial } from "./core/plan.ts";
import { judgeTrial } from "./judge.ts";
import { beginPart, runPart } from "./run-part.ts";
import { type ActivePart, saveExperiment } from "./store.ts";
import type { ExperimentContext } from "./workplace.ts";

export interface JobsOptions {
  /** How many tasks to work at once. The default is 1. */
  jobs?: number;
  onDue?: (due: DuePart, plan: ExperimentPlan) => void;
  /** Called when a part has its result, which for a trial includes the judge's. */
  onPart?: (part: ExperimentPart, plan: ExperimentPlan) => void;
}

/** After an error it starts nothing more, waits for what is running, and throws the first. */
export async function runJobs(
  context: ExperimentContext,
  { jobs = 1, onDue, onPart }: JobsOptions,
): Promise<void> {
  const { run, experiment } = context;
  const { plan, parts } = experiment;
  const stopped = [...experiment.underWay];
  const running = new Map<BusyPart, Promise<void>>();
  const errors: unknown[] = [];
  const streak = new Streak();

  const record = (part: ExperimentPart): void => {
    const index = parts.findIndex(({ number }) => number === part.number);
    parts[index < 0 ? parts.length : index] = part;
    experiment.underWay = experiment.underWay.filter(({ due }) => due.number !== part.number);
    saveExperiment(run.repository.records, experiment);
    if (part.kind === "lead-in" || part.passed !== null) onPart?.(part, plan);
  };
  const work = async (active: ActivePart, paused: boolean): Promise<void> => {
    onDue?.(active.due, plan);
    const { part, journey } = await runPart(context, active);
    record(paused && part.kind === "trial" ? { ...part, paused } : part);
    const failed = parts.filter(
      (each) => each.kind === "trial" && each.task === part.task && each.round === part.round && !each.commit,
    );
    streak.note(part, journey, part.kind === "lead-in" || failed.length === plan.arms.length);
  };
  const judge = async (trial: Trial): Promise<void> => {
    run.onProgress({ type: "stage", text: "Running the judge" });
    record(await judgeTrial(context, trial));
  };
  const start = (busy: BusyPart, task: Promise<void>): void =>
    void running.set(
      busy,
      task.catch((error: unknown) => void errors.push(error)).finally(() => running.delete(busy)),
    );
  const fill = (): void => {
    while (running.size < jobs && errors.length === 0) {
      const resumed = stopped.shift();
      const due = resumed?.due ?? nextPart(plan, parts, new Date().toISOString(), [...running.keys()]);
      if (!due) return;
      run.signal.throwIfAborted();
      const halt = due.kind === "judge" ? undefined : (run.limits.reason ?? streak.reason);
      if (halt) throw new NeedsHumanError(halt);
      if (due.kind === "judge") start(due.trial, judge(due.trial));
      else start(due, work(resumed ?? beginPart(context, due), resumed !== undefined));
    }
  };

  for (;;) {
    try {
      fill();
    } catch (error) {
      errors.push(error);
    }
    if (running.size === 0) break;
    await Promise.race(running.values());
  }
  if (errors.length > 0) throw errors[0];
}

const STREAK_FIX =
  "Fix the cause, and run again. Those failures stay in this experiment; --new starts one without them.";

/** Notices when tasks keep failing in one way in every arm, which is more likely an outage than a result. */
class Streak {
  /** The last failure of each task that no arm has landed, since the last landing. */
  readonly #failed = new Map<string, Journey>();
  /** Why each of the last past tasks could not be worked on. */
  #unfit: string[] = [];

  /** `isLost` says that the part's task is over, and landed in no arm. */
  note({ task, reason }: ExperimentPart, journey: Journey | undefined, isLost: boolean): void {
    this.#unfit = journey ? [] : [...this.#unfit, reason ?? ""];
    if (journey?.phase === "landed") this.#failed.clear();
    if (journey?.phase === "parked" && isLost) this.#failed.set(task, journey);
  }

  get reason(): string | undefined {
    return this.#unfit.length >= STREAK_LENGTH
      ? `${this.#unfit.length} tasks in a row could not begin. ${this.#unfit.at(-1)} ${STREAK_FIX}`
      : failingStreakReason([...this.#failed.values()], STREAK_FIX);
  }
}
