/** The part of a brief that comes from the transcript: the work in hand when the session stopped. */
import { count, headedList, oneLine } from "../../../core/text.ts";
import { eventsOfKind, type Story } from "../../../core/transcript/story.ts";
import { type EarlierBrief, isLineagesOwn, LABELS, requestLine, SUPERSEDED } from "./earlier-brief.ts";
import {
  isInquiry,
  isLasting,
  isOnlyRules,
  isRefusal,
  isWorthShowing,
  lastPart,
  type Request,
  requestsIn,
  rulesIn,
  saysSomething,
  startAndEnd,
} from "./requests.ts";
import { fitting, leftOut, type Section } from "./section.ts";

/** The characters that each part may take. */
const ROOM = {
  goal: 800,
  specification: 1800,
  request: 280,
  requests: 1100,
  rules: 700,
  summary: 600,
  words: 1100,
  toDos: 700,
};
const REQUESTS = 7;
/** A shorter message is a remark on the way. */
const CONCLUSION_CHARACTERS = 250;

export interface Conversation {
  story: Story;
  earlier: EarlierBrief | undefined;
  /** All that the user said, with what an earlier brief passed on. */
  requests: Request[];
  /** The last request for work, or else the last question, or else the last message of any kind. */
  goal: Request | undefined;
  /** The last request that said something, if it is only a question. */
  asked: Request | undefined;
}

/** What the log has since proved wrong. */
export interface Refutations {
  /** The time of the newest one. What the session concluded before it is superseded. */
  newestAt: number;
  /** Text without the sentences that are a refuted claim. */
  strike: (text: string) => string;
}

export function conversationOf(story: Story, earlier: EarlierBrief | undefined): Conversation {
  const events = story.events.filter((each) => each.kind !== "prompt" || !isLineagesOwn(each.text));
  const own = requestsIn({ events });
  const requests = [...(earlier?.requests ?? []), ...own];
  const meant = own.filter((each) => !isRefusal(each));
  const last = meant.findLast(namesSomething);
  const asked = last && isInquiry(last.text) ? last : undefined;
  return {
    story,
    earlier,
    requests,
    goal: workAmong(meant) ?? earlier?.goal ?? asked ?? meant.findLast(isWorthShowing) ?? meant[0],
    asked,
  };
}

function namesSomething({ text }: Request): boolean {
  return saysSomething(text) && !isOnlyRules(text);
}

/** When the user only asked a question, and then agreed to what the agent offered, that offer is the work. */
function workAmong(requests: readonly Request[]): Request | undefined {
  let work: Request | undefined;
  let hasAsked = false;
  for (const each of requests) {
    if (isInquiry(each.text)) hasAsked ||= namesSomething(each);
    else if (namesSomething(each) || (hasAsked && each.question)) [work, hasAsked] = [each, false];
  }
  return work;
}

/** It fits the 320 characters of a brief's first line. */
export function goalLine({ text, question, during }: Request): string {
  const short = oneLine(text, 200);
  const line = requestLine(short, question && lastPart(question, 300 - short.length));
  return during && !question ? `${line} [said during: ${oneLine(during, 100)}]` : line;
}

export function supersededMark(isSuperseded: boolean): string {
  return isSuperseded
    ? ` (${SUPERSEDED} wherever it rests on what is listed above as proved wrong or no longer decided, which came later)`
    : "";
}

/** The goal and the last message always fit, and the newest of the others fill the room. */
export function requestsSection({ requests: all, goal }: Conversation): Section {
  const newestFirst = all
    .filter((each) => isWorthShowing(each) && (each === all.at(-1) || !isOnlyRules(each.text)))
    .toReversed()
    .slice(0, REQUESTS);
  // The requests after a specification amend it, and make little sense without it.
  const specification = newestFirst.find(isSpecification);
  const roomFor = (each: Request): number => {
    if (each === specification) return each === goal ? ROOM.specification : ROOM.goal;
    return each === goal ? ROOM.goal : ROOM.request;
  };
  const lineOf = (each: Request): string => requestLine(startAndEnd(each.text, roomFor(each)), each.question);
  const others = newestFirst.filter((each) => each !== goal && each !== specification);
  const room = ROOM.requests - Math.min(ROOM.goal, goal?.text.length ?? 0) / 2;
  const shown = new Set([goal, specification, ...fitting(others, room, (each) => lineOf(each).length + 3)]);
  const lines = [
    ...new Set(
      all
        .filter((each) => shown.has(each))
        .map(lineOf)
        .toReversed(),
    ),
  ].toReversed();
  const isOnlyTheGoal = goal && lines.length === 1 && lines[0] === goalLine(goal);
  return {
    lines: isOnlyTheGoal
      ? []
      : headedList(
          `${LABELS.requests}${all.find((each) => shown.has(each)) === goal ? "" : " (those before the goal may be done)"}`,
          lines,
        ),
    leftOut: leftOut(all.length - lines.length, "message").map((each) => `${each} of the user's`),
  };
}

