/** Looks through a file's changed lines for what the gate judges, and keeps none of them. */
import { type FileChange, noteAddedLine, noteRemovedLine } from "../../core/gate/changes.ts";
import { secretKindIn } from "../../system/secrets/mask.ts";

/** Secrets are searched for in about this many characters at a time. */
const WINDOW = 100_000;
/** A private key spans lines, so each window begins with the last lines of the one before. */
const OVERLAP = 8000;

/** It writes what it finds into the change. Call `end` after the last line. */
export class ContentScan {
  readonly #change: FileChange;
  #window = "";

  constructor(change: FileChange) {
    this.#change = change;
  }

  add(line: number, text: string): void {
    noteAddedLine(this.#change, line, text);
    if (this.#window.length > WINDOW) {
      this.end();
      this.#window = this.#window.slice(this.#window.indexOf("\n", this.#window.length - OVERLAP) + 1);
    }
    this.#window += `${text}\n`;
  }

  remove(text: string): void {
    noteRemovedLine(this.#change, text);
  }

  end(): void {
    if (this.#window) this.#change.secret ??= secretKindIn(this.#change.path, this.#window);
  }
}
