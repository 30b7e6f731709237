/**
 * Reading an item from one line of prose, as an entry words it: "The old column. Why: a worker writes
 * it (paths: src/db.js; check: worker-deployed)". Flags, prompts and Markdown all use this one form.
 */

import { flattened, hasScript } from "../../core/log/scripts.ts";
import type { ListField, Report } from "../../core/report.ts";
import { oneLine } from "../../core/text.ts";

const NOTE = /^(?:(paths?|files?|check|reverses):|until (check) )\s*(\S.*)/i;
const REASON = /[.,;]?\s+(?:(?:why|evidence|result):|because\b)\s*/i;
const LABELLED_REASON = /[.,;]?\s+(?:why|evidence|result):\s*/i;

interface Parts {
  head: string;
  reason: string;
  paths: string[];
  check?: string;
  reverses?: string;
}

/** What a field can take from a closing bracket. `id` is the letter of the id that an entry puts there. */
interface Holds {
  id?: string;
  paths?: boolean;
  check?: boolean;
  reverses?: boolean;
}

/** The balanced bracket that ends the line, and the text before it. */
function lastBracket(line: string): { before: string; inside: string } | null {
  const end = line.search(/\)\.?$/);
  let depth = 0;
  for (let at = end; at > 0; at--) {
    depth += Number(line[at] === ")") - Number(line[at] === "(");
    if (depth === 0)
      return line[at - 1] === " " ? { before: line.slice(0, at - 1), inside: line.slice(at + 1, end) } : null;
  }
  return null;
}

/** Takes from the last bracket what the field can hold. All else stays in the text. */
function notesOf(line: string, holds: Holds): Omit<Parts, "head" | "reason"> & { body: string } {
  const found: ReturnType<typeof notesOf> = { body: line, paths: [] };
  const bracket = lastBracket(line);
  if (!bracket) return found;
  const notes = holds.reverses ? [bracket.inside] : bracket.inside.split(/;\s*/);
  const hasId = holds.id !== undefined && new RegExp(`^${holds.id}-[0-9a-f]{6}$`).test(notes[0] ?? "");
  // An entry gives a decision's id a bracket of its own.
  if (hasId && holds.reverses) return notesOf(bracket.before, { reverses: true });
  const left: string[] = [];
  for (const note of notes.slice(Number(hasId))) {
    const [, named, until, value = ""] = NOTE.exec(note.replaceAll("`", "")) ?? [];
    const label = (named ?? until ?? "").toLowerCase();
    if (label === "check" && holds.check && !found.check) found.check = value.replace(/ passes$/, "");
    else if (label === "reverses" && holds.reverses) found.reverses = value;
    else if (/^(?:path|file)/.test(label) && holds.paths)
      found.paths.push(...value.split(/,\s*/).filter(Boolean));
    // An entry lists a fact's files after its id, with no label.
    else if (!label && hasId && holds.id === "f") found.paths.push(note);
    else left.push(note);
  }
  if (left.length === notes.length) return found;
  return { ...found, body: left.length > 0 ? `${bracket.before} (${left.join("; ")})` : bracket.before };
}

function partsOf(text: string, splitsAt: RegExp | null, holds: Holds = {}): Parts {
  const { body, ...notes } = notesOf(flattened(text), holds);
  const split = splitsAt && (LABELLED_REASON.exec(body) ?? splitsAt.exec(body));
  return {
    ...notes,
    head: body.slice(0, split?.index),
    reason: split ? body.slice(split.index + split[0].length) : "",
  };
}

/** The lists that a handoff can give as prose. Findings come from reviews. */
export type ProseList = Exclude<ListField, "findings">;

const READERS = {
  verified(text) {
    const { head, reason, paths } = partsOf(text, LABELLED_REASON, { id: "f", paths: true });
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
    const { head, reason, reverses } = partsOf(text, REASON, { id: "d", reverses: true });
    return { what: head, why: reason, reverses };
  },
  keep(text) {
    const { head, reason, paths, check } = partsOf(text, REASON, { id: "k", paths: true, check: true });
    return { what: head, why: reason, paths, check };
  },
  waiting_on(text) {
    const { head, check } = partsOf(text, null, { id: "w", check: true });
    return { what: head, check };
  },
  resolves(text) {
    const [, id = "", evidence = ""] = /^([^\s:=]*)[\s:=]*(.*)/.exec(flattened(text)) ?? [];
    return { id, evidence };
  },
  to_check: (text) => partsOf(text, null, { id: "c" }).head,
  next: (text) => (hasScript(text) ? text.trim() : oneLine(text)),
  links: (text) => oneLine(text),
} satisfies { [Field in ProseList]: (text: string) => Report[Field][number] };

export function isProseList(field: string): field is ProseList {
  return Object.hasOwn(READERS, field);
}

export function itemFrom(field: ProseList, text: string): unknown {
  return READERS[field](text);
}

export function listFrom(field: ProseList, lines: readonly string[] = []): Partial<Report> {
  return { [field]: lines.filter((line) => line.trim()).map((line) => itemFrom(field, line)) };
}
