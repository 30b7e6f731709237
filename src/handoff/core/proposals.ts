/**
 * Finds the sentences of a handoff which say that something must stay or wait, and words each as a keep or a wait.
 * It knows only English, and would rather miss one than propose many.
 */
import { isSameText } from "../../core/log/claims.ts";
import { splitScripts } from "../../core/log/scripts.ts";
import type { Keep, Report } from "../../core/report.ts";
import { oneLine, quoted } from "../../core/text.ts";
import type { Draft } from "./draft.ts";

type Wait = Report["waiting_on"][number];

/** `item` is what the report's `field` would hold, and `command` adds it. */
export type Proposal = ({ field: "keep"; item: Keep } | { field: "waiting_on"; item: Wait }) & {
  sentence: string;
  command: string;
};

export interface ProposalContext {
  /** The keeps and waits that need no proposal, besides the draft's own. */
  known: { keeps: readonly Keep[]; waits: readonly Wait[] };
  checkNames: readonly string[];
  /** The checkout's files. */
  files: readonly string[];
}

const NOT = "(?:do not|don['’]t|never|(?:must|should|can) ?not|(?:mustn|shouldn|can)['’]t)";
const REMOVE = "(?:remove|delete|drop|revert|rip out|clean up)";
const REMOVED = "(?:removed|deleted|dropped|reverted)";
const CONDITION = "(?:until|till|before|unless|while|as long as)";
/** The start of a clause, where a verb is an order. */
const ORDER = "(?:^|[,:;–—-] |\\b(?:so|but|and|please|we|you|must|should|(?:need|have) to) )";
const TAIL = `(?:(?: yet| for now)?(?<tail>,? (?:${CONDITION}|because|since) .+|(?::| [–—-]) .+)| yet| for now)?$`;
const STAY = "(?:must|has to|have to|needs? to|should) (?:stay|remain|be kept)";
const pattern = (source: string): RegExp => new RegExp(source, "i");

/** Each gives `what` must stay, and in `tail` for how long or why. */
const KEEPS = [
  `${ORDER}${NOT} (?:${REMOVE}|touch)(?: or \\w+)? (?<what>.+?)${TAIL}`,
  `^(?<what>.+?) (?:${STAY}(?: in place| where it is| as it is| there)?|${NOT} be ${REMOVED})${TAIL}`,
  `${ORDER}(?:keep|leave) (?!\\w+ing\\b)(?<what>.+?)(?: in place| alone| as it is|(?= for now| until ))${TAIL}`,
  `^(?:only )?(?:once|after|when) (?<after>[^,]+), (?:we can )?${REMOVE} (?<what>.+?)(?: and .*|, .*)?$`,
  `${ORDER}(?:only )?${REMOVE} (?<what>.+?) (?:once|only after|only when) (?<after>.+)`,
  `${ORDER}(?:keep|leave) (?<what>it|them)${TAIL}`,
  // These count only if `place` is a path, unlike "must stay in sync" or "Keep a.js small".
  `^(?<what>.+?) ${STAY}(?<where> (?:in|at|under) (?<place>\\S+?))${TAIL}`,
  `${ORDER}(?:keep|retain|preserve) (?!\\w+ing\\b)(?<what>(?:.+? )??(?<place>\\S+?))${TAIL}`,
].map(pattern);

/** An opening clause which says that a keep or a wait is not needed. */
const LIFTED = pattern(
  `^(?:(?!\\b${CONDITION}\\b)[^,])*?(?:\\b(?:no longer|no need|no reason|not|never|nothing|used)|n['’]t)(?: (?:needs?|have|has|must|want|going|necessary|to|be))* (?:wait|keep|kept|stay|remain|blocked)[^,]*(?:, (?:but |and |so )?)?`,
);

/** Each gives `what` must happen first. */
const WAITS = [
  `(?:^|[:;–—-] |\\b(?:is|are|am|still|now|must|to) |['’](?:m|re) )(?:wait(?:ing)? (?:for|on|until)|blocked (?:on|until)) (?<what>.+?)(?:,? (?:before|then|so) .*|, .*)?$`,
  `^(?:(?:we are|still) )?blocked by (?<what>.+?)(?:, .*)?$`,
  `\\b(?:${NOT}|hold off|on hold)\\b.*? until (?<what>.+?)(?:, .*)?$`,
].map(pattern);

const PRONOUN = /^(?:it|this|that|them|these|those|they)$/i;
const FILLER = /^(?:the|an?|and|for|that|this|in|of|to|is|are|be|been|has|have|on)$/;
/** A longer sentence is no rule that a person would want as an item. */
const MAX_SENTENCE = 400;
/** Nobody answers more questions than this. */
const MAX_PROPOSALS = 20;

export function proposalsOf(draft: Draft, context: ProposalContext): Proposal[] {
  const { state = "", why_stopped = "", next = [], decisions = [] } = draft;
  const texts = [state, why_stopped, ...next, ...decisions.flatMap(({ what, why }) => [what, why])];
  const keeps = [...context.known.keeps, ...(draft.keep ?? [])];
  const waits = [...context.known.waits, ...(draft.waiting_on ?? [])];
  const proposals: Proposal[] = [];
  for (const sentences of texts.map(sentencesIn)) {
    for (const [index, sentence] of sentences.entries()) {
      if (sentence.length > MAX_SENTENCE || sentence.endsWith("?")) continue;
      if (proposals.length === MAX_PROPOSALS) return proposals;
      const said = sentence.replace(LIFTED, "");
      const keep = keepIn(said, sentences[index - 1], context);
      const wait = keep ? undefined : waitIn(said, context);
      if (keep && !keeps.some((each) => isAbout(each, keep))) {
        keeps.push(keep);
        proposals.push({ field: "keep", item: keep, sentence, command: commandFor("--keep", keep) });
      } else if (wait && !waits.some((each) => isAbout(each, wait))) {
        waits.push(wait);
        proposals.push({
          field: "waiting_on",
          item: wait,
          sentence,
          command: commandFor("--waiting-on", wait),
        });
      }
    }
  }
  return proposals;
}

