/** Performs one action on a worker, tells of it as it goes, and pushes what it has made. */
import type { Fact } from "../../core/events.ts";
import { visitNumbered } from "../../core/journey/state.ts";
import { reportOf } from "../../core/report.ts";
import { bareTurn } from "../../core/turn.ts";
import { perform } from "../../runner/actions/perform.ts";
import { killedTurn } from "../../runner/actions/spending.ts";
import { Brakes } from "../../runner/brakes.ts";
import { outputFile, type Run } from "../../runner/context.ts";
import type { Errand } from "../core/protocol.ts";
import { packedSize } from "../temporal/codec.ts";
import type { Server } from "../temporal/server.ts";
import type { Hold, Renamed } from "./hold.ts";
import { BEAT_MS, type Pulse } from "./pulse.ts";

/** Where an errand is done, and who hears of it. */
export interface Place {
  run: Run;
  hold: Hold;
  pulse: Pulse;
  server: Server;
  fleet: string;
  worker: string;
}

/** Packed. A journey is many facts, and must fit in one of Temporal's payloads of 2 MB. */
const MAX_FACT_BYTES = 200_000;

export async function runErrand(place: Place, errand: Errand): Promise<Fact[]> {
  const { run, hold, pulse, server, worker } = place;
  const { journey, action } = errand;
  // Where the base takes only what a person merges, the entry belongs in that person's checkout.
  if (action.kind === "park" && run.config.remote !== null) return [{ type: "parked", entry: null }];

  const told: Fact[] = [];
  let watch: NodeJS.Timeout | undefined;
  const tell = (given: Fact): void => {
    const fact = given.type === "turn-started" ? { ...given, machine: worker } : given;
    told.push(fact);
    // The outcome says it too, so this only makes it known sooner.
    server.signal(pulse.workflow, "begun", { errand: errand.number, fact }).catch(() => {});
    if (fact.type !== "turn-started") return;
    pulse.legacy = [fact];
    watch = setInterval(() => void watchTurn(place, errand, fact), BEAT_MS);
  };
  const brakes = new Brakes(run.repository.records, {
    budget: errand.allowance,
    budgetTokens: errand.tokenAllowance,
  });
  const fact = await perform({ ...run, brakes, outlet: hold.outlet(pulse) }, journey, action, tell).finally(
    () => clearInterval(watch),
  );
  if (!fact) return told;

  const facts = [...told, ...bounded(fact)];
  // A turn has been paid for, even if its work never reaches the remote.
  pulse.legacy = facts.flatMap((each): Fact[] =>
    each.type === "turn-ended" ? [{ ...each, work: undefined }] : each.type === "turn-started" ? [each] : [],
  );
  const approach = "visit" in action ? visitNumbered(journey, action.visit).approach : undefined;
  const renamed = await hold.pushBranch(pulse, approach);
  if (fact.type === "landing-tried" && fact.landing.kind === "proposed")
    await hold.keepProposal(pulse, fact.landing.commit);
  return renamed ? withCommit(facts, renamed) : facts;
}

/** Keeps the heartbeats, and the run's budget, told of what the turn has spent. */
async function watchTurn(
  { run, pulse, server, fleet }: Place,
  { journey, allowance }: Errand,
  begun: Fact & { visit: number },
): Promise<void> {
  const { repository, secrets, ledger, prices } = run;
  const { visit } = begun;
  const part = visitNumbered(journey, visit).turns.length + 1;
  const file = outputFile(repository.records, journey, visit, part, "spent.json");
  const unknown = { session: "", began: "", directory: "", scratch: "", ledger, prices };
  const { usage, requests, seconds, ...rest } = await killedTurn(file, undefined, unknown);
  const before = pulse.legacy.find((fact) => fact.type === "turn-ended")?.turn;
  if (before && before.end.kind !== "interrupted") return;
  const turn = { ...(await secrets.mask(rest)), usage, requests, seconds };
  pulse.legacy = [begun, { type: "turn-ended", visit, turn }];
  if (allowance === null || usage.usd === null || usage.usd === before?.usage.usd) return;
  await server.signal(fleet, "spending", { hand: pulse.workflow, visit, usd: usage.usd }).catch(() => {});
}

function withCommit(facts: Fact[], { from, to }: Renamed): Fact[] {
  return JSON.parse(JSON.stringify(facts).replaceAll(from, to)) as Fact[];
}

/** A fact that is too large to send parks its task. A turn's cost is kept. */
export function bounded(fact: Fact): Fact[] {
  if (packedSize(fact) <= MAX_FACT_BYTES) return [fact];
  const reason = `What the step reported is too large for a fleet (over ${MAX_FACT_BYTES / 1000} KB, packed)`;
  if (fact.type !== "turn-ended")
    return [{ type: "broke", visit: "visit" in fact ? fact.visit : undefined, reason }];
  const { usage, requests, seconds } = fact.turn;
  // Any other ending would have the turn paid for again.
  const report = reportOf({ outcome: "blocked", state: reason, why_stopped: reason });
  const turn = { ...bareTurn({ kind: "reported", report }), usage, requests, seconds };
  return [{ type: "turn-ended", visit: fact.visit, turn }];
}
