/**
 * A status as people write it in a cell or on a line: a sign, words, or both, and then perhaps a remark, as in
 * "✅ **Done** (in May)". A tick changes the sign and the words, and leaves the rest.
 */
import { insertion, type Splice } from "../format.ts";
import { isUnbegun, normalizeWord, type StatusMeaning, statusMeaningOf } from "../vocabulary.ts";

export interface WrittenStatus {
  /** Undefined when it is not known. */
  meaning: StatusMeaning | undefined;
  sign: Part | undefined;
  words: Part | undefined;
}

interface Part {
  start: number;
  text: string;
}

/** The file's own ways to write a finished task and one that nobody has begun, where it has them. */
export type StatusStyle = Record<"done" | "open", { sign?: string; words?: string }>;

const MAX_STATUS = 200;
const SIGN = /\[[ xX~/-]?\]|:[a-z_]{1,30}:|\p{So}\ufe0f?/u;
const WORDS = /^([\s*_`"'[~]*)(\p{L}+(?:[ _'’/-]\p{L}+)*|[01](?=["'\s]*$))/u;
/** Where the remark starts in "Done by Ana", "Blocked on the API" and "Done - see below". */
const REMARK = / (?:by|in|on|at|via|as|since|until|see)\b/i;
const SIGNS: [StatusMeaning, RegExp][] = [
  ["done", /^(?:\[x\]|[✅✓✔☑☒🟢🟩]|:(?:white_check_mark|heavy_check_mark|ballot_box_with_check):)/iu],
  [
    "open",
    /^(?:\[|[⬜☐□◻🔲⬛⚪○❌✗⏳🔄🚧🟡🟨🔵🔴📋📝🔜🆕]|:(?:x|white_large_square|construction|hourglass):)/u,
  ],
  ["on-hold", /^[⏸🚫⛔🛑⏭]/u],
];
/** What stands for "not done", and then its own way to say "done". */
const PAIRS = [
  ["[ ]", "[x]"],
  ["☐", "☑"],
  ["false", "true"],
  ["no", "yes"],
  ["n", "y"],
  ["0", "1"],
  ["", "x"],
] as const;

export function readStatus(written: string): WrittenStatus {
  const text = written.slice(0, MAX_STATUS);
  const mark = SIGN.exec(text);
  const signLeads = mark !== null && !/[\p{L}\p{N}]/u.test(text.slice(0, mark.index));
  const from = signLeads ? mark.index + mark[0].length : 0;
  const [, lead = "", phrase = ""] = WORDS.exec(text.slice(from)) ?? [];
  const said = statusMeaningOf(phrase) ? phrase : (phrase.split(REMARK)[0] ?? "");
  const start = from + lead.length;
  const signFollows = mark !== null && !/[^\s*_`]/.test(text.slice(start + said.length, mark.index));
  const sign = mark && (signLeads || signFollows) ? { start: mark.index, text: mark[0] } : undefined;
  const words = said ? { start, text: said } : undefined;

  const signed = sign && SIGNS.find(([, signs]) => signs.test(sign.text))?.[0];
  const worded = words && statusMeaningOf(words.text);
  // Beside a box or a tick, words that are no status are a remark.
  if (
    signed &&
    !worded &&
    (signed === "done" || sign.text.startsWith("[")) &&
    !/^(?:part|not|most)/i.test(said)
  )
    return { meaning: signed, sign, words: undefined };
  if (sign?.text.toLowerCase() === "[x]") return { meaning: "done", sign, words };
  if (words || sign) return { meaning: words ? worded : signed, sign, words };
  return { meaning: /^[\s"'*_`–—-]*$/.test(text) ? "open" : undefined, sign, words };
}

export function styleOf(statuses: readonly WrittenStatus[]): StatusStyle {
  const partsOf = (alike: readonly WrittenStatus[]): StatusStyle["done"] => ({
    sign: alike.find(({ sign }) => sign)?.sign?.text,
    words: alike.find(({ words }) => words)?.words?.text,
  });
  const done = statuses.filter(({ meaning }) => meaning === "done");
  // "Released" and "Verified" claim more than a tick does, so a plainer word is preferred.
  const plain = done.filter(({ words }) => /^(?:done|completed?)$/i.test(words?.text ?? ""));
  const open = statuses.filter(
    ({ meaning, sign, words }) =>
      meaning === "open" && (words ? isUnbegun(words.text) : !/[🔄🚧🟡🟨🔵~/-]/u.test(sign?.text ?? "")),
  );
  return { done: partsOf([...plain, ...done]), open: partsOf(open) };
}

/** The edits that make `written`, which is at `offset` in its file, say that a task is done or open. */
export function restate(written: string, offset: number, to: "done" | "open", style: StatusStyle): Splice[] {
  const { sign, words } = readStatus(written);
  const own = style[to];
  const usual = to === "done" ? { sign: "✅", words: "done" } : { sign: "⬜", words: "to do" };
  if (!sign && !words) {
    const text = [own.sign, own.words].filter(Boolean).join(" ") || inCaseOf(style.open.words, usual.words);
    const start = offset + (/^(?:\s*["']|\s(?=\s*$)|\s*)/.exec(written)?.[0].length ?? 0);
    const old = written.slice(start - offset).replace(/["']?\s{0,200}$/, "");
    return [{ ...insertion(start, text), end: start + old.length }];
  }
  const opposite = (old: string): string | undefined =>
    to === "done"
      ? PAIRS.find(([open]) => open === old)?.[1]
      : PAIRS.find(([, done]) => done === old.toLowerCase())?.[0];
  const put = ({ start, text: old }: Part, text: string): Splice => ({
    start: offset + start,
    end: offset + start + old.length,
    text,
  });
  const newSign = ({ text }: Part): string =>
    text.startsWith("[") ? PAIRS[0][to === "done" ? 1 : 0] : (own.sign ?? opposite(text) ?? usual.sign);
  const newWords = ({ text }: Part): string => {
    const paired = opposite(normalizeWord(text));
    if (paired !== undefined) return inCaseOf(text, paired);
    return (
      own.words ?? inCaseOf(text, /^[a-z]|^[A-Z]+$/.test(text) ? usual.words.replace(" ", "") : usual.words)
    );
  };
  return [...(sign ? [put(sign, newSign(sign))] : []), ...(words ? [put(words, newWords(words))] : [])].sort(
    (a, b) => a.start - b.start,
  );
}

function inCaseOf(model: string | undefined, words: string): string {
  if (!model || !/^[A-Z]/.test(model)) return words;
  return model === model.toUpperCase()
    ? words.toUpperCase()
    : words.replace(/\b\w/g, (first) => first.toUpperCase());
}
