/**
 * Folds reports into the items that still stand: those that no later report has closed, reversed or refuted.
 * The summary and the brief are both made from these.
 */
import type { Decision, FieldWith, Keep, Report } from "../report.ts";
import { assertsClaim, itemId, withoutClaims } from "./claims.ts";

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
  refuted: Report["refuted"];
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

export function standingOf(notes: readonly Note[]): Standing {
  const facts = new ItemsById<StandingFact>();
  const decisions = new ItemsById<WithId<Decision>>();
  const toCheck = new ItemsById<WithId<{ text: string }>>();
  const refuted = new Map<string, Report["refuted"][number]>();
  const tried = new Map<string, Report["tried"][number]>();
  for (const { report, blobs = {} } of notes) {
    for (const fact of report.verified) facts.add({ ...fact, id: itemId("fact", fact.fact), blobs });
    for (const text of report.to_check) toCheck.add({ text, id: itemId("toCheck", text) });
    for (const attempt of report.tried) tried.set(attempt.what, attempt);
    for (const decision of report.decisions) {
      const { reverses } = decision;
      if (reverses) decisions.closeWhere(({ id, what }) => id === reverses || assertsClaim(what, reverses));
      decisions.add({ ...decision, id: itemId("decision", decision.what) });
    }
    for (const { claim: given, why } of report.refuted) {
      const claim = facts.get(given)?.fact ?? given;
      refuted.set(claim, { claim, why });
    }
    for (const { id } of report.resolves) for (const items of [facts, decisions, toCheck]) items.close(id);
  }
  // Saying a refuted claim again does not bring it back.
  for (const claim of refuted.keys()) {
    facts.closeWhere(({ fact }) => assertsClaim(fact, claim));
    toCheck.closeWhere(({ text }) => assertsClaim(text, claim));
  }
  return {
    ...openItemsOf(notes),
    facts: facts.list(),
    refuted: [...refuted.values()],
    tried: [...tried.values()],
    decisions: decisions.list(),
    toCheck: toCheck.list(),
  };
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
    refuted: standing.refuted,
    tried: standing.tried,
    decisions: standing.decisions.map(({ id: _id, ...decision }) => decision),
    keep: standing.keeps.map(({ what, why, paths, check }) => ({ what, why, paths, check })),
    waiting_on: standing.waits.map(({ what, check }) => ({ what, check })),
    to_check: standing.toCheck.map(({ text }) => text),
  };
}

/** Prose with every refuted claim taken out, so that such a claim appears only as refuted. */
export function withoutRefuted(text: string, standing: Pick<Standing, "refuted">): string {
  return withoutClaims(
    text,
    standing.refuted.map(({ claim }) => claim),
  );
}

/** The files under a fact that are no longer as they were when it was verified. */
export function staleFiles(fact: StandingFact, blobsNow: Readonly<Record<string, string>>): string[] {
  return fact.files.filter((file) => Object.hasOwn(fact.blobs, file) && fact.blobs[file] !== blobsNow[file]);
}
