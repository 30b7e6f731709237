/**
 * Whether a heading's task is done, and the edits that change that. A mark in its heading, its status line or its box in
 * a list of tasks decides. With none of those its steps do, and with no steps it has no mark.
 */
import { type BacklogItem, insertion, type Splice } from "../../format.ts";
import { statusMeaningOf } from "../../vocabulary.ts";
import { DONE, marking } from "../item.ts";
import { type Checkbox, withParents } from "../outline.ts";
import type { Heading, HeadingMark } from "./heading.ts";
import type { PlanTask } from "./plan.ts";
import { rewritten, type Status, type StatusLine } from "./status.ts";

export type TaskState = Pick<BacklogItem, "done" | "onHold" | "markless" | "tick" | "untick">;

/** How a plan writes its statuses. */
export interface Habits {
  lines: Map<PlanTask, StatusLine>;
  /** The first status of each meaning, in a line and in a heading. */
  doneLine: string | undefined;
  openLine: string | undefined;
  doneMark: HeadingMark | undefined;
  openMark: HeadingMark | undefined;
}

export function habitsOf(tasks: readonly PlanTask[]): Habits {
  const lines = statusLinesOf(tasks);
  const marks = tasks.flatMap(({ heading }) => heading?.marks ?? []);
  const worded = [...lines.values()].filter(({ isFlag }) => !isFlag);
  const isUnbegun = ({ meaning, written }: Status): boolean =>
    meaning === "open" && !/progress|wip|partial|🚧|🔄/iu.test(written);
  return {
    lines,
    doneLine: worded.find(({ meaning }) => meaning === "done")?.written,
    openLine: worded.find(isUnbegun)?.written,
    doneMark: marks.find(({ meaning }) => meaning === "done"),
    openMark: marks.find(isUnbegun),
  };
}

/**
 * "status: active" may be a field of what is to be built. So a line counts if it is bold, a flag, or first in its
 * section, or if most tasks have its like. Unknown words count only where a like line has known ones.
 */
