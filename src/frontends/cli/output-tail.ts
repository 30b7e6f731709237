/** Reads a stored output for `logs`, a piece at a time, as it grows. */
import { statSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { readChunk } from "../../system/lines.ts";
import { maskText, printable } from "../../system/secrets/mask.ts";

/** The most bytes of one file that are shown at a time. */
const MAX_SHOWN = 1_000_000;
/** How much earlier output is kept, by which a secret of several lines or the end of a tool's call is recognised. */
const MAX_CONTEXT = 64_000;

export class OutputTail {
  readonly #path: string;
  readonly #rewrite: (output: string) => string;
  readonly #decoder = new StringDecoder();
  #offset = 0;
  /** The last whole lines that were given, and what has been read since. */
  #context: string | undefined;
  #held = "";

  constructor(path: string, rewrite = (output: string): string => output) {
    this.#path = path;
    this.#rewrite = rewrite;
  }

  /**
   * What is new, masked. While the file is `growing`, a line or a streamed message that has not ended is held back,
   * since half of a secret is not recognised.
   */
  read({ growing = false } = {}): string {
    const size = statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
    // A file that is full starts again.
    if (size < this.#offset) this.#offset = 0;
    const from = Math.max(this.#offset, size - MAX_SHOWN);
    const chunk = size > from ? readChunk(this.#path, from, size - from) : Buffer.alloc(0);
    if (chunk.length === 0 && (growing || this.#held === "")) return "";

    const skips = from > this.#offset;
    const added = this.#decoder.write(chunk);
    this.#offset = from + chunk.length;
    // The first, partial word could be the end of a secret.
    this.#held = skips ? added.replace(/^\S{1,200}/, "") : this.#held + added;
    const text = this.#show(this.#takeLines(growing));
    return skips ? `[Only the end is shown. All of it is in ${this.#path}]\n${text}`.trimEnd() : text;
  }

  #takeLines(growing: boolean): string[] {
    const lines = (growing ? this.#held : this.#held.trimEnd()).split("\n");
    const whole = growing
      ? lines.slice(0, -1).findLastIndex((line) => this.#standsAlone(line)) + 1
      : lines.length;
    this.#held = lines.slice(whole).join("\n");
    return lines.slice(0, whole);
  }

  /** False for a piece of a streamed message, which is joined to the next. */
  #standsAlone(line: string): boolean {
    const shown = this.#rewrite(line);
    return this.#rewrite(`${line}\n${line}`) === `${shown}\n${shown}`;
  }

  #show(lines: readonly string[]): string {
    if (lines.length === 0) return "";
    const context = this.#context;
    const whole = [...(context === undefined ? [] : [context]), ...lines].join("\n");
    const cut = whole.length > MAX_CONTEXT ? whole.indexOf("\n", whole.length - MAX_CONTEXT) : 0;
    this.#context = cut < 0 ? undefined : whole.slice(cut);
    const from = context === undefined ? 0 : printable(`${this.#rewrite(context)}\n`).length;
    return maskText(printable(this.#rewrite(whole)), from).replace(/\n$/, "");
  }
}
