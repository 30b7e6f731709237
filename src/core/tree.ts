/** Who inherited what, why, and at what cost. */
import { scoreOf } from "./journey/race.ts";
import { type Journey, usageOf, type Visit } from "./journey/state.ts";
import { outcomeOf } from "./log/from-journey.ts";
import type { Memory } from "./memory/memory.ts";
import type { Outcome } from "./report.ts";
import { isReview } from "./steps/kinds.ts";
import type { Usage } from "./usage.ts";

/** One visit, as `lineage tree --json` gives it. */
export interface TreeVisit {
  task: string;
  visit: number;
  step: string;
  approach: string | null;
  agent: string | null;
  model: string | null;
  session: string | null;
  /** The session that a fork copied, or that a brief replaced. */
  parent: string | null;
  /** Null while the visit is open. */
  outcome: Outcome | null;
  reason: string | null;
  memory: Pick<Memory, "asked" | "used" | "reasons"> | null;
  sealed: "tools" | "prompt" | null;
  turns: number;
  usage: Usage;
  /** Shares of the inherited context, for a resume or a fork. */
  cache: { predicted: number; observed: number | null } | null;
  race: { score: number | null; won: boolean } | null;
}

export function treeOf(journey: Journey): TreeVisit[] {
  return journey.visits.map((visit) => {
    const { memory, turns, verdict } = visit;
    const before = journey.visits.findLast(
      (each) => each.round < visit.round && each.session && !isReview(each.kind),
    );
    const replaced =
      memory?.source ?? turns.find((turn) => turn.session !== visit.session)?.session ?? before?.session;
    return {
      task: journey.task.id,
      visit: visit.number,
      step: visit.step,
      approach: visit.approach ?? null,
      agent: visit.session ? (visit.assignee?.agent ?? null) : null,
      model: turns.at(-1)?.model ?? null,
      session: visit.session,
      parent: memory?.used === "fork" || memory?.used === "brief" ? (replaced ?? null) : null,
      outcome: outcomeOf(visit),
      reason: verdict && verdict.kind !== "passed" ? verdict.reason : null,
      memory: memory && {
        asked: memory.asked,
        used: memory.used,
        reasons: reasonsOf(journey, visit, memory),
      },
      sealed: turns.at(-1)?.sealed ?? null,
      turns: turns.length,
      usage: usageOf(visit),
      cache:
        memory?.predictedHit === undefined
          ? null
          : { predicted: memory.predictedHit, observed: turns[0]?.cacheHit ?? null },
      race:
        visit.approach === undefined
          ? null
          : { score: scoreOf(visit), won: journey.winners.includes(visit.number) },
    };
  });
}

/** A pause or a fallback can replace a visit's memory, and with it the reason for which the model changed. */
function reasonsOf({ visits }: Journey, visit: Visit, { reasons }: Memory): Memory["reasons"] {
  const { escalated } = visit.route;
  const isFirst = visits.find(({ step, route }) => step === visit.step && route.escalated) === visit;
  return escalated && isFirst && !reasons.some(({ code }) => code === "escalated")
    ? [{ code: "escalated", text: escalated }, ...reasons]
    : reasons;
}

export interface TreeNode {
  visit: TreeVisit;
  children: TreeNode[];
}

/** Hangs each visit under the earlier one whose session it resumed, forked or replaced. */
export function treeNodesOf(visits: readonly TreeVisit[]): TreeNode[] {
  const roots: TreeNode[] = [];
  const newest = new Map<string | null, TreeNode>();
  for (const visit of visits) {
    const branch = { visit, children: [] };
    const source = visit.memory?.used === "resume" ? visit.session : visit.parent;
    (source ? (newest.get(source)?.children ?? roots) : roots).push(branch);
    newest.set(visit.session, branch);
  }
  return roots;
}