function statusLinesOf(tasks: readonly PlanTask[]): Map<PlanTask, StatusLine> {
  const linesOf = ({ heading, parts }: PlanTask): StatusLine[] =>
    parts.flatMap((part) => part.statusLines.filter(({ isFlag }) => isFlag || part === heading));
  const styleOf = ({ lead }: StatusLine): string => lead.replace(/^.*[|·•] |[[*_`"\s]+$/gu, "");
  const known = new Set(
    tasks
      .flatMap(linesOf)
      .filter(({ meaning }) => meaning)
      .map(styleOf),
  );
  const counts = new Map<string, number>();
  for (const task of tasks)
    for (const style of new Set(linesOf(task).map(styleOf))) counts.set(style, (counts.get(style) ?? 0) + 1);

  const found = new Map<PlanTask, StatusLine>();
  for (const task of tasks) {
    const firstEnd = task.heading?.section.lines[0]?.end ?? 0;
    const counted = linesOf(task).filter((line) => {
      const like = counts.get(styleOf(line)) ?? 0;
      const standsOut =
        line.isFlag ||
        /\*\*S|^S/.test(line.lead) ||
        (line.start < firstEnd &&
          line.start < (task.steps[0]?.offset ?? Infinity) &&
          !/^[-*+] /.test(line.lead));
      return known.has(styleOf(line)) && (standsOut || (like > 1 && like * 2 > tasks.length));
    });
    const line = counted.find(({ isFlag }) => isFlag) ?? counted[0];
    if (line) found.set(task, line);
  }
  return found;
}

export function stateOf(source: string, task: PlanTask, habits: Habits): TaskState {
  const { heading, listing, steps } = task;
  const line = habits.lines.get(task);
  const marks = heading?.marks ?? [];
  const statuses: Status[] = line ? [...marks, line] : marks;
  const boxes = listing ? [listing, ...steps] : steps;
  const hasOwn = statuses.length > 0 || listing !== undefined;
  const held = statuses.find(({ meaning }) => meaning !== "open" && meaning !== "done");
  const onHold = held
    ? held.written.toLowerCase()
    : heading?.isStruck || listing?.text.startsWith("~~")
      ? "struck out"
      : undefined;

  if (!hasOwn && steps.length === 0) {
    const filed = task.isFiled ? "done" : heading && filedAs(heading);
    const { doneMark } = habits;
    // Where finished headings are marked, a bare one is open, and takes the same mark.
    if (!heading || !doneMark || filed === "done")
      return {
        done: filed === "done",
        onHold: onHold ?? filed,
        markless: true,
        tick: () => [],
        untick: () => [],
      };
    const tick = (): Splice[] => [markedLike(source, heading, doneMark)];

    return { done: false, onHold: onHold ?? filed, tick, untick: () => [] };
  }

  const isDone = ({ meaning }: Status): boolean => meaning === "done";
  const edits = (done: boolean): Splice[] =>
    [
      ...boxes.filter((box) => isTicked(box) !== done).map((box) => marking(box, done ? "x" : " ")),
      ...marks.filter((mark) => isDone(mark) !== done).map((mark) => remarked(mark, done, habits)),
      ...(line && isDone(line) !== done
        ? [
            {
              start: line.start,
              end: line.end,
              text: rewritten(
                line.written,
                done,
                line.isFlag ? undefined : done ? habits.doneLine : habits.openLine,
              ),
            },
          ]
        : []),
    ].sort((a, b) => a.start - b.start);
  return {
    done: hasOwn
      ? statuses.some(isDone) || (listing !== undefined && isTicked(listing))
      : steps.every(isTicked),
    onHold,
    tick: () => edits(true),
    untick: () => edits(false),
  };
}

export function isTicked({ mark }: Checkbox): boolean {
  return DONE.test(mark);
}

/** The other heading's date or remark is not copied. */
function markedLike(source: string, { start, end, label }: Heading, mark: HeadingMark): Splice {
  const whole = source.slice(mark.whole.start, mark.whole.end);
  if (!mark.leads) {
    const hasRemark = /[\d(]/.test(source.slice(mark.end, mark.whole.end));
    return insertion(
      end,
      hasRemark ? (/^\p{L}/u.test(mark.written) ? ` (${mark.written})` : ` ${mark.written}`) : whole,
    );
  }
  const lead =
    mark.followsLabel && label?.lead.endsWith(" ") && source.startsWith(label.lead, start) ? label.lead : "";
  return insertion(start + lead.length, whole);
}

/** A status is replaced only by one of its own shape, since "✅" and "DONE" are not marks in the same places. */
function remarked({ start, end, written, whole }: HeadingMark, done: boolean, habits: Habits): Splice {
  const usual = (done ? habits.doneMark : habits.openMark)?.written;
  if (!done && !usual && !written.startsWith("[")) return { ...whole, text: "" };
  const shapeOf = (text = ""): string =>
    text
      .replace(/\[.?\]/, "[")
      .replace(/\p{So}\ufe0f?/u, "+")
      .replace(/\p{L}.*/u, "a");
  return {
    start,
    end,
    text: rewritten(written, done, shapeOf(usual) === shapeOf(written) ? usual : undefined),
  };
}

/** "done" under a heading such as "Completed", and the heading's word under one such as "Deferred". */
export function filedAs({ section }: Heading): string | undefined {
  for (const { title, level } of withParents(section.parent)) {
    const word = title
      .slice(0, 40)
      .replace(/[^\p{L} ]/gu, "")
      .trim()
      .toLowerCase()
      .replace(/ (?:tasks|items|work|features|phases)$/, "");
    const meaning =
      word && level > 1 && !/^(?:testing|review|draft|pinned)$/.test(word)
        ? statusMeaningOf(word)
        : undefined;
    if (
      meaning === "done" ||
      (level > 1 && (/^(?:completed|finished|shipped) /.test(word) || title.endsWith("✅")))
    )
      return "done";
    if (meaning === "on-hold") return word;
  }
  return undefined;
}
