/** Reads what a session said and did from a Claude Code transcript. */

import type { CommandRun } from "../../core/transcript/story.ts";
import { type Fields, fields, list, text, time, tokens } from "../transcripts/fields.ts";
import { contentHash, endOfOutput, type StoryFormat, StoryReader } from "../transcripts/story-reader.ts";
import { ERROR_MODEL, FILE_TOOLS, MAIN_SESSION, speakerOf, wasInterrupted } from "./records.ts";

/** Text that Claude Code itself adds as a user's message. */
const NOT_A_PROMPT =
  /^\s*(<(local-command-|bash-|task-notification|system-reminder|ide_)|\[Request interrupted|Caveat: )/;

export const claudeStories: StoryFormat = { createReader: () => new ClaudeStoryReader() };

class ClaudeStoryReader extends StoryReader {
  /** Tool calls that await their results, by id. */
  readonly #calls = new Map<unknown, { name: string; input: Fields; command?: CommandRun }>();
  /**
   * Each prompt's index in the story, by the id of the record before it. A second prompt after that record
   * means a rewind.
   */
  readonly #branches = new Map<string, number>();

  take(record: Fields): void {
    const { type, subtype } = record;
    if (speakerOf(record) !== MAIN_SESSION) return;
    if (type === "assistant") this.#takeAnswer(record);
    else if (type === "user") this.#takeUserRecord(record);
    else if (subtype === "stop_hook_summary") this.advanceTo(time(record.timestamp));
    else if (subtype === "compact_boundary")
      this.story.compactedTo = tokens(fields(record.compactMetadata).postTokens) || 0;
  }

  #takeAnswer({ message, timestamp, requestedModel }: Fields): void {
    const { model, content } = fields(message);
    if (model === ERROR_MODEL) return;
    const at = this.advanceTo(time(timestamp));
    this.story.compactedTo = undefined;
    // The answer's own `model` is not always a name that --model takes.
    this.story.model = text(requestedModel) ?? this.story.model;
    for (const block of list(content).map(fields)) {
      if (block.type === "text") this.addWords(at, text(block.text));
      if (block.type === "tool_use") this.#takeCall(block, at);
    }
  }

  #takeCall(block: Fields, at: number): void {
    const [name, input] = [text(block.name) ?? "", fields(block.input)];
    const line = name === "Bash" ? text(input.command) : /^mcp__.*handoff$/.exec(name)?.[0];
    const command = line
      ? this.add({ kind: "command", at, endedAt: at, command: line, ok: null, output: "" })
      : undefined;
    this.#calls.set(block.id, { name, input, command });
    if (name !== "TodoWrite") return;
    const open = list(input.todos)
      .map(fields)
      .filter(({ status }) => status !== "completed");
    this.add({ kind: "plan", at, steps: open.flatMap(({ content }) => text(content) ?? []) });
  }

  #takeUserRecord(record: Fields): void {
    const { content } = fields(record.message);
    const results = list(content)
      .map(fields)
      .filter(({ type }) => type === "tool_result");
    for (const result of results)
      this.#takeResult(result, fields(record.toolUseResult), this.advanceTo(time(record.timestamp)));
    if (results.length > 0 || record.isMeta === true || record.isCompactSummary === true) return;

    const typed = promptIn(content);
    if (!typed) return;
    const before = text(record.parentUuid);
    const { events } = this.story;
    if (before) {
      events.splice(this.#branches.get(before) ?? events.length);
      this.#branches.set(before, events.length);
    }
    this.addPrompt(time(record.timestamp), typed);
  }

  #takeResult({ tool_use_id: id, is_error, content }: Fields, detail: Fields, at: number): void {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (!call) return;
    const { name, input, command } = call;
    if (command) {
      const output = textsIn(content).join("\n");
      const unfinished = input.run_in_background === true || wasInterrupted(output);
      Object.assign(command, {
        endedAt: at,
        ok: unfinished ? null : is_error !== true,
        output: endOfOutput(output),
      });
    }
    const path = text(input.file_path) ?? text(input.notebook_path);
    if (!path || is_error === true || !FILE_TOOLS.includes(name)) return;
    const known = contentAfter(name, input, detail);
    const fingerprint = known === undefined ? undefined : contentHash(known);
    this.add({ kind: "file", at, path, use: name === "Read" ? "read" : "edited", fingerprint });
  }
}

function textsIn(content: unknown): string[] {
  return typeof content === "string"
    ? [content]
    : list(content).flatMap((block) => text(fields(block).text) ?? []);
}

/**
 * The person's prompt, or "". A built-in slash command counts only with several words after it, since /clear
 * or /model asks for no work.
 */
function promptIn(content: unknown): string {
  const typed = textsIn(content)
    .filter((each) => !NOT_A_PROMPT.test(each))
    .join("\n");
  const tagged = (name: string): string =>
    new RegExp(`<command-${name}>([^<]*)<`).exec(typed)?.[1]?.trim() ?? "";
  if (!typed.trimStart().startsWith("<command-")) return typed.trim();
  // Built-in commands put their name first, and a project's own commands their message.
  return typed.trimStart().startsWith("<command-name>") && !tagged("args").includes(" ")
    ? ""
    : `${tagged("name")} ${tagged("args")}`.trim();
}

/** The whole file as a tool left it, where the record has enough to tell. */
function contentAfter(tool: string, input: Fields, detail: Fields): string | undefined {
  if (tool === "Write") return text(input.content);
  if (tool === "Read") {
    const { content, numLines, totalLines } = fields(detail.file);
    const whole =
      input.offset === undefined && input.limit === undefined && numLines === (totalLines ?? numLines);
    return whole ? text(content) : undefined;
  }
  const [before, old] = [text(detail.originalFile), text(input.old_string)];
  if (tool !== "Edit" || !before || !old) return undefined;
  const replacement = (): string => text(input.new_string) ?? "";
  return input.replace_all === true ? before.replaceAll(old, replacement) : before.replace(old, replacement);
}
