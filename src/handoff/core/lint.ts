/** What is wrong with a handoff, as far as that can be told with no model. */
import { assertsClaim, itemId } from "../../core/log/claims.ts";
import { openItemsOf, type Standing } from "../../core/log/standing.ts";
import { suggest } from "../../core/nearest.ts";
import type { Keep, Report } from "../../core/report.ts";
import { oneLine } from "../../core/text.ts";
import type { ProseList } from "./items.ts";
import type { Proposal } from "./proposals.ts";

export interface Lint {
  /** An error refuses the handoff. A warning is only shown. */
  level: "error" | "warning";
  rule: string;
  text: string;
  /** The keep or wait that the handoff's prose calls for. */
  proposal?: Proposal;
}

export interface LintContext {
  /** The keeps and waits that are open before this handoff. */
  open: Pick<Standing, "keeps" | "waits">;
  /** Every id that `resolves` may name. */
  ids: readonly string[];
  checkNames: readonly string[];
  /** The report's paths that match no file. */
  missingPaths: readonly string[];
}

const VAGUE =
  /\b(?:(?:mostly|almost|nearly|basically|largely|pretty much|more or less) (?:done|complete|finished|working|works|there|ready)|should (?:work|be (?:fine|ok|okay))|seems? (?:to work|fine|ok|okay)|(?:some|minor|just|only) clean-?up|clean-?up (?:left|remains)|(?:a few|some|various) (?:things|issues|fixes|stuff)|loose ends|tbd)\b/i;
const NO_REASON = /^(?:n\/?a|none|no reason|tbd|todo|[\s\p{P}]*)\.?$/iu;
const REMOVAL =
  /\b(?:remov|delet|drop|clean(?:ing)?[ -]?up|rip(?:ping)? out|strip|get(?:ting)? rid of|retir)/i;
