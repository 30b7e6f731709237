/** The base of each agent's story reader, which turns a transcript into prompts, messages, commands and file uses. */
import { createHash } from "node:crypto";
import type { Story, StoryEvent } from "../../core/transcript/story.ts";
import type { Fields } from "./fields.ts";

/** More than a brief ever quotes, so that this cut cannot split a secret in the quoted part before it is masked. */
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
  protected readonly story: Story = { events: [], startedAt: 0, endedAt: 0 };
  #turn: { endedAt: number } | undefined;

  abstract take(record: Fields): void;

  result(): Story {
    return this.story;
  }

  /**
   * Extends the session and its current turn to `at`, and returns the latest time. Call it for each record
   * of activity.
   */
  protected advanceTo(at: number | undefined): number {
    this.story.endedAt = Math.max(this.story.endedAt, at ?? 0);
    this.story.startedAt ||= this.story.endedAt;
    if (this.#turn) this.#turn.endedAt = this.story.endedAt;
    return this.story.endedAt;
  }

  protected addPrompt(time: number | undefined, text: string): void {
    this.#turn = undefined;
    const at = this.advanceTo(time);
    this.#turn = this.add({ kind: "prompt", at, endedAt: at, text: text.slice(0, KEPT_CHARACTERS) });
  }

  /** Nothing that follows belongs to the last turn, until the next prompt. */
  protected endTurn(): void {
    this.#turn = undefined;
  }

  protected addWords(at: number, text: string | undefined): void {
    if (text?.trim()) this.add({ kind: "words", at, text: text.slice(0, KEPT_CHARACTERS) });
  }

  protected add<Added extends StoryEvent>(event: Added): Added {
    this.story.events.push(event);
    return event;
  }
}

/** The last lines of a command's output, where a test runner or a compiler prints its summary. */
export function endOfOutput(output: string): string {
  const lines = output.slice(-KEPT_CHARACTERS).split("\n");
  return lines
    .filter((line) => line.trim())
    .slice(-OUTPUT_LINES)
    .join("\n");
}

/** Ignores a byte-order mark, the kind of line end and trailing space, which differ in how an agent shows a file. */
export function contentHash(content: string): string {
  const plain = content.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  return createHash("sha256").update(plain.trimEnd()).digest("base64");
}
