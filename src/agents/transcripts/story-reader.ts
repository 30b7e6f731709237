/** The base of each agent's story reader, which turns a transcript into prompts, messages, commands and file uses. */
import { createHash } from "node:crypto";
import { quoted } from "../../core/text.ts";
import type { CommandRun, CutShort, OpenCall, Story, StoryEvent } from "../../core/transcript/story.ts";
import type { Fields } from "./fields.ts";

/** More than a brief ever quotes, so that this cut cannot split a secret in the quoted part before it is masked. */
const KEPT_CHARACTERS = 8000;
const OUTPUT_LINES = 3;
const FAILURE_LINE = /^\W*(FAIL(ED)?\b|not ok\b|panic:|\w*Error:|error(\[\w+\])?:)|^\S+:\d+:\d+: /;
/** `lineage handoff`, however the program is named, or the MCP tool. */
const HANDOFF = /(^|\s|__)handoff(\s|$)/;
const ENTRY_NAME = /\b\d{8}-\d{9}-[\w.-]+\.md/g;
/** `lineage pickup` or the MCP tool, and the start of the name that it was given. */
const PICKUP = /(?:^|\s|__)pickup(?![\w./-])(?: +--?[\w-]*)*( +(?!\d>)["'\p{L}\d])?/u;
/** Where a pick-up names its entry, as text or as JSON. */
const SHOWN_ENTRY = /(?:^|\\n)Newest entry\b.*|"entry":\s*\{\s*"path":.*/m;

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
  /** The tool calls of the current turn that await their results, by id. */
  protected readonly openCalls = new Map<unknown, OpenCall>();
  /** Set while the agent owes an answer. */
  protected cutShort: Omit<CutShort, "calls"> | undefined;
  /** The session that wrote the records which are now being read. */
  protected author: string | undefined;
  #turn: { endedAt: number } | undefined;

  abstract take(record: Fields): void;

  result(): Story {
    const calls = [...this.openCalls.values()];
    return { ...this.story, cutShort: this.cutShort && { ...this.cutShort, calls } };
  }

  /**
   * Extends the session and its current turn to `at`, and returns the latest time. Call it for each record
   * of activity.
   */
  protected advanceTo(at: number | undefined): number {
    this.story.endedAt = Math.max(this.story.endedAt, at ?? 0);
    this.story.startedAt ||= this.story.endedAt;
    if (this.#turn) this.#turn.endedAt = this.story.endedAt;
    if (this.author) (this.story.lastRecordOf ??= {})[this.author] = this.story.endedAt;
    return this.story.endedAt;
  }

  protected addPrompt(time: number | undefined, text: string): void {
    this.#turn = undefined;
    const at = this.advanceTo(time);
    this.#turn = this.add({ kind: "prompt", at, endedAt: at, text: bothEnds(text) });
    this.openCalls.clear();
    this.cutShort = { by: "silence" };
  }

  protected addInterjection(at: number, text: string | undefined, question?: string): void {
    if (text?.trim()) this.add({ kind: "interjection", at, text: bothEnds(text), question });
  }

  /** Nothing that follows belongs to the last turn, until the next prompt. */
  protected endTurn(): void {
    this.#turn = undefined;
  }

  protected addWords(at: number, text: string | undefined): void {
    if (!text?.trim()) return;
    this.add({ kind: "words", at, text: bothEnds(text) });
    this.cutShort = undefined;
  }

  protected addCommand(at: number, line: string): CommandRun {
    return this.add({ kind: "command", at, endedAt: at, command: bothEnds(line), ok: null, output: "" });
  }

  protected openCall(id: unknown, call: OpenCall): void {
    this.openCalls.set(id, { ...call, subject: bothEnds(call.subject) });
    this.cutShort = { by: "silence" };
  }

  protected add<Added extends StoryEvent>(event: Added): Added {
    this.story.events.push(event);
    return event;
  }
}

/** A request often follows a pasted log, and a question a long answer, so the end is kept too. */
function bothEnds(text: string): string {
  return text.length > 2 * KEPT_CHARACTERS
    ? `${text.slice(0, KEPT_CHARACTERS)}\n…\n${text.slice(-KEPT_CHARACTERS)}`
    : text;
}

/** Records a command's result. Of its output it keeps the last lines, where a test runner prints its summary. */
export function recordResult(run: CommandRun, endedAt: number, ok: boolean | null, output: string): void {
  const lines = output
    .slice(-KEPT_CHARACTERS)
    .split("\n")
    .filter((line) => line.trim());
  const failure = lines.slice(0, -OUTPUT_LINES).find((line) => FAILURE_LINE.test(line));
  const kept = [...(failure ? [failure, "…"] : []), ...lines.slice(-OUTPUT_LINES)];
  Object.assign(run, { endedAt, ok, output: kept.join("\n") || run.output });
  if (HANDOFF.test(run.command)) run.entries = [...(run.entries ?? []), ...(output.match(ENTRY_NAME) ?? [])];
  const pickup = PICKUP.exec(run.command);
  const path = pickup && SHOWN_ENTRY.exec(output)?.[0].match(ENTRY_NAME)?.[0];
  if (path) run.pickedUp = { path, named: pickup[1] !== undefined };
}

/** A call of Lineage's MCP tools as a command line. Undefined for any other tool. */
export function lineageCallLine(tool: string | undefined, { task }: Fields): string | undefined {
  if (tool && /(^|^mcp__.*)handoff$/.test(tool)) return tool;
  if (!tool || !/(^|^mcp__.*)pickup$/.test(tool)) return undefined;
  return typeof task === "string" ? `lineage pickup ${quoted(task)}` : "lineage pickup";
}

/** Ignores a byte-order mark, the kind of line end and trailing space, which differ in how an agent shows a file. */
export function contentHash(content: string): string {
  const plain = content.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  return createHash("sha256").update(plain.trimEnd()).digest("base64");
}