/** The sentences outside code fences, without bullets, emphasis or a final stop. A wrapped line is joined. */
export function sentencesIn(text: string): string[] {
  return splitScripts(text)
    .filter(({ isScript }) => !isScript)
    .flatMap((piece) => piece.text.replace(/\*\*(?![/*])/g, "").split(/(?<=[.!?;])\s+|\n(?![ \t]*[a-z`(])/))
    .map((sentence) =>
      oneLine(sentence)
        .replace(/^(?:\d+[.)]|\[ \]|[^\p{L}\p{N}`"'./_])+/u, "")
        .replace(/[.!;]$/, ""),
    )
    .filter(Boolean);
}

function keepIn(sentence: string, before: string | undefined, context: ProposalContext): Keep | undefined {
  const hasPath = (text: string): boolean => pathsIn(text, context.files).length > 0;
  const match = KEEPS.map((each) => each.exec(sentence)).find(
    (each) => each && (!each.groups?.place || hasPath(each.groups.place)),
  );
  if (!match?.groups) return undefined;
  const { what: named = "", where = "", tail = "", after } = match.groups;
  // "The fallback looks dead. Don't remove it" is about what came before.
  const lead = sentence.slice(0, match.index).replace(/[\s,]+$/, "");
  // In "The worker needs it, so keep it", the lead is the reason, and names nothing.
  const isReason = before && /\b(?:it|them)$/.test(lead) && !hasPath(lead);
  const what = PRONOUN.test(named) ? (isReason ? before : lead || before) : named + where;
  if (!what || what.length > MAX_SENTENCE) return undefined;
  const reason = after ? `until ${after}` : tail.replace(/^[\s,:–—-]+(?:(?:because|since) )?/, "");
  const why = pattern(`^${CONDITION} `).test(reason)
    ? `it must stay ${reason.replace(/^(?:before|unless) /i, "until ")}`
    : reason;
  return {
    what: capitalised(what),
    why: why || (isReason ? lead : "") || `the handoff says "${sentence}"`,
    // A file in the condition, such as a script that must run first, is not what is kept.
    paths: pathsIn(`${lead} ${what}`, context.files),
    check: checkIn(reason, context),
  };
}

function waitIn(sentence: string, context: ProposalContext): Wait | undefined {
  const what = WAITS.map((each) => each.exec(sentence)).find(Boolean)?.groups?.what;
  if (!what || PRONOUN.test(what) || /^(?:nothing|none|nobody|no one)\b/i.test(what)) return undefined;
  return { what: capitalised(what), check: checkIn(sentence.slice(sentence.indexOf(what)), context) };
}

/** Only a plain word gets a capital, since a path or a name would change. */
function capitalised(text: string): string {
  return text.replace(/^[a-z](?=[a-z]*(?: |$))/, (letter) => letter.toUpperCase());
}

function tokensIn(text: string): string[] {
  return text.split(/[\s`"',;]+/).map((token) => token.replace(/^\(|^\.\/|(?::\d+)?[.:)]*$/g, ""));
}

/** The files and folders that the text names, by their path or by a name that only one file has. */
function pathsIn(text: string, files: readonly string[]): string[] {
  const paths = tokensIn(text)
    .filter((token) => /[./]\w|\w\/|file$/.test(token) && token !== "file")
    .flatMap((token) => {
      const path = token.replace(/\/$/, "");
      if (files.some((file) => file === path || file.startsWith(`${path}/`))) return [path];
      const named = files.filter((file) => file.endsWith(`/${path}`));
      return named.length === 1 ? named : [];
    });
  return [...new Set(paths)];
}

function checkIn(text: string, { checkNames }: ProposalContext): string | undefined {
  const tokens = tokensIn(text);
  return checkNames.find((name) => tokens.includes(name));
}

/** Whether an item makes a proposal needless: it has its paths or its check, or all the words of one are in the other. */
function isAbout(item: Wait & Partial<Keep>, proposed: Wait & Partial<Keep>): boolean {
  const [had = [], wanted = []] = [item, proposed].map(({ what }) =>
    (what.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? []).filter((word) => !FILLER.test(word)),
  );
  const isIn = (some: string[], all: string[]): boolean =>
    some.length > 0 && some.every((word) => all.includes(word));
  const { paths = [] } = proposed;
  if (paths.length > 0 && item.paths?.length)
    return paths.every((path) =>
      item.paths?.some((kept) => `${path}/`.startsWith(`${kept.replace(/\/$/, "")}/`)),
    );
  return (
    isSameText(item.what, proposed.what) ||
    (proposed.check !== undefined && !proposed.paths && item.check === proposed.check) ||
    isIn(had, wanted) ||
    isIn(wanted, had)
  );
}

/** An item as `--keep` and `--waiting-on` take it. */
export function itemText({ what, why, paths = [], check }: Wait & Partial<Keep>): string {
  const notes = [paths.length > 0 && `paths: ${paths.join(", ")}`, check && `check: ${check}`].filter(
    Boolean,
  );
  return `${what}${why ? `. Why: ${why}` : ""}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`;
}

function commandFor(flag: string, item: Keep | Wait): string {
  return `lineage handoff ${flag} ${quoted(itemText(item))}`;
}
