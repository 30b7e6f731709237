/** A run's progress on stderr: plain lines, and on a terminal a live footer beneath them. */
import { createLogUpdate } from "log-update";
import stringWidth from "string-width";
import type { Action } from "../../../core/actions.ts";
import type { Event } from "../../../core/events.ts";
import { dueActions, type Journey, visitNumbered } from "../../../core/journey/state.ts";
import { shortIdsOf } from "../../../core/short-ids.ts";
import { formatSeconds, oneLine } from "../../../core/text.ts";
import { visitLabelOf } from "../../../core/tree-chart.ts";
import { NO_USAGE, sumUsage, type Usage, usageText } from "../../../core/usage.ts";
import type { Progress } from "../../../runner/context.ts";
import { printable } from "../../../system/secrets/mask.ts";
import { fitted, forTerminal, noteText, paint, wrapped } from "../terminal.ts";
import { progressLinesOf } from "./progress-lines.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 120;
const MARKS = {
  plain: ["dim", "·"],
  good: ["green", "✓"],
  bad: ["red", "✗"],
  warning: ["yellow", "!"],
} as const;

const ACTIVITY_TEXTS: Record<Action["kind"], string> = {
  prepare: "setting up the clone",
  survey: "choosing its memory",
  turn: "the agent is working",
  sleep: "waiting",
  gate: "checking the exit, and running the tests",
  check: "running the check",
  score: "scoring",
  save: "saving its work",
  land: "testing the commit to land",
  adopt: "taking the winner's work",
  park: "parking",
};

const out = process.stderr;

const turnKey = ({ task, visit }: { task: string; visit: number }): string => `${visit} ${task}`;

/** Returns what to tell the reader once this progress has been shown, if anything. */
export type Narrator = (progress: Progress) => string | undefined;

export class LiveView {
  readonly #footer =
    out.isTTY && process.env.TERM !== "dumb" ? createLogUpdate(out, { showCursor: true }) : undefined;
  readonly #timer = this.#footer && setInterval(() => this.#draw(), FRAME_MS).unref();
  readonly #began = Date.now();
  /** The latest activity and usage of each turn in progress, by `turnKey`. */
  readonly #activity = new Map<string, string>();
  readonly #spending = new Map<string, Usage>();
  #spent = NO_USAGE;
  #progress = "";
  #stage = "Starting";
  #printedStage = "";
  readonly #journeys = new Map<string, Journey>();
  /** The line with which each waiting task was left. */
  readonly #waits = new Map<string, string>();
  readonly #several: boolean;
  readonly #narrate?: Narrator;
  #shortId = shortIdsOf([]);
  readonly #tagOf = createTagger();

  /** Set `several` when tasks run at the same time. Each line then names its task. */
  constructor({ several = false, narrate }: { several?: boolean; narrate?: Narrator } = {}) {
    this.#narrate = narrate;
    this.#several = several;
  }

