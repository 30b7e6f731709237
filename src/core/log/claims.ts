/**
 * Compares pieces of prose, and gives the work log's items their ids. Only an id or the same text closes an item:
 * "30 seconds" and "60 seconds" are alike, and one of them is true.
 */
import { shortHash } from "../hash.ts";

/** The form in which two texts count as the same: without case, spacing, or a final full stop. */
export function plainText(text: string): string {
  return text
    .normalize()
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/ ?[.!。…]{1,3} ?$/, "")
    .trim();
}

export function isSameText(a: string, b: string): boolean {
  return plainText(a) === plainText(b);
}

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
 * Whether `text` seems to assert `claim`: it has the claim's words in order, or nearly all of them and few
 * others, and neither denies nor merely supposes it. It is a guess, good for a warning or a mark.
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

/** The text without the sentences that are one of the claims, word for word. */
export function withoutClaims(text: string, claims: readonly string[]): string {
  if (claims.length === 0) return text;
  const cut = new Set(claims.map(plainText));
  if (cut.has(plainText(text))) return "";
  return sentencesOf(text)
    .filter((sentence) => !cut.has(plainText(sentence)))
    .join("")
    .trim();
}

/** The text and each of its sentences, in the form in which they are compared with a claim. */
export function plainSentences(text: string): string[] {
  return [text, ...sentencesOf(text)].map(plainText);
}

/** Adds a refutation's id to each sentence that seems to assert its claim, so that the reader can judge. */
export function withLookalikesMarked(text: string, claims: readonly string[]): string {
  if (claims.length === 0) return text;
  const partsOf = (claim: string): string[] => [
    claim,
    ...sentencesOf(claim).filter((part) => wordsOf(part).length > 3),
  ];
  const marked = (sentence: string): string => {
    const ids = claims
      .filter((claim) => partsOf(claim).some((part) => assertsClaim(sentence, part)))
      .map(refutationId)
      .filter((id) => !text.includes(id));
    const words = sentence.trimEnd();
    return ids.length > 0
      ? `${words} [compare refuted ${ids.join(", ")}]${sentence.slice(words.length)}`
      : sentence;
  };
  return sentencesOf(text).map(marked).join("");
}

function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.!?] |\n)/);
}

const ID_LETTERS = { fact: "f", decision: "d", keep: "k", wait: "w", toCheck: "c" } as const;

/** An item's short id. It depends on the item's words alone, so every clone gives the same one. */
export function itemId(kind: keyof typeof ID_LETTERS, text: string): string {
  return `${ID_LETTERS[kind]}-${shortHash(text.replace(/\s+/g, " ").trim())}`;
}

/** Claims with the same text share a refutation. */
export function refutationId(claim: string): string {
  return `r-${shortHash(plainText(claim))}`;
}
