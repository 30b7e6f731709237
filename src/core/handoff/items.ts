/**
 * Reading an item from one line of prose, as an entry words it: "The old column. Why: a worker writes
 * it (paths: src/db.js; check: worker-deployed)". Flags, prompts and Markdown all use this one form.
 */
import { oneLine } from "../text.ts";
import type { Draft } from "./draft.ts";

const ID = String.raw`[fdkwc]-[0-9a-f]{6}`;
const NOTES = new RegExp(
  String.raw`\s\(((?:${ID}\b|(?:paths?|files?|check|reverses):|until check ).*)\)\.?$`,
  "i",
);
const REASON = /[.,;]?\s+(?:(?:why|evidence|result):|because\b)\s*/i;
const LABELLED_REASON = /[.,;]?\s+(?:why|evidence|result):\s*/i;

interface Parts {
  head: string;
  reason: string;
  paths: string[];
  check?: string;
  reverses?: string;
}

function partsOf(text: string, splitsAt: RegExp | null): Parts {
  const line = oneLine(text);
  const notes = NOTES.exec(line);
  const body = line.slice(0, notes?.index);
  const split = splitsAt && (LABELLED_REASON.exec(body) ?? splitsAt.exec(body));
  const parts: Parts = {
    head: body.slice(0, split?.index),
    reason: split ? body.slice(split.index + split[0].length) : "",
    paths: [],
  };
  for (const note of notes?.[1]?.replaceAll("`", "").split(/;\s*|\) \(/) ?? []) {
    const [, label = "paths", value = note] =
      /^(paths?:|files?:|check:|reverses:|until check )\s*(.*)/i.exec(note) ?? [];
    if (/check/i.test(label)) parts.check = value.replace(/ passes$/, "");
    else if (/reverses/i.test(label)) parts.reverses = value;
    else if (!new RegExp(`^${ID}$`).test(value)) parts.paths.push(...value.split(/,\s*/).filter(Boolean));
  }
  return parts;
}

const READERS = {
  verified(text) {
    const { head, reason, paths } = partsOf(text, LABELLED_REASON);
    return { fact: head, evidence: reason, files: paths };
  },
  refuted(text) {
    const { head, reason } = partsOf(text, REASON);
    return { claim: head.replace(/^(?:Refuted: )?["“](.*)["”]\.?$/, "$1"), why: reason };
  },
  tried(text) {
    const { head, reason } = partsOf(text, LABELLED_REASON);
    return { what: head, result: reason };
  },
  decisions(text) {
    const { head, reason, reverses } = partsOf(text, REASON);
    return { what: head, why: reason, reverses };
  },
  keep(text) {
    const { head, reason, paths, check } = partsOf(text, REASON);
    return { what: head, why: reason, paths, check };
  },
  waiting_on(text) {
    const { head, check } = partsOf(text, null);
    return { what: head, check };
  },
  resolves(text) {
    const [, id = "", evidence = ""] = /^([^\s:=]*)[\s:=]*(.*)/.exec(oneLine(text)) ?? [];
    return { id, evidence };
  },
  to_check: (text) => partsOf(text, null).head,
  next: (text) => oneLine(text),
  links: (text) => oneLine(text),
} satisfies { [Field in keyof Draft]: (text: string) => Extract<Draft[Field], unknown[]>[number] };

export type ListField = keyof typeof READERS;

export function isListField(field: string): field is ListField {
  return Object.hasOwn(READERS, field);
}

export function itemFrom(field: ListField, text: string): unknown {
  return READERS[field](text);
}

export function listFrom(field: ListField, lines: readonly string[] = []): Draft {
  return { [field]: lines.filter((line) => line.trim()).map((line) => itemFrom(field, line)) };
}
