/** Keeps what matters of one step of a CI job: its command, its first errors and its end. */
import { count } from "../../core/text.ts";

const MAX_COMMAND_LINES = 12;
const MAX_END_LINES = 256;
const MAX_ERROR_CHARACTERS = 8000;
/** `go test -v` gives the message before the verdict, and ESLint the file before its errors. */
const LINES_BEFORE = 4;
const LINES_AFTER = 24;
/** The room that a "lines left out" can take. */
const GAP = 32;

/** How test runners, compilers and linters begin the account of a failure. */
const FAILURE = new RegExp(
  [
    /^\s*(?:● (?!Console)|FAIL\b|--- FAIL|not ok |[✖✗] |\d+:\d+ +error )/,
    /^(?:_{3,} .* _{3,}$|E {3}|(?:FAIL|ERROR): \w+ \(|---- .* stdout ----|panic: |error(?:\[\w+\])?: )/,
    /^(?:thread '.* panicked at |\S+\.go:\d+:\d+: |\S+[\d)](?::| -) (?:fatal )?error\b)/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
/** Tests that pass print these too, so they count only in a step with no `FAILURE`. */
const TROUBLE = /(?:Error|Exception)\b|\b(?:error|ERROR|ERR!|[Ff]atal|FATAL|FAILED|FAILURE|Traceback)(?!\w)/;
/** What belongs to no failure, and so ends the account of one. */
const PASSING =
  /^\s*(?:PASS\b|[✓✔√] |ok\s|--- PASS|=== RUN|● Console|Compiling )|(?:\.\.\. ok|PASSED +\[.*)$/;

interface Line {
  number: number;
  text: string;
}

/** The first lines of some kind, each with the lines around it. */
class Passages {
  readonly lines: Line[] = [];
  #characters = 0;
  #linesToCome = 0;

  get isFull(): boolean {
    return this.#characters > MAX_ERROR_CHARACTERS;
  }

  begin(recent: readonly Line[]): void {
    const last = this.lines.at(-1)?.number ?? -1;
    const start = recent.findLastIndex(({ number, text }) => number <= last || PASSING.test(text)) + 1;
    for (const line of recent.slice(start)) this.#keep(line);
    this.#linesToCome = LINES_AFTER + 1;
  }

  follow(line: Line): void {
    if (this.#linesToCome === 0 || this.isFull) return;
    this.#linesToCome = PASSING.test(line.text) ? 0 : this.#linesToCome - 1;
    if (this.#linesToCome > 0) this.#keep(line);
  }

  #keep(line: Line): void {
    this.lines.push(line);
    this.#characters += line.text.length + 1;
  }
}

export class LogStep {
  readonly #command: Line[] = [];
  readonly #failures = new Passages();
  readonly #troubles = new Passages();
  #end: Line[] = [];
  #lines = 0;

  get hasCommand(): boolean {
    return this.#command.length > 0;
  }

  get hasOutput(): boolean {
    return this.#end.length > 0;
  }

  addCommand(text: string): void {
    const number = this.#lines++;
    if (number < MAX_COMMAND_LINES) this.#command.push({ number, text });
  }

  /** `isFailure` is for a line that the host itself marks as one. */
  addOutput(text: string, isFailure = false): void {
    if (!text && !this.#end.at(-1)?.text) return;
    const line = { number: this.#lines++, text };
    const [failures, troubles] = [this.#failures, this.#troubles];
    if (!failures.isFull && (isFailure || FAILURE.test(text))) failures.begin(this.#end.slice(-LINES_BEFORE));
    failures.follow(line);
    if (failures.lines.length === 0 && !troubles.isFull) {
      if (TROUBLE.test(text) && !PASSING.test(text)) troubles.begin(this.#end.slice(-LINES_BEFORE));
      troubles.follow(line);
    }
    if (this.#end.push(line) === 2 * MAX_END_LINES) this.#end = this.#end.slice(MAX_END_LINES);
  }

  /** At most `room` characters, in whole lines. */
  excerpt(room: number): string {
    const errors = (this.#failures.lines.length > 0 ? this.#failures : this.#troubles).lines;
    const all = this.#joined([...this.#command, ...errors, ...this.#end]);
    if (all.length <= room && this.#end.length < MAX_END_LINES) return all;

    const chosen = new Map<number, Line>();
    let used = GAP;
    const choose = (lines: readonly Line[], share: number): void => {
      for (const line of lines) {
        if (chosen.has(line.number)) continue;
        const hasNeighbour = chosen.has(line.number - 1) || chosen.has(line.number + 1);
        const size = line.text.length + 1 + (hasNeighbour ? 0 : GAP);
        if (used + size > room * share) return;
        used += size;
        chosen.set(line.number, line);
      }
    };
    choose(this.#command, 0.25);
    choose(this.#end.toReversed(), errors.length > 0 ? used / room + 0.3 : 1);
    choose(errors, 1);
    return this.#joined([...chosen.values()]);
  }

  #joined(lines: readonly Line[]): string {
    const texts: string[] = [];
    let next = 0;
    for (const { number, text } of lines.toSorted((a, b) => a.number - b.number)) {
      if (number < next) continue;
      if (number > next) texts.push(`[… ${count(number - next, "line")} left out]`);
      texts.push(text);
      next = number + 1;
    }
    return texts.join("\n").trimEnd();
  }
}
