/** Finds the sessions of a progress file, and which of them is the newest. */
import { fieldOf, type Heading, lengthOf, parentsOf, partsOf, type Span, wordsIn } from "./note-headings.ts";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH = `(?<month>${MONTHS.join("|")})[a-z]*\\.?`;
const DATES = [
  /(?<year>\d{4})[-/.年](?<month>\d\d?)[-/.月](?<day>\d\d?)/,
  new RegExp(`\\b${MONTH} (?<day>\\d\\d?)(?:st|nd|rd|th)?,? (?<year>\\d{4})`, "i"),
  new RegExp(`\\b(?<day>\\d\\d?) ${MONTH},? (?<year>\\d{4})`, "i"),
];
/** 01/02/2030 marks a session, but may be in January or February. */
const AMBIGUOUS_DATE = /\b\d\d?[/.]\d\d?[/.]\d{4}\b/;
const SESSION_NUMBER = /(?<!\bend (?:of )?)\b(?:session|iteration)\W{1,3}(\d{1,4})\b(?![-/.]\d)/i;
const LATEST = /^(?:current|latest|this) session$/;
const DATE_LINE = /^\W*date\b/i;

const OPENS_WITH_STAMP = new RegExp(
  `^\\P{L}*(?:\\d{4}|${MONTH} \\d|(?!from )(?:\\w+ )?session|iteration)`,
  "iu",
);
/** "Release planned for 2030-02-01" is about a day to come. */
const PLANNED = "\\b(?:planned|scheduled|upcoming|due|deadline|target(?: date)?|eta)\\b";
const PLANNED_DATE = new RegExp(`${PLANNED}\\W+(?:(?:for|on|by) )?(?:\\d|${MONTH} \\d)`, "i");
const FIRST_FIGURE = new RegExp(`\\d|\\b${MONTH} \\d`, "i");
const TIME = /(?<![\d:])(\d\d?):(\d\d)(?::\d\d)?\s*([ap]m)?/i;
const STEP = /\b(?:task|part|phase|step|round|US)\W(\d+)/i;

export interface Session extends Span {
  title: string;
  /** These order it, where its heading gives them. */
  number?: number;
  date?: number;
  minutes?: number;
  /** The 4 of "Task 4". */
  step?: number;
  isLatest: boolean;
}

/** Whether a heading has a date or a session's number, or says that it is the latest session. */
export function namesSession(title: string): boolean {
  const isDated = dateIn(title) !== undefined || AMBIGUOUS_DATE.test(title);
  return isDated || SESSION_NUMBER.test(title) || LATEST.test(partsOf(title)[0] ?? "");
}

/** Empty unless there are at least two. */
export function sessionsIn(headings: readonly Heading[], lines: readonly string[]): Session[] {
  const starts = startsIn(headings, lines);
  const [first] = starts;
  // Two headings that happen to carry a date are not yet a series.
  const isSeries =
    starts.length > 2 || starts.some(({ title }) => OPENS_WITH_STAMP.test(title) || fieldOf(title));
  if (!first || starts.length < 2 || !isSeries) return [];

  // Where "## Next" comes again after each "## Session", a session's own headings are at its level.
  const isStart = new Set(starts);
  const beside = headings.filter(
    (each) => each.at > first.at && each.depth === first.depth && !isStart.has(each),
  );
  const isFlat = new Set(beside.map(({ title }) => fieldOf(title) ?? wordsIn(title))).size < beside.length;
  const sessions: Session[] = [];
  let open: { session: Session; depth: number } | undefined;
  for (const heading of headings) {
    if (open && (isStart.has(heading) || heading.depth < open.depth + Number(!isFlat))) {
      open.session.to = heading.at;
      open = undefined;
    }
    if (!isStart.has(heading)) continue;
    const session = {
      from: heading.at,
      to: lengthOf(lines),
      title: heading.title,
      ...orderIn(stampOf(heading, lines)),
    };
    sessions.push(session);
    open = { session, depth: heading.depth };
  }
  // Numbers that begin again, as with two agents in one file, give no order.
  const numbers = sessions.flatMap(({ number }, index) =>
    number === sessions[index - 1]?.number ? [] : (number ?? []),
  );
  return new Set(numbers).size === numbers.length
    ? sessions
    : sessions.map((each) => ({ ...each, number: undefined }));
}

/** The newest session, with any that continues it under the same number. Undefined when their order is in doubt. */
export function newestOf(sessions: readonly Session[]): Session[] | undefined {
  const newest = lastOf(sessions);
  return newest?.[0] && mayBeNoSession(newest[0], sessions) ? undefined : newest;
}

