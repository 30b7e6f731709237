/** A run's progress on stderr: plain lines, and on a terminal a live footer beneath them. */
import { createLogUpdate } from "log-update";
import stringWidth from "string-width";
import type { Action } from "../../../core/actions.ts";
import type { Event } from "../../../core/events.ts";
import { dueActions, type Journey, visitNumbered } from "../../../core/journey/state.ts";
import { formatSeconds, oneLine } from "../../../core/text.ts";
import { labelOf } from "../../../core/tree-chart.ts";
import { NO_USAGE, sumUsage, type Usage, usageText } from "../../../core/usage.ts";
import type { Progress } from "../../../runner/context.ts";
import { printable } from "../../../system/process/output.ts";
import { finished, paint } from "../terminal.ts";
import { beatsOf } from "./story.ts";
import { tagger } from "./tags.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 120;
const MARKS = {
  plain: ["dim", "·"],
  good: ["green", "✓"],
  bad: ["red", "✗"],
  warning: ["yellow", "!"],
} as const;

const DOING: Record<Action["kind"], string> = {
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

export class LiveView {
  readonly #footer =
    out.isTTY && process.env.TERM !== "dumb" ? createLogUpdate(out, { showCursor: true }) : undefined;
  readonly #timer = this.#footer && setInterval(() => this.#draw(), FRAME_MS).unref();
  readonly #began = Date.now();
  /** For the turns that are under way, by task and visit. */
  readonly #activity = new Map<string, string>();
  readonly #spending = new Map<string, Usage>();
  #spent = NO_USAGE;
  #progress = "";
  #stage = "Starting";
  readonly #journeys = new Map<string, Journey>();
  readonly #several: boolean;
  readonly #tagOf = tagger();

  /** With `several` tasks at once, each line must name its own. */
  constructor({ several = false } = {}) {
    this.#several = several;
  }

  get seconds(): number {
    return (Date.now() - this.#began) / 1000;
  }

  take(progress: Progress): void {
    switch (progress.type) {
      case "tasks":
        this.#progress = `${progress.statuses.filter(({ state }) => state === "done").length}/${progress.statuses.length} done`;
        return;
      case "stage":
        this.#stage = progress.text;
        return this.#footer ? undefined : this.say(progress.text);
      case "activity":
        return void this.#activity.set(turnKey(progress), progress.text);
      case "spending":
        return void this.#spending.set(turnKey(progress), progress.usage);
      case "notice":
        return this.say(`${paint("yellow", "note:", out)} ${progress.text}`);
      case "event":
        return this.#event(progress.event, progress.journey);
    }
  }

  close(): void {
    clearInterval(this.#timer);
    this.#footer?.clear();
  }

  #event(event: Event, journey: Journey): void {
    if (dueActions(journey).length > 0) this.#journeys.set(event.task, journey);
    else this.#journeys.delete(event.task);
    this.#stage = "";
    if (event.type === "turn-ended") {
      this.#spent = sumUsage([this.#spent, event.turn.usage]);
      this.#activity.delete(turnKey(event));
      this.#spending.delete(turnKey(event));
    }
    const { id, title } = journey.task;
    if (event.type === "task-started" || event.type === "task-resumed") {
      const again = event.type === "task-resumed" ? " (carrying on)" : "";
      this.say(
        this.#footer
          ? `${this.#several ? `  ${paint("cyan", "▸", out)} ${this.#tag(journey)}` : "\n"}${paint("bold", oneLine(title, 100), out)} ${paint("dim", `${this.#several ? "" : id}${again}`, out)}`
          : `[${id}] ${oneLine(title, 100)}${again}`,
      );
    }
    for (const { step, text, tone } of beatsOf(event, journey)) {
      const [colour, mark] = MARKS[tone];
      this.say(
        this.#footer
          ? `  ${paint(colour, mark, out)} ${this.#tag(journey)}${step ? `${paint("dim", step.padEnd(6), out)} ` : ""}${text}`
          : `[${id}] ${step ? `${step}: ` : ""}${text}`,
      );
    }
  }

  #tag({ task }: Journey): string {
    return this.#several ? `${this.#tagOf(task.id)} ` : "";
  }

  /** A line that stays, above the footer. */
  say(text: string): void {
    this.#footer?.clear();
    out.write(`${finished(text)}\n`);
  }

  #draw(): void {
    const spinner = paint("cyan", SPINNER.charAt(Math.floor(Date.now() / FRAME_MS) % SPINNER.length), out);
    const busy = [...this.#journeys.values()].flatMap((journey) =>
      dueActions(journey).map((action) => this.#tag(journey) + this.#doing(journey, action)),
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
    this.#footer?.(finished(lines.join("\n")));
  }

  #doing(journey: Journey, action: Action): string {
    if (!("visit" in action)) return DOING[action.kind];
    const left =
      action.kind === "sleep"
        ? ` ${formatSeconds(Math.max(0, Math.ceil((Date.parse(action.until) - Date.now()) / 1000)))} more`
        : "";
    return `${labelOf(visitNumbered(journey, action.visit)).padEnd(6)} ${oneLine(this.#activity.get(turnKey({ task: journey.task.id, visit: action.visit })) ?? DOING[action.kind], 300)}${left}`;
  }
}

/** One row of the terminal, less `margin` columns. */
function clipped(text: string, margin: number): string {
  const characters = Array.from(printable(text));
  const room = (out.columns || 80) - margin;
  if (stringWidth(characters.join("")) <= room) return characters.join("");
  characters.length = Math.min(characters.length, Math.max(0, room));
  while (characters.length > 0 && stringWidth(characters.join("")) >= room) characters.pop();
  return `${characters.join("")}…`;
}
