/** The status of a heading, as a line such as "**Status:** ✅ Done" or a mark in the heading gives it. */
import { normalizeWord, type StatusMeaning, statusMeaningOf } from "../../vocabulary.ts";
import { DONE } from "../item.ts";
import type { ScannedLine } from "../outline.ts";

/** A status as it is written, from `start` to `end`: a box or an emoji, words, or both. */
export interface Status {
  start: number;
  end: number;
  written: string;
  /** Undefined for words that are not known. */
  meaning: StatusMeaning | undefined;
}

export interface StatusLine extends Status {
  /** All of its line that comes before the status. */
  lead: string;
  /** Whether the key is one such as `passes`, which only a task has. */
  isFlag: boolean;
  /** What a task's wording leaves out: the line, or this field of it. */
  cut: { start: number; end: number };
}

export const SIGN = /(?:\[[ xX~/-]?\]|[✅✔✓☑⬜☐🔲⏳🚧🔄❌⏸⛔🚫🟢🟡🔴⚪🔵🟠📋]\ufe0f?)/u;
const KEY =
  /(^(?:[-*+] +)?|[|·•] )[*_`]{0,2}(?:status|state|(passes|passing|done|completed?))[*_`]{0,2} ?: ?[*_`]{0,2}\s{0,8}[*_`"]{0,2}/i;
const VALUE = new RegExp(
  `^(\\[(?![ xX~/-]?\\]))?(${SIGN.source}|\\p{So}\\ufe0f?)?( ?[*_\`]{0,2})((?:\\p{L}[\\p{L}_'-]{0,30})(?: \\p{L}[\\p{L}'-]{0,30}){0,3})?`,
  "u",
);
const FLAG_VALUE = /^(?:true|false|yes|no|\P{L}+|\[x\])$/iu;
const OPPOSITES = [
  ["false", "true"],
  ["no", "yes"],
  ["failing", "passing"],
  ["fail", "pass"],
];

export function statusLineOf(source: string, { offset, end, text }: ScannedLine): StatusLine | undefined {
  const key = text.includes(":") ? KEY.exec(text.slice(0, 300)) : null;
  if (!key) return undefined;
  const at = end - text.length + key.index;
  const from = at + key[0].length;
  const status = statusAt(source.slice(from, Math.min(end, from + 200)), from);
  const isFlag = key[2] !== undefined;
  if (!status || (isFlag && !FLAG_VALUE.test(status.written))) return undefined;
  const next = source.slice(status.end, end).search(/ [|·•] /);
  const start = key.index === 0 ? offset : at - 1;
  const lineEnd =
    end + (key.index === 0 ? (/^(?:\r\n?|\n)/.exec(source.slice(end, end + 2))?.[0].length ?? 0) : 0);
  const cut = { start, end: next < 0 ? lineEnd : status.end + next + (key.index === 0 ? 3 : 0) };
  return { ...status, lead: source.slice(offset, status.start), isFlag, cut };
}

/** The status that `text` starts with. `offset` is where `text` is in the file. */
export function statusAt(text: string, offset: number): Status | undefined {
  const [, bracket = "", sign = "", gap = "", phrase = ""] = VALUE.exec(text) ?? [];
  if (!sign && !phrase) return undefined;
  const [words, said] = knownStartOf(phrase.replace(/_+$/, ""));
  // Bold that opens after the sign must be closed within what a tick replaces.
  const closing = text.startsWith(gap.trim(), (bracket + sign + gap + words).length) ? gap.trim() : "";
  const written = words && (said || !sign) ? sign + gap + words + closing : sign;
  const start = offset + bracket.length;
  const signed = sign ? meaningOfSign(sign) : undefined;
  const meaning = sign.startsWith("[") && said !== "on-hold" ? signed : (said ?? signed);
  return { start, end: start + written.length, written, meaning };
}

function meaningOfSign(sign: string): StatusMeaning {
  return DONE.test(sign) ? "done" : /[⏸⛔🚫]/u.test(sign) ? "on-hold" : "open";
}

/** "Done in March" is done and "Blocked by legal" is on hold, but "Done except for tax" is not known. */
function knownStartOf(phrase: string): [string, StatusMeaning | undefined] {
  const words = phrase ? phrase.split(" ") : [];
  for (let length = words.length; length > 0; length--) {
    const start = words.slice(0, length).join(" ");
    const meaning = normalizeWord(start) === "readyfordev" ? "open" : statusMeaningOf(start);
    if (meaning && (meaning !== "done" || /^(?:on|in|at|by|via|and|as|)$/i.test(words[length] ?? "")))
      return [start, meaning];
  }
  return [phrase, /^(?:not|partially|partly|mostly) /i.test(phrase) ? "open" : undefined];
}

/** What a status becomes when it is ticked or unticked. `usual` is how the file writes that elsewhere. */
export function rewritten(written: string, done: boolean, usual: string | undefined): string {
  const box = /^\[.?\]/.exec(written)?.[0];
  const newBox = done ? "[x]" : "[ ]";
  if (box === written) return newBox;
  const opposite = OPPOSITES.find((pair) => pair.includes(written.toLowerCase()))?.[Number(done)];
  if (usual && !opposite) return usual;
  const words = /\p{L}.*/u.exec(written.slice(box?.length))?.[0] ?? "";
  const word = opposite ?? (done ? "done" : "todo");
  const isCapital = /^\p{Lu}/u.test(words);
  const cased = !isCapital
    ? word
    : words === words.toUpperCase()
      ? word.toUpperCase()
      : word.charAt(0).toUpperCase() + word.slice(1);
  const sign = box ? newBox : /^\p{So}/u.test(written) && (done ? "✅" : "⬜");
  return [sign, words && cased].filter(Boolean).join(" ");
}
