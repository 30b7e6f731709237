/** A turn within the run's budget. One that reaches the cap is stopped politely, and the next run carries it on. */
import type { TurnAction } from "../../core/actions.ts";
import type { Fact } from "../../core/events.ts";
import { type Journey, visitNumbered } from "../../core/journey/state.ts";
import { describeUncounted, STOP_ASKED } from "../../core/schedule/purse.ts";
import { Obstacle } from "../../repo/obstacle.ts";
import type { Progress, Run } from "../context.ts";
import { takeTurn } from "./turn.ts";

export async function paidTurn(
  run: Run,
  journey: Journey,
  action: TurnAction,
  record: (fact: Fact) => void,
): Promise<Fact> {
  const { brakes } = run;
  const { purse } = brakes;
  const visit = visitNumbered(journey, action.visit);
  // A turn that a killed run began is only recorded, and was that run's to pay for.
  if (!purse.capped || visit.turnBegun) return takeTurn(run, journey, action, record);

  const key = `${journey.id} ${visit.number}`;
  const pricesItself = run.agents.get(visit.assignee?.agent ?? "")?.pricedBy === "itself";
  const onProgress = (progress: Progress): void => {
    run.onProgress(progress);
    if (progress.type !== "spending") return;
    purse.note(key, progress.usage);
    if (purse.cannotCount(progress, pricesItself))
      purse.uncounted ??= describeUncounted({ ...visit.assignee });
    brakes.checkPurse();
    if (!purse.uncounted && purse.overlooks(progress.usage)) {
      run.notice(
        `The run's budget cannot follow agent "${visit.assignee?.agent}" during a turn, so each job may spend what is left. Set its model's price under \`prices\`.`,
      );
    }
  };
  const signal = AbortSignal.any([run.signal, brakes.spent]);
  // The purse follows a turn only where it knows the price. Otherwise the agent is given the cap to keep.
  const allowance = purse.cap === null || run.prices.of(visit.assignee?.model) ? undefined : purse.allowance;
  const fact = await takeTurn({ ...run, signal, onProgress }, journey, action, record, allowance).catch(
    (error: unknown) => {
      throw error === brakes.spent.reason
        ? new Obstacle(purse.reason ?? STOP_ASKED, { pausesRun: true })
        : error;
    },
  );
  if (fact.type !== "turn-ended") return fact;
  const { end, usage, model = visit.assignee?.model } = fact.turn;
  const usedUp = end.kind === "interrupted" && !signal.aborted ? allowance : undefined;
  purse.settle(key, { ...usage, usd: Math.max(usage.usd ?? 0, usedUp ?? 0) });
  const uncounted = purse.cannotCount(fact.turn, pricesItself)
    ? describeUncounted({ ...visit.assignee, model })
    : undefined;
  purse.uncounted = uncounted ?? purse.uncounted;
  brakes.checkPurse();
  if (uncounted) return { ...fact, turn: { ...fact.turn, uncounted } };
  const missed = purse.missed(visit.assignee?.agent, fact.turn);
  if (missed) run.notice(missed);
  return fact;
}