  get seconds(): number {
    return (Date.now() - this.#began) / 1000;
  }

  show(progress: Progress): void {
    switch (progress.type) {
      case "tasks":
        this.#shortId = shortIdsOf(progress.statuses.map(({ task }) => task.id));
        this.#progress = `${progress.statuses.filter(({ state }) => state === "done").length}/${progress.statuses.length} done`;
        return;
      case "stage":
        this.#stage = progress.text;
        if (!this.#footer && progress.text !== this.#printedStage) this.printLine(progress.text);
        this.#printedStage = progress.text;
        return;
      case "activity":
        return void this.#activity.set(turnKey(progress), progress.text);
      case "spending":
        return void this.#spending.set(turnKey(progress), progress.usage);
      case "notice":
        return this.printLine(noteText(progress.text));
      case "event":
        this.#showEvent(progress.event, progress.journey);
        return this.#showNarration(this.#narrate?.(progress));
    }
  }

  close(): void {
    clearInterval(this.#timer);
    this.#footer?.clear();
  }

  #showEvent(event: Event, journey: Journey): void {
    if (dueActions(journey).length > 0) this.#journeys.set(event.task, journey);
    else this.#journeys.delete(event.task);
    this.#stage = "";
    if (event.type === "turn-ended") {
      this.#spent = sumUsage([this.#spent, event.turn.usage]);
      this.#activity.delete(turnKey(event));
      this.#spending.delete(turnKey(event));
    }
    const lines = progressLinesOf(event, journey);
    // A watch looks at a waiting task again and again, which is worth no line unless something has changed.
    const waitsAsBefore = this.#waits.get(event.task) === lines[0]?.text;
    if (event.type === "task-started" || (event.type === "task-resumed" && !this.#waits.has(event.task)))
      this.#showTitle(journey, event.type === "task-resumed");
    if (lines.length === 0 || waitsAsBefore) return;
    if (this.#waits.delete(event.task)) this.#showTitle(journey, true);
    if (["offered", "held", "paused"].includes(event.type) && lines[0])
      this.#waits.set(event.task, lines[0].text);
    for (const { step, text, tone } of lines) {
      const [colour, mark] = MARKS[tone];
      const [tag, label] = [this.#tag(journey), step ? `${step.padEnd(6)} ` : ""];
      const indent = " ".repeat(`  ${mark} ${tag}${label}`.length);
      this.printLine(
        this.#footer
          ? `  ${paint(colour, mark, out)} ${tag}${paint("dim", label, out)}${wrapped(text, indent, out).trimStart()}`
          : `[${this.#shortId(event.task)}] ${step ? `${step}: ` : ""}${text}`,
      );
    }
  }

  #showNarration(text: string | undefined): void {
    if (text) this.printLine(paint("cyan", wrapped(text, "  ", out), out));
  }

  #showTitle(journey: Journey, isResumed: boolean): void {
    const [id, title] = [this.#shortId(journey.task.id), oneLine(journey.task.title, 100)];
    const again = isResumed ? " (carrying on)" : "";
    this.printLine(
      this.#footer
        ? fitted(
            `${this.#several ? `  ${paint("cyan", "▸", out)} ${this.#tag(journey)}` : "\n"}${paint("bold", title, out)} ${paint("dim", `${this.#several ? "" : `[${id}]`}${again}`, out)}`,
            out,
          )
        : `[${id}] ${title}${again}`,
    );
  }

  #tag({ task }: Journey): string {
    return this.#several ? `${this.#tagOf(task.id)} ` : "";
  }

  /** Prints a permanent line above the footer. */
  printLine(text: string): void {
    this.#footer?.clear();
    out.write(`${forTerminal(text)}\n`);
  }

  #draw(): void {
    const spinner = paint("cyan", SPINNER.charAt(Math.floor(Date.now() / FRAME_MS) % SPINNER.length), out);
    const busy = [...this.#journeys.values()].flatMap((journey) =>
      dueActions(journey).map((action) => this.#tag(journey) + this.#activityText(journey, action)),
    );
    // A footer taller than the terminal could not be erased.
    const doing = this.#stage ? [this.#stage] : busy.slice(0, Math.max(1, (out.rows || 24) - 3));
    const totals = [
      this.#progress,
      formatSeconds(Math.floor(this.seconds)),
      usageText(sumUsage([this.#spent, ...this.#spending.values()])),
    ];
    const lines = [
      ...doing.map((text) => `  ${spinner} ${clipped(text, 5)}`),
      paint("dim", clipped(totals.filter(Boolean).join(" · "), 1), out),
    ];
    this.#footer?.(forTerminal(lines.join("\n")));
  }

  #activityText(journey: Journey, action: Action): string {
    if (!("visit" in action)) return ACTIVITY_TEXTS[action.kind];
    const left =
      action.kind === "sleep"
        ? ` ${formatSeconds(Math.max(0, Math.ceil((Date.parse(action.until) - Date.now()) / 1000)))} more`
        : "";
    return `${visitLabelOf(visitNumbered(journey, action.visit)).padEnd(6)} ${oneLine(this.#activity.get(turnKey({ task: journey.task.id, visit: action.visit })) ?? ACTIVITY_TEXTS[action.kind], 300)}${left}`;
  }
}

/** Cuts text to fit one row of the terminal, less `margin` columns. */
function clipped(text: string, margin: number): string {
  const characters = Array.from(printable(text));
  const room = (out.columns || 80) - margin;
  if (stringWidth(characters.join("")) <= room) return characters.join("");
  characters.length = Math.min(characters.length, Math.max(0, room));
  while (characters.length > 0 && stringWidth(characters.join("")) >= room) characters.pop();
  return `${characters.join("")}…`;
}

const TAG_WIDTH = 16;

/**
 * Returns a function that gives each task id a short tag of fixed width, for interleaved lines. Ids that would
 * get the same tag are numbered in the order that they are first seen.
 */
export function createTagger(): (id: string) => string {
  const alike = new Map<string, string[]>();
  return (id) => {
    const cut = oneLine(id, TAG_WIDTH);
    const ids = alike.get(cut) ?? [];
    if (!ids.includes(id)) ids.push(id);
    alike.set(cut, ids);
    const number = String(ids.indexOf(id) + 1);
    return (number === "1" ? cut : oneLine(id, TAG_WIDTH - number.length) + number).padEnd(TAG_WIDTH);
  };
}
