/** Compares pieces of prose by their words, with no model call, and gives the work log's items their ids. */
import { shortHash } from "../hash.ts";

const FILLER = new Set("a an the is are was were be by of to in on it its that this".split(" "));

function wordsOf(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
  return words.filter((word) => !FILLER.has(word));
}

const NEGATION = new Set(["no", "not", "never", "t", "cannot"]);
const DENIES_WHAT_FOLLOWS =
  /\b(not|t|no|never|ruled out|rules out|refuted|disproved|wrong|false)( \S+){0,2} $/;
/** "Until the worker is deployed" does not say that it is. */
const SUPPOSES_WHAT_FOLLOWS = /\b(until|whether|if|once|after|before|when|unless)( \S+)? $/;
const DENIES_WHAT_WENT_BEFORE = /^ (\S+ ){0,2}(ruled out|refuted|disproved|wrong|false)\b/;

/**
 * Whether `text` asserts `claim`: it has the claim's words in order, or nearly all of them and few
 * others, and neither denies nor merely supposes it.
 */
export function assertsClaim(text: string, claim: string): boolean {
  const [textWords, claimWords] = [wordsOf(text), wordsOf(claim)];
  if (claimWords.length === 0) return false;
  const [before = "", after] = ` ${textWords.join(" ")} `.split(` ${claimWords.join(" ")} `, 2);
  if (after !== undefined) {
    const isDeniedOrSupposed = [DENIES_WHAT_FOLLOWS, SUPPOSES_WHAT_FOLLOWS].some((cue) =>
      cue.test(`${before} `),
    );
    return !isDeniedOrSupposed && !DENIES_WHAT_WENT_BEFORE.test(` ${after}`);
  }
  const isNegated = (words: string[]): boolean => words.some((word) => NEGATION.has(word));
  const shared = new Set(claimWords.filter((word) => textWords.includes(word))).size;
  return (
    isNegated(textWords) === isNegated(claimWords) &&
    shared >= 0.8 * new Set(claimWords).size &&
    shared >= 0.6 * new Set(textWords).size
  );
}

/** The text without its sentences that state any of the claims. */
export function withoutClaims(text: string, claims: readonly string[]): string {
  if (claims.length === 0) return text;
  const parts = claims.flatMap((claim) => [
    claim,
    ...sentencesOf(claim).filter((part) => wordsOf(part).length > 3),
  ]);
  return sentencesOf(text)
    .filter((sentence) => !parts.some((claim) => assertsClaim(sentence, claim)))
    .join("")
    .trim();
}

function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.!?] |\n)/);
}

const ID_LETTERS = { fact: "f", decision: "d", keep: "k", wait: "w", toCheck: "c" } as const;

/** An item's short id. It depends on the item's words alone, so every clone gives the same one. */
export function itemId(kind: keyof typeof ID_LETTERS, text: string): string {
  return `${ID_LETTERS[kind]}-${shortHash(text.replace(/\s+/g, " ").trim())}`;
}
