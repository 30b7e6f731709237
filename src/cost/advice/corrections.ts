/** Reads the user's `--refuted` and `--reversed`, and saves them to the work log. */
import { standingOf } from "../../core/log/standing.ts";
import { recordAmendment } from "../../handoff/amend.ts";
import { listFrom } from "../../handoff/core/items.ts";
import type { CorrectionItems } from "../core/advice/corrections-prompt.ts";
import { ownWorkOf } from "../core/advice/own-work.ts";
import { type Corrections, correctionsOf } from "../core/advice/question.ts";
import type { Advice } from "./advise.ts";
import type { AdviceContext } from "./context.ts";

const NO_REASON = "the user says so";

export interface GivenCorrections {
  /** For the advice. It also has those that were given with no text. */
  corrections: Corrections;
  /** For the work log, and for a resumed session. */
  items: CorrectionItems;
}

/** Each is read as `handoff` reads it: "claim. Why: reason", where the claim may be an item's id. */
export async function readCorrections(
  { checkout }: AdviceContext,
  { refuted = [], reversed = [] }: Partial<Corrections>,
): Promise<GivenCorrections> {
  const { facts, decisions } = standingOf(
    checkout && refuted.length + reversed.length > 0 ? await checkout.log.readCurrent() : [],
  );
  const claims = (listFrom("refuted", refuted).refuted ?? []).map(({ claim, why }) => ({
    claim: facts.find(({ id }) => id === claim)?.fact ?? claim,
    why: why || NO_REASON,
  }));
  const reversals = (listFrom("decisions", reversed).decisions ?? []).map(({ what, why }) => {
    const reverses = decisions.find(({ id }) => id === what)?.what ?? what;
    return { what: `No longer decided: ${reverses}`, why: why || NO_REASON, reverses };
  });
  const unnamed = (texts: readonly string[]): string[] => texts.filter((text) => !text.trim());
  return {
    corrections: correctionsOf({
      refuted: [...claims.map(({ claim }) => claim), ...unnamed(refuted)],
      reversed: [...reversals.map(({ reverses }) => reverses), ...unnamed(reversed)],
    }),
    items: {
      refuted: claims.filter(({ claim }) => claim),
      decisions: reversals.filter(({ reverses }) => reverses),
    },
  };
}

/**
 * Adds the items to the session's own thread, or else to the whole project, and tells the user. Returns the new
 * entry's path, or null if none was written.
 */
export async function saveCorrections(
  context: AdviceContext,
  { transcript: { session }, sources }: Advice,
  items: CorrectionItems,
  { dryRun }: { dryRun?: boolean } = {},
): Promise<string | null> {
  const { notice } = context;
  if (items.refuted.length + items.decisions.length === 0) return null;
  if (!context.checkout || dryRun) {
    notice(
      context.checkout
        ? "A dry run saves nothing to the work log."
        : "This is no git repository, so there is no work log to save your correction to. Give it again each time.",
    );
    return null;
  }
  const checkout = { ...context.checkout, session };
  const path = await recordAmendment(checkout, items, ownWorkOf(sources).latest);
  const toDo = checkout.config.log === "branch" ? "" : " Commit it with your work.";
  notice(path ? `Your correction is saved in ${path}.${toDo}` : "The work log already has your correction.");
  return path;
}