/** Whether a dated heading speaks of a plan, or breaks the form of the others, as "Launch 2030-02-01" may. */
function mayBeNoSession(session: Session, sessions: readonly Session[]): boolean {
  const { title } = session;
  if (/\b(?:session|iteration)\b/i.test(title) || fieldOf(title)) return false;
  const leadOf = (each: Session): string => wordsIn(each.title.split(FIRST_FIGURE, 1)[0] ?? "");
  const others = sessions.filter((each) => each !== session);
  const leads = new Set(others.map(leadOf));
  const hasForm = leads.size === 1 || others.every((each) => OPENS_WITH_STAMP.test(each.title));
  return new RegExp(PLANNED, "i").test(title) || (hasForm && !leads.has(leadOf(session)));
}

function lastOf(sessions: readonly Session[]): Session[] | undefined {
  const latest = sessions.filter(({ isLatest }) => isLatest);
  if (sessions.length === 0 || latest.length === 1) return latest;
  const ofLastDay = highest(sessions, "date");
  if (ofLastDay.length === 1) return ofLastDay;
  const best = highest(highest(ofLastDay, "number"), "minutes");
  // A highest number in the middle of the file suggests that the numbers count something else.
  if (best.length === 1 || best.every(({ number }) => number !== undefined))
    return best.some((each) => each === ofLastDay[0] || each === ofLastDay.at(-1)) ? best : undefined;
  // The rest go by the direction in which the file grows.
  for (const key of ["date", "number", "step"] as const) {
    const values = sessions.flatMap((each) => each[key] ?? []);
    const growth = (values.at(-1) ?? 0) - (values[0] ?? 0);
    if (growth !== 0) return growth > 0 ? best.slice(-1) : best.slice(0, 1);
  }
  return undefined;
}

/** All of them, if any lacks the key. */
function highest(sessions: readonly Session[], key: "date" | "number" | "minutes"): Session[] {
  const values = sessions.flatMap((each) => each[key] ?? []);
  const most = values.reduce((a, b) => Math.max(a, b), 0);
  return sessions.filter((each) => values.length < sessions.length || each[key] === most);
}

/** The headings that open sessions. A dated title does not, nor a lone "Status (date)", nor a dated step or plan. */
function startsIn(headings: readonly Heading[], lines: readonly string[]): Heading[] {
  const parents = parentsOf(headings);
  const isList = ({ title }: Heading): boolean => ![undefined, "state"].includes(fieldOf(title));
  const isTitle = (each: Heading): boolean =>
    each === headings[0] &&
    !SESSION_NUMBER.test(each.title) &&
    headings.every((other) => other === each || other.depth > each.depth);
  const stamped = headings.filter(
    (each, index) =>
      namesSession(stampOf(each, lines)) &&
      !isTitle(each) &&
      (OPENS_WITH_STAMP.test(each.title) || !PLANNED_DATE.test(each.title)) &&
      !(DATE_LINE.test(each.title) && headings[index - 1]?.start === each.at) &&
      ![each, ...(parents.get(each) ?? [])].some(isList),
  );
  const statuses = stamped.filter(({ title }) => fieldOf(title));
  const candidates = new Set(stamped.filter((each) => statuses.length > 1 || each !== statuses[0]));
  // A heading inside a session is part of it, unless it plainly opens another.
  return [...candidates].filter((each) => {
    const outer = parents.get(each)?.find((parent) => candidates.has(parent));
    const [own, outers] = [each, outer].map((heading) => orderIn(heading?.title ?? "").number);
    return !outer || (OPENS_WITH_STAMP.test(each.title) && own !== undefined && own !== outers);
  });
}

/** A heading, with the "Date:" line right under it. */
function stampOf({ title, start }: Heading, lines: readonly string[]): string {
  return `${title}: ${lines.slice(start, start + 2).find((line) => DATE_LINE.test(line)) ?? ""}`;
}

function orderIn(stamp: string): Omit<Session, keyof Span | "title"> {
  const [number, step] = [SESSION_NUMBER, STEP]
    .map((form) => form.exec(stamp)?.[1])
    .map((digits) => (digits ? Number(digits) : undefined));
  const [, hour, minute, half] = TIME.exec(stamp) ?? [];
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const minutes = hour ? hours * 60 + Number(minute) : undefined;
  return { number, step, minutes, date: dateIn(stamp), isLatest: LATEST.test(partsOf(stamp)[0] ?? "") };
}

function dateIn(text: string): number | undefined {
  const { year, month = "", day } = DATES.map((form) => form.exec(text)).find(Boolean)?.groups ?? {};
  const monthNumber = Number(month) || MONTHS.indexOf(month.toLowerCase()) + 1;
  return year ? Number(year) * 10_000 + monthNumber * 100 + Number(day) : undefined;
}
