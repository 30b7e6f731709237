/** What the two agents' stories share: turns, tool calls that await their results, and rewinding. */
import { createHash } from "node:crypto";
import type { Happening, Story } from "../../core/transcript/story.ts";
import type { Fields } from "./fields.ts";

/** More than a brief ever quotes, so that a secret is whole when it is masked. */
const KEPT_CHARACTERS = 8000;
const OUTPUT_LINES = 3;

/** One agent's transcripts, as the advice reads them. */
export interface StoryFormat {
  createReader(): StoryReader;
  /** For an agent whose forks copy no history: where the session with this first record left its parent. */
  forkPointIn?(firstRecord: Fields): ForkPoint | undefined;
}

export interface ForkPoint {
  /** The parent session's id. */
  parent: string;
  /** Whether a record in the parent's file came before the fork. */
  isInherited: (record: Fields) => boolean;
}

export abstract class StoryReader {
  protected readonly story: Story = { happenings: [], startedAt: 0, endedAt: 0 };
  #turn: { endedAt: number } | undefined;

  abstract take(record: Fields): void;

  told(): Story {
    return this.story;
  }

  /** Call it for each record that shows the session at work. */
  protected passTo(at: number | undefined): number {
    this.story.endedAt = Math.max(this.story.endedAt, at ?? 0);
    this.story.startedAt ||= this.story.endedAt;
    if (this.#turn) this.#turn.endedAt = this.story.endedAt;
    return this.story.endedAt;
  }

  protected prompt(time: number | undefined, text: string): void {
    this.#turn = undefined;
    const at = this.passTo(time);
    this.#turn = this.add({ kind: "prompt", at, endedAt: at, text: text.slice(0, KEPT_CHARACTERS) });
  }

  /** Nothing that follows belongs to the last turn, until the next prompt. */
  protected endTurn(): void {
    this.#turn = undefined;
  }

  protected say(at: number, text: string | undefined): void {
    if (text?.trim()) this.add({ kind: "words", at, text: text.slice(0, KEPT_CHARACTERS) });
  }

  protected add<Added extends Happening>(happening: Added): Added {
    this.story.happenings.push(happening);
    return happening;
  }
}

/** Where a test runner or a compiler sums up. */
export function endOfOutput(output: string): string {
  const lines = output.slice(-KEPT_CHARACTERS).split("\n");
  return lines
    .filter((line) => line.trim())
    .slice(-OUTPUT_LINES)
    .join("\n");
}

/** Agents show a file without its byte-order mark, and with either kind of line end. */
export function contentHash(content: string): string {
  const plain = content.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  return createHash("sha256").update(plain.trimEnd()).digest("base64");
}
