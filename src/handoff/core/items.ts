/**
 * Parses an item from one line of prose, as an entry words it: "The old column. Why: a worker writes it
 * (paths: src/db.js; check: worker-deployed)". Flags, prompts and Markdown all use this one form.
 */

import { splitCommand } from "../../core/log/claim-command.ts";
import { flattenScripts, hasScript } from "../../core/log/scripts.ts";
import type { ListField, Report } from "../../core/report.ts";
import { oneLine } from "../../core/text.ts";

const NOTE = /^(?:(paths?|files?|check|reverses):|until (check) )\s*(\S.*)/i;
const REASON = /[.,;]?\s+(?:(?:why|evidence|result):|because\b)\s*/i;
const LABELLED_REASON = /[.,;]?\s+(?:why|evidence|result):\s*/i;

interface ItemParts {
  head: string;
  reason: string;
  paths: string[];
  check?: string;
  reverses?: string;
}

/**
 * Which notes a list accepts in the bracket that ends a line. `id` is the first letter of its ids, as in
 * "k-1a2b3c".
 */
interface AcceptedNotes {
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

/** Moves the accepted notes out of the last bracket. Everything else stays in `body`. */
function bracketNotesOf(
  line: string,
  accepts: AcceptedNotes,
): Omit<ItemParts, "head" | "reason"> & { body: string } {
  const found: ReturnType<typeof bracketNotesOf> = { body: line, paths: [] };
  const bracket = lastBracket(line);
  if (!bracket) return found;
  const notes = accepts.reverses ? [bracket.inside] : bracket.inside.split(/;\s*/);
  const hasId = accepts.id !== undefined && new RegExp(`^${accepts.id}-[0-9a-f]{6}$`).test(notes[0] ?? "");
  // An entry gives a decision's id a bracket of its own.
  if (hasId && accepts.reverses) return bracketNotesOf(bracket.before, { reverses: true });
  const left: string[] = [];
  for (const note of notes.slice(Number(hasId))) {
    const [, named, until, value = ""] = NOTE.exec(note.replaceAll("`", "")) ?? [];
    const label = (named ?? until ?? "").toLowerCase();
    if (label === "check" && accepts.check && !found.check) found.check = value.replace(/ passes$/, "");
    else if (label === "reverses" && accepts.reverses) found.reverses = value;
    else if (/^(?:path|file)/.test(label) && accepts.paths)
      found.paths.push(...value.split(/,\s*/).filter(Boolean));
    // An entry lists a fact's files after its id, with no label.
    else if (!label && hasId && accepts.id === "f") found.paths.push(note);
    else left.push(note);
  }
  if (left.length === notes.length) return found;
  return { ...found, body: left.length > 0 ? `${bracket.before} (${left.join("; ")})` : bracket.before };
}

function partsOf(text: string, splitsAt: RegExp | null, accepts: AcceptedNotes = {}): ItemParts {
  const { body, ...notes } = bracketNotesOf(flattenScripts(text), accepts);
  const split = splitsAt && (LABELLED_REASON.exec(body) ?? splitsAt.exec(body));
  return {
    ...notes,
    head: body.slice(0, split?.index),
    reason: split ? body.slice(split.index + split[0].length) : "",
  };
}

/** The lists that a handoff can give as prose. Findings come from reviews. */
export type ProseList = Exclude<ListField, "findings">;

const PARSERS = {
  verified(text) {
    const { rest, command } = splitCommand(text);
    const { head, reason, paths } = partsOf(rest, LABELLED_REASON, { id: "f", paths: true });
    return { fact: head, evidence: reason, files: paths, command };
  },
  refuted(text) {
    const { head, reason } = partsOf(text, REASON, { id: "r" });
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
    const [, id = "", evidence = ""] = /^([^\s:=]*)[\s:=]*(.*)/.exec(flattenScripts(text)) ?? [];
    return { id, evidence };
  },
  to_check: (text) => partsOf(text, null, { id: "c" }).head,
  next: (text) => (hasScript(text) ? text.trim() : oneLine(text)),
  links: (text) => oneLine(text),
} satisfies { [Field in ProseList]: (text: string) => Report[Field][number] };

export function isProseList(field: string): field is ProseList {
  return Object.hasOwn(PARSERS, field);
}

export function itemFrom(field: ProseList, text: string): unknown {
  return PARSERS[field](text);
}

export function listFrom(field: ProseList, lines: readonly string[] = []): Partial<Report> {
  return { [field]: lines.filter((line) => line.trim()).map((line) => itemFrom(field, line)) };
}
