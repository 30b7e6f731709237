/** Warns of a handoff's items that are like standing ones, and so may have been meant to close them. */
import { assertsClaim, isSameText } from "../../core/log/claims.ts";
import type { Standing } from "../../core/log/standing.ts";
import type { Report } from "../../core/report.ts";
import { oneLine, quoted } from "../../core/text.ts";
import type { Lint } from "./lint.ts";

const MAX_EACH = 3;

/** `standing` is the log with this report in it, so what the report has closed is not among its items. */
export function lintLookalikes(report: Report, standing: Standing): Lint[] {
  const warnings = (
    given: readonly string[],
    items: readonly { id: string; text: string }[],
    remedy: (id: string) => string,
  ): Lint[] =>
    given.flatMap((said) =>
      items
        .filter(
          ({ text }) => !isSameText(text, said) && (assertsClaim(text, said) || assertsClaim(said, text)),
        )
        .slice(-MAX_EACH)
        .map(({ id, text }) => ({
          level: "warning",
          rule: "lookalike",
          text: `"${oneLine(said, 80)}" is like ${id}, "${oneLine(text, 120)}", which still stands. ${remedy(id)}`,
        })),
    );
  const close = (id: string): string => `lineage handoff --resolves ${quoted(`${id}: how you know`)}`;
  return [
    ...warnings(
      report.refuted.map(({ claim }) => claim),
      standing.facts.map(({ id, fact }) => ({ id, text: fact })),
      (id) => `If that is wrong too: lineage handoff --refuted ${quoted(`${id}. Why: reason`)}`,
    ),
    ...warnings(
      report.verified.map(({ fact }) => fact),
      standing.refuted.map(({ id, claim }) => ({ id, text: claim })),
      (id) => `That is a refutation. To overturn it: ${close(id)}`,
    ),
    ...warnings(
      report.decisions.flatMap(({ reverses }) => reverses ?? []),
      standing.decisions.flatMap(({ id, what }) =>
        report.decisions.some((own) => own.what === what) ? [] : { id, text: what },
      ),
      (id) => `To end that decision: ${close(id)}`,
    ),
    ...report.verified.flatMap(({ fact }): Lint[] => {
      const refutation = standing.refuted.find(({ claim }) => isSameText(claim, fact));
      const text = `"${oneLine(fact, 80)}" stays refuted (${refutation?.id}), since only new evidence overturns that.`;
      return refutation ? [{ level: "warning", rule: "still-refuted", text }] : [];
    }),
  ];
}

/** The report with each refuted fact's id replaced by its words, which a reader of the entry needs. */
export function withClaimsSpeltOut(report: Report, { facts }: Pick<Standing, "facts">): Report {
  const wordsOf = (claim: string): string => facts.find(({ id }) => id === claim)?.fact ?? claim;
  return { ...report, refuted: report.refuted.map(({ claim, why }) => ({ claim: wordsOf(claim), why })) };
}

/** After `withClaimsSpeltOut`, a claim that is still an id names no standing fact. */
export function lintUnknownFacts({ refuted }: Report): Lint[] {
  return refuted
    .filter(({ claim }) => /^[a-z]-[0-9a-f]{6}$/.test(claim))
    .map(({ claim }) => ({
      level: "error",
      rule: "unknown-id",
      text: `No standing fact has the id ${claim}. Refute a fact by the id that \`lineage pickup\` shows, or give the claim's words.`,
    }));
}
