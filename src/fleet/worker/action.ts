/** Performs one action on a worker, reports on it while it runs, and pushes the work that it made. */
import type { Fact } from "../../core/events.ts";
import { visitNumbered } from "../../core/journey/state.ts";
import { shortClaim, shortProof } from "../../core/proof/shorten.ts";
import { reportOf } from "../../core/report.ts";
import { bareTurn } from "../../core/turn.ts";
import { perform } from "../../runner/actions/perform.ts";
import { recoverKilledTurn } from "../../runner/actions/spending.ts";
import { outputFile, type Run } from "../../runner/context.ts";
import { RunLimits } from "../../runner/stop.ts";
import type { ActionRequest } from "../core/protocol.ts";
import { packedSize } from "../temporal/codec.ts";
import type { Server } from "../temporal/server.ts";
import type { ClaimedTask, ReplacedCommit } from "./claimed-task.ts";
import { HEARTBEAT_MS, type Heartbeat } from "./heartbeat.ts";

export interface ActionContext {
  run: Run;
  claimed: ClaimedTask;
  heartbeat: Heartbeat;
  server: Server;
  fleet: string;
  worker: string;
}

/** The limit after compression. A journey holds many facts, and must fit in Temporal's payload of 2 MB. */
const MAX_FACT_BYTES = 200_000;

export async function performAction(context: ActionContext, request: ActionRequest): Promise<Fact[]> {
  const { run, claimed, heartbeat, server, worker } = context;
  const { journey, action } = request;
  // When proposals are pushed, no worker writes to the base. The following clone writes the entry: see follow-up.ts.
  if (action.kind === "park" && run.config.remote !== null && run.config.log === "base")
    return [{ type: "parked", entry: null }];

  const earlyFacts: Fact[] = [];
  let watch: NodeJS.Timeout | undefined;
  const report = (given: Fact): void => {
    const fact = given.type === "turn-started" ? { ...given, machine: worker } : given;
    earlyFacts.push(fact);
    // The activity's result has this fact too, so a lost signal only delays it.
    server.signal(heartbeat.workflow, "begun", { errand: request.number, fact }).catch(() => {});
    if (fact.type !== "turn-started") return;
    heartbeat.fallbackFacts = [fact];
    watch = setInterval(() => void reportSpending(context, request, fact), HEARTBEAT_MS);
  };
  const limits = new RunLimits(run.repository.records, {
    budget: request.allowance,
    budgetTokens: request.tokenAllowance,
  });
  // If the query fails, the work lands, and `needs_you` tells of any answer that it missed.
  const isOutdated = (): Promise<boolean> => server.isOutdated(heartbeat.workflow).catch(() => false);
  const fact = await perform(
    { ...run, limits, isOutdated, proposalRemote: claimed.proposalRemote(heartbeat) },
    journey,
    action,
    report,
  ).finally(() => clearInterval(watch));
  if (!fact) return earlyFacts;

  const facts = [...earlyFacts, ...withinSizeLimit(fact)];
  // If the push below fails, still record the turn, which has been paid for, but not its work.
  heartbeat.fallbackFacts = facts.flatMap((each): Fact[] =>
    each.type === "turn-ended" ? [{ ...each, work: undefined }] : each.type === "turn-started" ? [each] : [],
  );
  const approach = "visit" in action ? visitNumbered(journey, action.visit).approach : undefined;
  const replaced = await claimed.pushBranch(heartbeat, approach);
  if (fact.type === "landing-tried" && fact.landing.kind === "proposed")
    await claimed.keepCommit(heartbeat, "proposed", fact.landing.commit);
  return replaced ? withCommit(facts, replaced) : facts;
}

/** Puts what the turn has spent so far into the heartbeats, and signals it to the run for its budget. */
async function reportSpending(
  { run, heartbeat, server, fleet }: ActionContext,
  { journey, allowance }: ActionRequest,
  begun: Fact & { visit: number },
): Promise<void> {
  const { repository, processes, prices } = run;
  const { visit } = begun;
  const part = visitNumbered(journey, visit).turns.length + 1;
  const file = outputFile(repository.records, journey, visit, part, "spent.json");
  const unknown = { session: "", began: "", directory: "", scratch: "", processes, prices };
  const turn = await recoverKilledTurn(file, undefined, unknown);
  const before = heartbeat.fallbackFacts.find((fact) => fact.type === "turn-ended")?.turn;
  if (before && before.end.kind !== "interrupted") return;
  const { usage } = turn;
  heartbeat.fallbackFacts = [begun, { type: "turn-ended", visit, turn }];
  if (allowance === null || usage.usd === null || usage.usd === before?.usage.usd) return;
  await server.signal(fleet, "spending", { hand: heartbeat.workflow, visit, usd: usage.usd }).catch(() => {});
}

/** Replaces every mention of one commit in the facts with the commit that was pushed in its place. */
function withCommit(facts: Fact[], { from, to }: ReplacedCommit): Fact[] {
  return JSON.parse(JSON.stringify(facts).replaceAll(from, to)) as Fact[];
}

/** A gate's fact with only as much of its proof and claims as an entry keeps. */
function withShortProof(fact: Fact): Fact {
  if (fact.type !== "gated") return fact;
  const { proof, claims } = fact.gate;
  return {
    ...fact,
    gate: { ...fact.gate, proof: proof && shortProof(proof), claims: claims?.map(shortClaim) },
  };
}

/** Replaces a fact that is too large to send, even shortened, with one that parks the task. A turn's cost is kept. */
export function withinSizeLimit(fact: Fact): Fact[] {
  const fitting = [fact, withShortProof(fact)].find((each) => packedSize(each) <= MAX_FACT_BYTES);
  if (fitting) return [fitting];
  const reason = `What the step reported is too large for a fleet (over ${MAX_FACT_BYTES / 1000} KB, packed)`;
  if (fact.type !== "turn-ended")
    return [{ type: "broke", visit: "visit" in fact ? fact.visit : undefined, reason }];
  const { usage, requests, seconds } = fact.turn;
  // Any other ending would have the turn paid for again.
  const report = reportOf({ outcome: "blocked", state: reason, why_stopped: reason });
  const turn = { ...bareTurn({ kind: "reported", report }), usage, requests, seconds };
  return [{ type: "turn-ended", visit: fact.visit, turn }];
}
