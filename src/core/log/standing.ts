/**
 * Folds reports into the items that still stand: those that no later report has closed, reversed or refuted.
 * The summary and the brief are both made from these.
 */
import type { Decision, FieldWith, Keep, ListField, Report } from "../report.ts";
import {
  isSameText,
  itemId,
  plainText,
  refutationId,
  withLookalikesMarked,
  withoutClaims,
} from "./claims.ts";

/** One report to fold. An entry is a note too. */
export interface Note {
  report: Report;
  /** The git blob id of each file under its facts, where that is known. */
  blobs?: Readonly<Record<string, string>>;
}

type WithId<Fields> = Fields & { id: string };
export type StandingKeep = WithId<Keep>;
export type StandingWait = WithId<Report["waiting_on"][number]>;
export type StandingFact = WithId<Report["verified"][number]> & { blobs: Readonly<Record<string, string>> };

export interface Standing {
  facts: StandingFact[];
  refuted: WithId<Report["refuted"][number]>[];
  tried: Report["tried"];
  decisions: WithId<Decision>[];
  keeps: StandingKeep[];
  waits: StandingWait[];
  toCheck: WithId<{ text: string }>[];
}

/** Items by id, oldest first. An item that is said again moves to the end. */
class ItemsById<Fields extends { id: string }> {
  readonly #byId = new Map<string, Fields>();

  add(item: Fields): void {
    this.#byId.delete(item.id);
    this.#byId.set(item.id, item);
  }

  get(id: string): Fields | undefined {
    return this.#byId.get(id);
  }

  close(id: string): void {
    this.#byId.delete(id);
  }

