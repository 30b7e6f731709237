/** Finds the headings of a note, in Markdown, plain text or XML tags, and says which field of a report each names. */
import { FIELD_NAMES, REPORT_FIELDS, type ReportField } from "../../core/report.ts";

const NOT_PROSE = ["failure", "findings", "change", "replies"] as const;
/** The fields that a note's sections can give. */
export type NoteField = Exclude<ReportField, (typeof NOT_PROSE)[number]>;
const FIELDS = FIELD_NAMES.filter((field): field is NoteField => !NOT_PROSE.some((each) => each === field));

/** The words that leave a heading's meaning as it is: an order, a time or a reader. Any other may reverse it. */
const HARMLESS = `(?: (?:${[
  "in|by|of|for|as|at|on|the|this|and|to (?:do|take)|summary|overview|project|work|branch|phase|step",
  "order|ordered|priority|prioriti[sz]ed|importance|immediate|recommended|suggested|in progress|with evidence",
  "now|today|tomorrow|current|latest|(?:last )?updated?|end|(?:(?:next|future) )?(?:session|agent|developer)s?",
  "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?|oct|nov|dec|(?:septem|octo|novem|decem)ber",
  "(?:mon|tues|wednes|thurs|fri|satur|sun)day|st|nd|rd|th|am|pm|utc|t|z",
].join("|")}))*`;
const REMARK = new RegExp(`^${HARMLESS}$`);

/** A section is known by its field's name, by its heading in an entry, or by one of these. */
const OTHER_HEADINGS: Partial<Record<NoteField, RegExp>> = {
  goal: /^(?:current )?(?:objective|goal)$/,
  state: new RegExp(
    `^(?:(?:current (?:\\S+ )?|overall |project |session |task )?(?:status|state)|where (?:we are|things stand|(?:we|i) left off)|当前状态)${HARMLESS}$`,
  ),
  why_stopped: /^why (?:we |i |it )?(?:stopped|paused)(?: here)?$/,
  keep: /^keeps(?: in place)?$/,
  waiting_on: /^(?:waiting for|waits)$/,
  verified: /^checked$/,
  tried: /^(?:what (?:didn t|did not) work|failed approaches|dead ends)$/,
  to_check: /^needs checking$/,
  next: new RegExp(
    `^(?:(?:immediate|recommended|suggested|exact|(?:action|open) items(?: and)?) )?next (?:immediate )?(?:steps?|actions?|tasks?|milestones?|priorities)${HARMLESS}$|^(?:(?:for )?(?:the )?next session(?: should| priorities)?|next up|up next|what s next|what to do next|action items|(?:建议的?)?下一步)$`,
  ),
};

