/** Tells a task's ticket and its pull request what has become of it. Each function is safe to repeat. */
import type { TaskNews } from "../../backlog/source.ts";
import { questionOf } from "../../core/journey/evolve-decision.ts";
import type { Journey } from "../../core/journey/state.ts";
import type { KnownJourney } from "../../core/journey/summary.ts";
import { openRoundOf } from "../../core/proposal/rounds.ts";
import { oneLine, quoted } from "../../core/text.ts";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import { InputError } from "../../system/input-error.ts";
import { mask } from "../../system/secrets/mask.ts";
import type { Run } from "../context.ts";
import { commentOnPull } from "./feedback.ts";

/** When a host or a tracker fails, the task waits with its action due, and is tried again later. */
export async function holdOnHostError<Result>(
  what: string,
  attempt: Promise<Result>,
  { pausesRun = false } = {},
): Promise<Result> {
  try {
    return await attempt;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new NeedsHumanError(`${what}. ${oneLine(error.message)}`, { pausesRun, code: "host" });
  }
}

async function tellTicket(run: Run, { task }: KnownJourney, news: TaskNews): Promise<void> {
  const { backlog, config, scratch } = run;
  // Lineage comments on a host's issue only with `feedback`, and the host itself links a pull request to it.
  const isQuiet = config.issues && (!config.feedback || news.event === "proposed");
  if (task.source === "backlog" && !scratch && !isQuiet) await backlog?.tell?.(task, mask(news));
}

export function tellProposed(
  run: Run,
  journey: Journey,
  { number, url }: { number: number; url: string },
): Promise<void> {
  const text = `Lineage has opened a pull request: ${url}`;
  return tellTicket(run, journey, { key: `${journey.id}.pull-${number}`, event: "proposed", text, url });
}

/** Throws a NeedsHumanError when the backlog's source fails. */
export async function closeTask(run: Run, journey: KnownJourney, commit: string): Promise<void> {
  const close = async (): Promise<void> => {
    const url =
      ("visits" in journey && journey.visits.findLast(({ offer }) => offer)?.offer?.url) || undefined;
    const text = `Lineage has landed this on ${run.config.base ?? run.base}, as ${commit}.`;
    await tellTicket(run, journey, { key: `${journey.id}.landed`, event: "landed", text, url, commit });
    if (journey.task.source === "backlog") await run.backlog?.close?.(journey.task, commit);
  };
  await holdOnHostError("It has landed, and has yet to be closed", close());
}

/** Throws a NeedsHumanError when the host or the tracker fails. */
export async function tellParked(run: Run, journey: Journey): Promise<void> {
  // A person has answered already.
  if (journey.reopens) return;
  const [id, question] = [quoted(journey.task.id), questionOf({ ...journey, phase: "parked" })];
  const text = question
    ? `Lineage's agent has a question:\n\n${question}\n\nTo answer, run \`lineage answer ${id} "…"\` where Lineage runs.`
    : `Lineage has stopped work on this, and needs a person. ${journey.parking?.reason}\n\nTo go on, run \`lineage retry ${id}\` where Lineage runs.`;
  const key = `${journey.id}.parked-${journey.visits.length}`;
  const url = openRoundOf(journey)?.url;
  const tell = async (): Promise<void> => {
    await tellTicket(run, journey, { key, event: question ? "question" : "parked", text, url });
    if (url) await commentOnPull(run, journey, url, { key, text });
  };
  await holdOnHostError("It needs a person, and that could not be posted", tell());
}