  closeWhere(ends: (item: Fields) => boolean): void {
    for (const item of this.#byId.values()) if (ends(item)) this.close(item.id);
  }

  list(): Fields[] {
    return [...this.#byId.values()];
  }
}

/** The open keeps and waits. Only a `resolves` closes one: no refutation or later note does. */
export function openItemsOf(notes: readonly Note[]): Pick<Standing, "keeps" | "waits"> {
  const keeps = new ItemsById<StandingKeep>();
  const waits = new ItemsById<StandingWait>();
  for (const { report } of notes) {
    // Repeating a keep can add paths or a check to it, and never removes any.
    for (const keep of report.keep) {
      const id = itemId("keep", keep.what);
      const was = keeps.get(id);
      const paths = [...new Set([...(was?.paths ?? []), ...keep.paths])];
      keeps.add({
        id,
        what: keep.what,
        why: keep.why || (was?.why ?? ""),
        paths,
        check: was?.check ?? keep.check,
      });
    }
    for (const wait of report.waiting_on) {
      const id = itemId("wait", wait.what);
      waits.add({ id, what: wait.what, check: waits.get(id)?.check ?? wait.check });
    }
    for (const { id } of report.resolves) {
      keeps.close(id);
      waits.close(id);
    }
  }
  return { keeps: keeps.list(), waits: waits.list() };
}

/**
 * A refutation closes the fact that has its id or its text. A `resolves`, or that fact with new evidence,
 * overturns it, and the fact stands again. A resumed session repeats its old facts with their old evidence, which overturns nothing.
 */
function factsOf(notes: readonly Note[]): Pick<Standing, "facts" | "refuted"> {
  const facts = new ItemsById<StandingFact>();
  const refuted = new ItemsById<Standing["refuted"][number]>();
  /** By text. Ids are short, so among thousands a fact and a refutation may share one by chance. */
  const said = new Map<string, StandingFact[]>();
  const grounds = ({ evidence, command = "" }: Report["verified"][number]): string => evidence + command;
  for (const { report, blobs = {} } of notes) {
    const restored = report.resolves.flatMap(({ id, evidence }) => {
      const was = said.get(plainText(refuted.get(id)?.claim ?? ""))?.at(-1);
      refuted.close(id);
      return was ? { fact: was.fact, evidence, files: [] } : [];
    });
    for (const given of [...restored, ...report.verified]) {
      const fact = { ...given, id: itemId("fact", given.fact), blobs };
      const id = refutationId(fact.fact);
      const text = plainText(fact.fact);
      const earlier = said.get(text) ?? [];
      const isRefuted = isSameText(refuted.get(id)?.claim ?? "", text);
      const isNew = grounds(fact) && !earlier.some((each) => isSameText(grounds(each), grounds(fact)));
      if (isRefuted && !isNew) continue;
      if (isRefuted) refuted.close(id);
      facts.add(fact);
      said.set(text, [...earlier, fact]);
    }
    for (const { claim: given, why } of report.refuted) {
      const claim = facts.get(given)?.fact ?? given;
      refuted.add({ id: refutationId(claim), claim, why });
      for (const fact of said.get(plainText(claim)) ?? []) facts.close(fact.id);
    }
    for (const { id } of report.resolves) facts.close(id);
  }
  return { facts: facts.list(), refuted: refuted.list() };
}

export function standingOf(notes: readonly Note[]): Standing {
  const decisions = new ItemsById<WithId<Decision>>();
  const toCheck = new ItemsById<WithId<{ text: string }>>();
  const tried = new Map<string, Report["tried"][number]>();
  for (const { report } of notes) {
    for (const text of report.to_check) toCheck.add({ text, id: itemId("toCheck", text) });
    for (const attempt of report.tried) tried.set(`${attempt.what}\n${attempt.result}`, attempt);
    for (const decision of report.decisions) {
      const { reverses } = decision;
      if (reverses) decisions.closeWhere(({ id, what }) => id === reverses || isSameText(what, reverses));
      decisions.add({ ...decision, id: itemId("decision", decision.what) });
    }
    for (const { id } of report.resolves) for (const items of [decisions, toCheck]) items.close(id);
  }
  const { facts, refuted } = factsOf(notes);
  const refutations = new Set(refuted.map(({ claim }) => plainText(claim)));
  return {
    ...openItemsOf(notes),
    facts,
    refuted,
    tried: [...tried.values()],
    decisions: decisions.list(),
    toCheck: toCheck.list().filter(({ text }) => !refutations.has(plainText(text))),
  };
}

/** The ids of the refutations and reversals in `later` that still stand. They supersede a state that came before. */
export function correctionsIn(later: readonly Note[], { refuted, decisions }: Standing): string[] {
  const stated = new Set(later.flatMap(({ report }) => idsStatedIn(report)));
  const reversals = decisions.filter(({ reverses }) => reverses);
  return [...refuted, ...reversals].map(({ id }) => id).filter((id) => stated.has(id));
}

/** An item that a later report can end. `index` is its place in the report's `field`. */
export interface StatedItem {
  field: ListField;
  index: number;
  id: string;
  words: string;
}

export function itemsStatedIn(report: Report): StatedItem[] {
  const items = (
    field: ListField,
    kind: Parameters<typeof itemId>[0] | "refutation",
    texts: string[],
  ): StatedItem[] =>
    texts.map((words, index) => ({
      field,
      index,
      words,
      id: kind === "refutation" ? refutationId(words) : itemId(kind, words),
    }));
  const whatOf = (list: readonly { what: string }[]): string[] => list.map(({ what }) => what);
  const [facts, claims] = [report.verified.map(({ fact }) => fact), report.refuted.map(({ claim }) => claim)];
  return [
    ...items("keep", "keep", whatOf(report.keep)),
    ...items("waiting_on", "wait", whatOf(report.waiting_on)),
    ...items("verified", "fact", facts),
    ...items("refuted", "refutation", claims),
    ...items("decisions", "decision", whatOf(report.decisions)),
    ...items("to_check", "toCheck", report.to_check),
  ];
}

export function idsStatedIn(report: Report): string[] {
  return itemsStatedIn(report).map(({ id }) => id);
}

/** The standing items as a report's fields, without their ids and blobs. */
export function standingFields(standing: Standing): Pick<Report, FieldWith<{ merge: "standing" }>> {
  return {
    verified: standing.facts.map(({ fact, evidence, files, command }) => ({
      fact,
      evidence,
      files,
      command,
    })),
    refuted: standing.refuted.map(({ claim, why }) => ({ claim, why })),
    tried: standing.tried,
    decisions: standing.decisions.map(({ id: _id, ...decision }) => decision),
    keep: standing.keeps.map(({ what, why, paths, check }) => ({ what, why, paths, check })),
    waiting_on: standing.waits.map(({ what, check }) => ({ what, check })),
    to_check: standing.toCheck.map(({ text }) => text),
  };
}

/** Each sentence is compared with each claim, so only the newest claims are. */
const MAX_COMPARED = 50;

/** Prose for a reader who is also shown the refutations: a refuted sentence is cut, and one that is like it is marked. */
export function withoutRefuted(text: string, { refuted }: Pick<Report, "refuted">): string {
  const claims = refuted.map(({ claim }) => claim);
  return withLookalikesMarked(withoutClaims(text, claims), claims.slice(-MAX_COMPARED));
}

/** The files under a fact that are no longer as they were when it was verified. */
export function staleFiles(fact: StandingFact, blobsNow: Readonly<Record<string, string>>): string[] {
  return fact.files.filter((file) => Object.hasOwn(fact.blobs, file) && fact.blobs[file] !== blobsNow[file]);
}