function isSpecification({ text }: Request): boolean {
  return /^(Implement the following plan|\(Approved this plan)|^#+ .*\n[^]*\n#+ /m.test(text);
}

/** `shown` is the rest of the brief. A rule of the goal's that it already quotes is not repeated. */
export function rulesSection({ requests, earlier, goal }: Conversation, shown: string): Section {
  // An earlier specification's instructions ended with it, unless they say otherwise.
  const rulesOf = (each: Request): string[] =>
    rulesIn(each.text).filter((rule) =>
      each === goal ? !shown.includes(rule) : !isSpecification(each) || isLasting(rule),
    );
  const own = requests.filter((each) => !earlier?.requests.includes(each) || each === earlier.goal);
  const rules = [...new Set([...(earlier?.rules ?? []), ...own.flatMap(rulesOf)].toReversed())];
  const ranked = rules.toSorted((a, b) => Number(isLasting(b)) - Number(isLasting(a)));
  const kept = fitting(ranked, ROOM.rules, (rule) => rule.length + 3);
  return {
    lines: headedList(
      `${LABELS.rules}, oldest first (some may have been for one step only)`,
      rules.filter((rule) => kept.includes(rule)).toReversed(),
    ),
    leftOut: leftOut(rules.length - kept.length, "rule"),
  };
}

/** What the summary says of the work then in hand is worth its room only until the next request. */
export function summarySection(
  { story, earlier, requests }: Conversation,
  refutations: Refutations,
): Section {
  const summary = eventsOfKind(story, "summary").at(-1) ?? {
    at: story.startedAt - 2,
    background: earlier?.summary ?? "",
    current: "",
  };
  const since = requests.filter(({ at, text }) => at > summary.at && saysSomething(text)).length;
  const parts: [text: string, room: number][] =
    since === 0 && summary.current
      ? [
          [summary.background, ROOM.summary / 2],
          [summary.current, summary.background ? ROOM.summary : 2 * ROOM.summary],
        ]
      : [[summary.background || summary.current, since > 3 ? ROOM.summary / 2 : ROOM.summary]];
  const lines = parts.map(([text, room], index) =>
    (index === 0 ? oneLine : startAndEnd)(refutations.strike(withoutMarkup(text)).replace(/^- /, ""), room),
  );
  const age = since > 0 ? `, as background from before the last ${count(since, "request")}` : "";
  const isSuperseded =
    summary.at < refutations.newestAt || (summary.at < story.startedAt && !!earlier?.superseded);
  return {
    lines: headedList(`${LABELS.summary}${age}${supersededMark(isSuperseded)}`, lines),
    leftOut:
      lines.join("").length < withoutMarkup(summary.background + summary.current).length / 2
        ? ["most of the summary"]
        : [],
  };
}

/** Code is in the files, and emphasis takes room. */
function withoutMarkup(text: string): string {
  return text
    .replace(/```.*?```/gs, (block) => (block.length > 120 ? "[code]" : block))
    .replace(/\*\*|^#+ |^\|[-| :]+\|$/gm, "");
}

export function planSection({ story, earlier, requests }: Conversation, { strike }: Refutations): Section {
  const { at, steps } = eventsOfKind(story, "plan").at(-1) ?? {
    at: story.startedAt,
    steps: earlier?.plan ?? [],
  };
  const lines = steps.map((step) => oneLine(strike(step), 160));
  const shown = fitting(lines, ROOM.toDos, (line) => line.length + 3);
  const since = requests.filter((each) => each.at > at && saysSomething(each.text)).length;
  const isInherited = eventsOfKind(story, "plan").length === 0;
  const updated = isInherited ? "by the session before it" : since > 0 && `${count(since, "request")} ago`;
  return {
    lines: headedList(
      `${LABELS.plan}${updated ? ` (last updated ${updated}, so some may be done)` : ""}`,
      shown,
    ),
    leftOut: leftOut(lines.length - shown.length, "to-do"),
  };
}

/**
 * The agent's last words. In mid-turn they are short remarks between calls, so it adds those before them, and
 * the turn's longest, which is most often what it found.
 */
export function wordsSection(
  { story, earlier, requests, goal }: Conversation,
  refutations: Refutations,
): Section {
  const all = eventsOfKind(story, "words");
  const last = all.at(-1);
  const asked = requests.findLast(({ at }) => at <= (last?.at ?? 0))?.at ?? 0;
  const turn = all.filter(({ at }) => at >= Math.min(asked, goal?.at ?? asked));
  const longest = turn.toSorted((a, b) => b.text.length - a.text.length)[0];
  const isConclusion = !story.cutShort && (last?.text.length ?? 0) >= CONCLUSION_CHARACTERS;
  const remarks = turn
    .filter(({ at }) => at >= asked)
    .slice(-3)
    .toReversed();
  const found = longest && longest.text.length >= CONCLUSION_CHARACTERS ? longest : undefined;
  const ranked = [...new Set(isConclusion ? [last] : [last, found, ...remarks])].filter(
    (each) => each !== undefined,
  );
  const quote = (text: string, room: number): string =>
    startAndEnd(refutations.strike(withoutMarkup(text)), room);
  const lineOf = ({ text }: { text: string }): string =>
    quote(text, isConclusion ? ROOM.words : ROOM.words * 0.6);
  const kept = fitting(ranked, ROOM.words, (each) => lineOf(each).length);
  const shown = all.filter((each) => kept.includes(each));
  const isBeforeRequest = last !== undefined && (requests.at(-1)?.at ?? 0) > last.at;
  const mark = supersededMark((shown[0]?.at ?? 0) < refutations.newestAt);
  // The earlier session's state matters while its goal is still the goal.
  const before = earlier && goal && earlier.requests.includes(goal) ? quote(earlier.state, ROOM.words) : "";
  const wasSuperseded = !!earlier?.superseded || story.startedAt < refutations.newestAt;
  return {
    lines: [
      ...headedList(`${LABELS.before}${supersededMark(wasSuperseded)}`, [before]),
      ...headedList(
        `${LABELS.words}${isBeforeRequest ? ", from before the last request" : ""}${mark}`,
        shown.map(lineOf),
      ),
    ],
    leftOut: leftOut(all.length - shown.length, "message").map((each) => `${each} of the agent's`),
  };
}

/** Says that the session stopped in mid-turn, and what was under way. `local` shortens a path. */
export function cutShortLine({ cutShort, events }: Story, local: (text: string) => string): string[] {
  if (!cutShort) return [];
  const cause = {
    silence: "its transcript just ends, so it was killed or is still running",
    user: "the user interrupted it",
    error: `an error ended it${cutShort.message ? ` (${oneLine(cutShort.message, 160)})` : ""}`,
  }[cutShort.by];
  const calls = cutShort.calls.map(({ tool, subject, edits }) =>
    edits
      ? `an edit of ${oneLine(local(subject), 160)}, which may or may not have been made`
      : `${tool}${subject && ` \`${oneLine(local(subject), 160)}\``}`,
  );
  const turn = events.slice(events.findLastIndex(({ kind }) => kind === "prompt") + 1);
  const edited = eventsOfKind({ events: turn }, "file").filter(({ use }) => use !== "read");
  const isAnswered =
    events.findLast(({ kind }) => ["prompt", "interjection", "words"].includes(kind))?.kind === "words";
  const lastEdit = edited.at(-1);
  return [
    [
      `${LABELS.stopped}: ${cause}.`,
      !isAnswered && "It had not answered the last request.",
      calls.length > 0 &&
        `Under way, with no result: ${calls.slice(0, 3).join("; ")}${calls.length > 3 ? ` and ${calls.length - 3} more` : ""}.`,
      lastEdit &&
        `That turn had edited ${count(new Set(edited.map(({ path }) => path)).size, "file")}, last ${local(lastEdit.path)}, so the change may be half-made.`,
    ]
      .filter(Boolean)
      .join(" "),
  ];
}