const SEPARATOR = /[:：|([（]|\s[-–—]+\s|—/;
const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})/;
const HASHES = /^ {0,3}(#{1,6})[ \t]+(\S.*)/;
const UNDERLINE = /^(?:={3,}|-{3,})\s*$/;
const BANNER = /^(?:={2,}|-{3,}) *([^\s=|-].*)/;
const BARE_SESSION = /^(?:\**|\[(?:\w+ )?)(?:session|iteration) #?\d+\**(?:\s*$|\s*[\]:(–—-])/i;
const TAG = /^<(\/?)([a-z][a-z_-]{3,})>(.*)/;
const HTML = /^(?:details|summary|table|thead|tbody|body|html|head|style|script|code|span|center|strong)$/;
/** Deeper than any Markdown heading. */
export const LABEL_DEPTH = 9;

export interface Heading {
  /** The index of its line. */
  at: number;
  /** The index of the first line of its text. */
  start: number;
  depth: number;
  /** Empty for a closing tag, which only ends a section. */
  title: string;
  /** The text that follows a tag or a label on its line. */
  inline?: string;
}

/** For each line, whether it belongs to a code fence, and so is no heading or label. */
export function fencedLines(lines: readonly string[]): boolean[] {
  let open = "";
  return lines.map((line) => {
    const wasOpen = open !== "";
    if (!wasOpen) open = FENCE.exec(line)?.[1] ?? "";
    else if (line.trim().startsWith(open) && /^(?:`+|~+)$/.test(line.trim())) open = "";
    return wasOpen || open !== "";
  });
}

/** An entry's own text is escaped only against `#`, so `hashesOnly` reads one. */
export function headingsIn(lines: readonly string[], { hashesOnly = false } = {}): Heading[] {
  const fenced = fencedLines(lines);
  const isMarkdown = lines.some((line, at) => !fenced[at] && line.startsWith("## "));
  const closed = new Set(lines.flatMap((line) => /<\/([a-z_-]+)>\s*$/.exec(line)?.[1] ?? []));
  const headings: Heading[] = [];
  let openTag = "";
  for (const [at, line] of lines.entries()) {
    if (fenced[at]) continue;
    const add = (depth: number, title: string, start = at + 1, inline?: string): number =>
      headings.push({ at, start, depth: depth + (openTag ? 2 : 0), title: title.trim(), inline });
    const [, hashes, hashed = ""] = HASHES.exec(line) ?? [];
    const [, slash, tag = "", afterTag = ""] = TAG.exec(line) ?? [];
    const [, banner] = BANNER.exec(line) ?? [];
    const below = lines[at + 1] ?? "";
    if (hashes) add(hashes.length, hashed.replace(/\s#+\s*$/, ""));
    else if (hashesOnly) continue;
    else if (slash && tag === openTag) {
      openTag = "";
      add(2, "");
    } else if (!slash && !openTag && closed.has(tag) && !HTML.test(tag)) {
      add(2, tag.replace(/[_-]/g, " "), at + 1, afterTag.replace(`</${tag}>`, "").trim());
      if (!afterTag.includes(`</${tag}>`)) openTag = tag;
    } else if (BARE_SESSION.test(banner ?? line) || (banner && !isMarkdown && /\d{4}/.test(banner))) {
      add(isMarkdown && !banner ? LABEL_DEPTH : 1, withoutRule(banner ?? line));
    } else if (banner) add(2, withoutRule(banner));
    else if (UNDERLINE.test(below) && isUnderlined(line, lines[at - 1] ?? ""))
      add(below.startsWith("=") && headings.length === 0 ? 1 : 2, line, at + 2);
  }
  return headings;
}

function withoutRule(text: string): string {
  return text.replace(/(?<![\s=-])[\s=-]+$/, "");
}

/** Prose, a list or "Goal: text" with a rule right under it is no heading. */
function isUnderlined(line: string, above: string): boolean {
  return /^[^\s*+|>=-]/.test(line) && !/:\s+\S/.test(line) && (!above.trim() || UNDERLINE.test(above));
}

/** "3. 🚀 Next steps:" gives "next steps". */
export function wordsIn(text: string): string {
  const words = text.toLowerCase().match(/\p{L}+/gu);
  return words?.join(" ") ?? "";
}

/** The words of each part of a heading. "Part 2: login (archived)" has three. */
export function partsOf(title: string): string[] {
  return title.split(SEPARATOR).map(wordsIn).filter(Boolean);
}

const FIELD_BY_WORDS = new Map(
  FIELDS.flatMap((field) =>
    [field, REPORT_FIELDS[field].heading].map((name) => [wordsIn(name), field] as const),
  ),
);

/** The field that a heading's first part names. */
export function fieldOf(title: string): NoteField | undefined {
  const [words = ""] = partsOf(title);
  const field = FIELD_BY_WORDS.get(words) ?? FIELDS.find((each) => OTHER_HEADINGS[each]?.test(words));
  // These two close things, so "Closed: three bugs" and "Outcome: done" of some part must not pass for them.
  const closes = field === "resolves" || field === "outcome";
  return closes && wordsIn(title.replace(/\(.*\)/, "")) !== words ? undefined : field;
}

/** What a heading says after its first part: "half done" of "Current status: half done". */
export function restOf(title: string): string {
  const name = /\p{L}/u.exec(title)?.index ?? 0;
  const at = title.slice(name).search(SEPARATOR);
  return at < 0 ? "" : title.slice(name + at).replace(/^(?:[\s:：|–—-]|\*\*(?=\s|$))+/, "");
}

export function isHarmless(remark: string): boolean {
  return REMARK.test(` ${wordsIn(remark)}`.trimEnd());
}

/** The headings that each one is under, outermost first. */
export function parentsOf<Each extends Pick<Heading, "depth">>(headings: readonly Each[]): Map<Each, Each[]> {
  let open: Each[] = [];
  return new Map(
    headings.map((heading) => {
      const parents = open.filter(({ depth }) => depth < heading.depth);
      open = [...parents, heading];
      return [heading, parents];
    }),
  );
}

/** Lines by their indexes, without `to`. */
export interface Span {
  from: number;
  to: number;
}

export function linesIn(spans: readonly Span[]): Set<number> {
  return new Set(spans.flatMap(({ from, to }) => Array.from({ length: to - from }, (_, n) => from + n)));
}

/** Where the section of `headings[index]` ends, with the sections under it. */
export function endOf(headings: readonly Heading[], index: number, lines: readonly string[]): number {
  const depth = headings[index]?.depth ?? 0;
  let after = index + 1;
  while ((headings[after]?.depth ?? -1) > depth) after++;
  return headings[after]?.at ?? lengthOf(lines);
}

export function lengthOf(lines: readonly string[]): number {
  return lines.length - Number(lines.at(-1) === "");
}