const HELD_BACK = /\b(?:after|once|when|until|unless|only|if|do not|don['’]t|never)\b/i;
const DEPLOYED = /\b(?:deployed|in production|rolled out|is live)\b/i;
const LOCAL_TEST = /\b(?:locally|(?:local|unit) tests?|(?:npm|pnpm|yarn|go|cargo) test|pytest|tests pass)/i;

const quote = (text: string): string => `"${oneLine(text, 80)}"`;
const error = (rule: string, text: string): Lint => ({ level: "error", rule, text });
const warning = (rule: string, text: string): Lint => ({ level: "warning", rule, text });

/** Errors come first. */
export function lintHandoff(report: Report, context: LintContext): Lint[] {
  return [
    ...lintOmissions(report),
    ...lintResolves(report, context),
    ...lintWording(report),
    ...lintGuards(report, context),
    ...lintRemovals(report, context),
  ].toSorted((a, b) => Number(b.level === "error") - Number(a.level === "error"));
}

export function proposalLint(proposal: Proposal): Lint {
  const [verb, nothing] =
    proposal.field === "keep" ? ["stay", "no keep guards it"] : ["happen first", "no wait records it"];
  const text = `${quote(proposal.sentence)} says that something must ${verb}, and ${nothing}. To add one:\n  ${proposal.command}`;
  return { ...warning(proposal.field === "keep" ? "unstated-keep" : "unstated-wait", text), proposal };
}

export function hasErrors(lints: readonly Lint[]): boolean {
  return lints.some(({ level }) => level === "error");
}

function* lintOmissions(report: Report): Generator<Lint> {
  if (!report.state)
    yield error("no-state", "It does not say where things stand. Give the current state as `state`.");
  if (report.outcome !== "done") {
    if (NO_REASON.test(report.why_stopped?.trim() ?? ""))
      yield error(
        "no-reason",
        "It does not say why the work stopped. Give the reason as `why_stopped`, or say that it is finished with `outcome: done`.",
      );
    if (report.next.length === 0)
      yield warning("no-next", "The work is unfinished, and no next step is named.");
  }
  if (report.verified.some(({ fact }) => !fact)) yield error("empty-item", "A verified fact has no text.");
  // An empty row is a list whose items need no reason, or whose reason another rule asks for.
  const reasons: Record<ProseList, [kind: string, what: string, why: string][]> = {
    keep: report.keep.map(({ what, why }) => ["keep", what, why]),
    refuted: report.refuted.map(({ claim, why }) => ["wrong assumption", claim, why]),
    decisions: report.decisions.map(({ what, why }) => ["change to the plan", what, why]),
    tried: report.tried.map(({ what, result }) => ["failed attempt", what, result]),
    verified: [],
    waiting_on: [],
    resolves: [],
    to_check: [],
    next: [],
    links: [],
  };
  for (const [kind, what, why] of Object.values(reasons).flat()) {
    if (!what) yield error("empty-item", `A ${kind} has no text.`);
    else if (!why) yield warning("unexplained", `The ${kind} ${quote(what)} gives no reason.`);
  }
}

function* lintResolves({ resolves }: Report, { ids }: LintContext): Generator<Lint> {
  for (const { id, evidence } of resolves) {
    if (!ids.includes(id))
      yield error(
        "unknown-id",
        `Nothing open has the id ${quote(id)}. ${ids.length > 0 ? suggest(id, ids) : "The log has no open item."}`,
      );
    else if (!evidence) yield error("no-evidence", `Closing ${id} needs evidence. Say how you know.`);
  }
}

function* lintWording(report: Report): Generator<Lint> {
  for (const text of [report.state, report.why_stopped ?? "", ...report.next]) {
    const vague = VAGUE.exec(text)?.[0];
    if (vague) yield warning("vague", `${quote(vague)} is vague. Say exactly what works and what is left.`);
  }
  for (const { fact, evidence } of report.verified) {
    if (DEPLOYED.test(fact) && LOCAL_TEST.test(evidence))
      yield warning(
        "local-evidence",
        `${quote(fact)} is about a deployment, and its evidence is a local test.`,
      );
  }
}

/** Keeps and waits that Lineage could not enforce, for lack of a real check or path. */
function* lintGuards(report: Report, { checkNames, missingPaths }: LintContext): Generator<Lint> {
  for (const { what, check } of report.waiting_on) {
    if (!check)
      yield warning(
        "unchecked-wait",
        `The wait ${quote(what)} has no way to check it. Name one of the \`checks\` in lineage.yaml.`,
      );
  }
  for (const check of new Set([...report.keep, ...report.waiting_on].map((item) => item.check))) {
    if (check && !checkNames.includes(check))
      yield warning(
        "unknown-check",
        `lineage.yaml has no check named ${quote(check)}, so nothing will run for it. ${suggest(check, checkNames)}`,
      );
  }
  for (const { what, paths } of report.keep) {
    if (what && paths.length === 0)
      yield warning("unguarded-keep", `The keep ${quote(what)} names no paths, so the gate cannot guard it.`);
  }
  for (const path of missingPaths) yield warning("unknown-path", `${quote(path)} matches no file.`);
}

/** Next steps that would remove something kept, with no condition attached. */
function* lintRemovals(report: Report, { open }: LintContext): Generator<Lint> {
  const closed = new Set(report.resolves.map(({ id }) => id));
  const keeps = [...open.keeps.filter(({ id }) => !closed.has(id)), ...openItemsOf([{ report }]).keeps];
  for (const step of report.next.filter((each) => REMOVAL.test(each) && !HELD_BACK.test(each))) {
    const kept = keeps.find((keep) => mentions(step, keep));
    if (kept)
      yield warning(
        "removes-kept",
        `The next step ${quote(step)} removes what must be kept (${itemId("keep", kept.what)}: ${oneLine(kept.what, 80)}). Say what must happen first.`,
      );
  }
}

/**
 * Whether a step mentions a keep: by one of its paths, by an identifier in it, or by two of its words in a
 * row.
 */
function mentions(step: string, { what, paths }: Keep): boolean {
  const files = paths
    .flatMap((path) => [path, path.slice(path.lastIndexOf("/") + 1)])
    .filter((name) => /^\w.*[./]/.test(name));
  const words: string[] =
    what.match(/[\p{L}\p{N}_]{3,}/gu)?.filter((word) => !/^(?:the|and|for|that|this)$/i.test(word)) ?? [];
  const names = words.filter((word) => /_|\p{Ll}\p{Lu}/u.test(word));
  const pairs = words.slice(1).map((word, index) => `${words[index]} ${word}`);
  return (
    files.some((file) => step.includes(file)) ||
    [what, ...names, ...pairs].some((part) => assertsClaim(step, part))
  );
}
