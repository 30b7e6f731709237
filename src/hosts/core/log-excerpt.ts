/**
 * Cuts the log of a failed CI job to what a builder needs. The end of a real log is the runner's clean-up, so this
 * follows the marks by which GitHub Actions and GitLab divide it into steps. A log with no marks is one step.
 */
import { MAX_RAW_LINE, shownLine } from "./log-line.ts";
import { LogStep } from "./log-step.ts";

const MAX_CHARACTERS = 8000;
/** A step that may fail can come before the one that matters, and one that always runs can fail after it. */
const MAX_FAILED_STEPS = 3;

/** GitLab adds the stream, and a plus where the line goes on from the one before. */
const TIMESTAMP = /^\ufeff?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z(?: [\da-f]{2}[OE][ +]| |$)/;

const ACTIONS_MARK = /^##\[(\w+)\]/;
const ACTIONS_SCRIPT_COLOUR = "\x1b[36;1m";
const ACTIONS_SETTINGS = /^(?:shell: |with:$|env:$)/;
const ACTIONS_CLEAN_UP =
  /^(?:Post job cleanup\.|Cleaning up orphan processes|Stop and remove container: .*)$/;
const ACTIONS_EXIT = "Process completed with exit code";

const GITLAB_SECTION = /section_(start|end):\d+:([\w.-]+)(?:\[[^\]]{0,200}\])?\r?/g;
const GITLAB_COMMAND_COLOUR = "\x1b[32;1m$ ";
/** The runner's own sections. Any other is the script's. What follows a script that passed can fail the job. */
const GITLAB_STAGE =
  /^(?:prepare_(?:executor|script)|get_sources|restore_cache|download_artifacts|(?:step|build)_script|upload_artifacts_on_success)$/;
const GITLAB_CLEAN_UP =
  /^(?:after_script|archive_cache(?:_on_failure)?|upload_artifacts_on_failure|cleanup_file_variables)$/;
const GITLAB_VERDICT = "ERROR: Job failed";

export class LogExcerpt {
  #step = new LogStep();
  /** The last step that printed anything, before this one. */
  #previous: LogStep | undefined;
  readonly #failed: LogStep[] = [];
  #part: "script" | "settings" | "output" | "clean-up" = "output";
  /** The title of an Actions group. The next line tells whether it heads a step or is a script's own. */
  #title: string | undefined;
  /** A GitLab line that the next may add to. */
  #unfinished: string | undefined;
  #commandMark: "none" | "plain" | "coloured" = "none";
  #verdict = "";
  #isInKey = false;

  add(line: string): void {
    const stamp = TIMESTAMP.exec(line)?.[0] ?? "";
    const raw = line.slice(stamp.length);
    const stream = stamp.at(-2);
    const mayGoOn = (stream === "O" || stream === "E") && raw.search(GITLAB_SECTION) < 0;
    if (mayGoOn && stamp.endsWith("+")) {
      this.#unfinished = continued(this.#unfinished ?? "", raw);
      return;
    }
    this.#finishLine();
    if (mayGoOn) this.#unfinished = raw;
    else this.#read(raw);
  }

  /** At most 8,000 characters. No word is cut in two, so secrets can be masked afterwards. */
  toString(): string {
    this.#finishLine();
    this.#settleTitle(false);
    const last = this.#step.hasOutput || !this.#previous ? [this.#step] : [this.#previous, this.#step];
    const steps = this.#failed.length > 0 ? this.#failed : last;
    const room = MAX_CHARACTERS - this.#verdict.length - 2 * steps.length;
    return [...shareRoom(steps, room), this.#verdict].filter(Boolean).join("\n\n");
  }

  #finishLine(): void {
    if (this.#unfinished !== undefined) this.#read(this.#unfinished);
    this.#unfinished = undefined;
  }

  #read(line: string): void {
    const raw = line.includes("section_") ? this.#followSections(line) : line;
    const mark = raw.startsWith("##[") ? ACTIONS_MARK.exec(raw) : null;
    const text = shownLine(mark ? raw.slice(mark[0].length) : raw);
    if (!text && raw !== line) return;
    if (this.#title !== undefined && text) {
      const repeatsTitle = `Run ${text}` === this.#title;
      this.#settleTitle(repeatsTitle || raw.startsWith(ACTIONS_SCRIPT_COLOUR) || ACTIONS_SETTINGS.test(text));
      if (repeatsTitle) return;
    }
    if (mark) this.#readMarked(mark[1], text);
    else if (this.#part === "script" || this.#part === "settings") this.#readHeading(text);
    else this.#readPlain(raw, text);
  }

  /** Returns the line without GitLab's marks. */
  #followSections(line: string): string {
    return line.replace(GITLAB_SECTION, (_mark, edge: string, name: string) => {
      if (edge === "start" && GITLAB_STAGE.test(name)) {
        this.#beginStep();
        this.#previous = undefined;
        if (this.#commandMark === "none") this.#commandMark = "plain";
      } else if (edge === "start" && GITLAB_CLEAN_UP.test(name)) this.#part = "clean-up";
      return "";
    });
  }

  #readMarked(mark: string | undefined, text: string): void {
    if (mark === "error") this.#readError(text);
    else if (mark === "debug" || this.#part === "clean-up") return;
    else if (mark === "group" && text.startsWith("Run ")) this.#title = text;
    else if (mark === "endgroup") {
      this.#settleTitle(true);
      this.#part = "output";
    } else this.#step.addOutput(text);
  }

  #readError(text: string): void {
    if (this.#part === "clean-up") {
      if (this.#failed.length > 0) return;
      this.#beginStep();
    }
    this.#step.addOutput(text, !text.startsWith(ACTIONS_EXIT));
    if (this.#failed.at(-1) !== this.#step) this.#failed.splice(MAX_FAILED_STEPS - 1, 1, this.#step);
  }

  /** Actions heads a step with its script, whose first line is the title too, and then its inputs and variables. */
  #readHeading(text: string): void {
    if (ACTIONS_SETTINGS.test(text)) this.#part = "settings";
    if (this.#part === "script" && text) this.#step.addCommand(text);
  }

  #readPlain(raw: string, text: string): void {
    if (text.startsWith(GITLAB_VERDICT)) this.#verdict = text;
    else if (ACTIONS_CLEAN_UP.test(text)) this.#part = "clean-up";
    else if (this.#part === "clean-up" || this.#isKeyLine(text)) return;
    else if (text.startsWith("$ ") && this.#isGitLabCommand(raw)) {
      this.#beginStep();
      this.#step.addCommand(text);
    } else this.#step.addOutput(text);
  }

  /** Yarn and Bun echo commands in the same way, but not in the runner's colour. */
  #isGitLabCommand(raw: string): boolean {
    if (!raw.includes(GITLAB_COMMAND_COLOUR)) return this.#commandMark === "plain";
    this.#commandMark = "coloured";
    return true;
  }

  /** A private key is recognised only whole, and an excerpt may hold a part of one. */
  #isKeyLine(text: string): boolean {
    if (this.#isInKey && /^\s*[\w+/=]*$/.test(text)) return true;
    this.#isInKey = text.endsWith("PRIVATE KEY-----") && text.includes("-----BEGIN");
    return false;
  }

  #settleTitle(headsStep: boolean): void {
    if (this.#title === undefined) return;
    if (headsStep || !this.#step.hasCommand) {
      this.#beginStep();
      this.#step.addCommand(this.#title);
      if (headsStep) this.#part = "script";
    } else this.#step.addOutput(this.#title);
    this.#title = undefined;
  }

  #beginStep(): void {
    if (this.#step.hasOutput && this.#step.hasCommand) this.#previous = this.#step;
    this.#step = new LogStep();
    this.#part = "output";
  }
}

/** A line and its next piece, without what would never be shown: older drawings of a progress bar, or a long end. */
function continued(line: string, piece: string): string {
  const redrawn = piece.indexOf("\r");
  if (redrawn >= 0 && shownLine(piece.slice(redrawn))) return piece.slice(redrawn);
  return line.length > MAX_RAW_LINE ? line : line + piece;
}

/** The steps' excerpts. What a short one does not need goes to the longer ones. */
function shareRoom(steps: readonly LogStep[], room: number): string[] {
  const excerpts = new Map<LogStep, string>();
  let left = room;
  for (const step of steps.toSorted((a, b) => a.excerpt(room).length - b.excerpt(room).length)) {
    const excerpt = step.excerpt(Math.floor(left / (steps.length - excerpts.size)));
    excerpts.set(step, excerpt);
    left -= excerpt.length;
  }
  return steps.map((step) => excerpts.get(step) ?? "");
}
