/** Reads what a session said and did from a Claude Code transcript. */

import type { CommandRun } from "../../core/transcript/story.ts";
import { type Fields, fields, list, text, time, tokens } from "../transcripts/fields.ts";
import {
  contentHash,
  lineageCallLine,
  recordResult,
  type StoryFormat,
  StoryReader,
} from "../transcripts/story-reader.ts";
import {
  EDITING_TOOLS,
  ERROR_MODEL,
  FILE_TOOLS,
  MAIN_SESSION,
  speakerOf,
  wasInterrupted,
} from "./records.ts";

/** Text that Claude Code itself adds as a user's message. */
const NOT_A_PROMPT =
  /^\s*(<(local-command-|bash-|\w+-notification|system-reminder|ide_)|\[Request interrupted|Caveat: )/;
/** What follows this in a refused call's result is the person's own reason. */
const REASON_FOR_REFUSAL = /the user said:\n(.+)/s;
/** A numbered heading of a compaction's summary, such as "8. Current Work:" or "## 8. **Current Work**". */
const SUMMARY_HEADING = /^(?:#+ )?\**\d+\. \**([A-Z][A-Za-z ]+?)(?:\**:\**|\**$)/m;
/** What Claude Code appends to a summary. */
const AFTER_SUMMARY =
  /^(If you need specific details from before|(Please c|C)ontinue the conversation from).*/ms;
/** What it appends to a plan with which it starts a new session. */
const AFTER_PLAN = /^If you need specific details from before exiting plan mode.*/ms;

export const claudeStories: StoryFormat = { createReader: () => new ClaudeStoryReader() };

class ClaudeStoryReader extends StoryReader {
  /** Tool calls that await their results, by id. */
  readonly #calls = new Map<unknown, { name: string; input: Fields; command?: CommandRun }>();
  /**
   * Each prompt's index in the story, by the id of the record before it. A second prompt after that record
   * means a rewind.
   */
  readonly #branches = new Map<string, number>();
  /** The open items of the list that TaskCreate and TaskUpdate keep, by id. */
  readonly #tasks = new Map<string, string>();
  /** Messages that were typed during a turn, and have not yet reached the model. */
  #queue: string[] = [];

  take(record: Fields): void {
    const { type, subtype } = record;
    if (speakerOf(record) !== MAIN_SESSION) return;
    this.story.branch = text(record.gitBranch) ?? this.story.branch;
    if (type === "assistant") this.#takeAnswer(record);
    else if (type === "user") this.#takeUserRecord(record);
    else if (type === "queue-operation") this.#takeQueueOperation(record);
    else if (type === "attachment") this.#takeAttachment(fields(record.attachment));
    else if (subtype === "stop_hook_summary") this.advanceTo(time(record.timestamp));
    else if (subtype === "compact_boundary")
      this.story.compactedTo = tokens(fields(record.compactMetadata).postTokens) || 0;
  }

  #takeAnswer({
    message,
    timestamp,
    requestedModel,
    requestSessionId,
    isApiErrorMessage,
    error,
  }: Fields): void {
    const { model, content, stop_reason } = fields(message);
    if (model === ERROR_MODEL) {
      if (isApiErrorMessage === true || error) this.cutShort = { by: "error", message: textsIn(content)[0] };
      return;
    }
    // A fork rewrites `sessionId` in the records that it copies. Only an answer says whose it was.
    this.author = text(requestSessionId);
    const at = this.advanceTo(time(timestamp));
    this.author = undefined;
    this.story.compactedTo = undefined;
    // The answer's own `model` is not always a name that --model takes.
    this.story.model = text(requestedModel) ?? this.story.model;
    for (const block of list(content).map(fields)) {
      if (block.type === "text") this.addWords(at, text(block.text));
      if (block.type === "tool_use") this.#takeCall(block, at);
    }
    if (stop_reason === "tool_use") this.cutShort = { by: "silence" };
  }

  /** A message that is removed from the queue goes into the running turn, and has no user record. */
  #takeQueueOperation({ operation, content }: Fields): void {
    if (operation === "enqueue") this.#queue.push(promptIn(content));
    else if (operation === "popAll") this.#queue = [];
    else if (operation === "dequeue") this.#queue.shift();
    else if (operation === "remove") this.#addQueued(this.#queue.shift());
  }

  #takeAttachment({ type, commandMode, prompt }: Fields): void {
    if (type === "queued_command" && commandMode === "prompt") this.#addQueued(promptIn(prompt));
  }

  /** Newer versions record a queued message twice. */
  #addQueued(typed: string | undefined): void {
    const last = this.story.events.findLast(({ kind }) => kind === "interjection" || kind === "prompt");
    if (last?.kind !== "interjection" || last.text !== typed) this.addInterjection(this.story.endedAt, typed);
  }

  #takeCall(block: Fields, at: number): void {
    const [name, input] = [text(block.name) ?? "", fields(block.input)];
    const line = name === "Bash" ? text(input.command) : lineageCallLine(name, input);
    const command = line ? this.addCommand(at, line) : undefined;
    const subject =
      line ??
      text(input.file_path) ??
      text(input.notebook_path) ??
      text(input.pattern) ??
      text(input.description);
    this.openCall(block.id, { tool: name, subject: subject ?? "", edits: EDITING_TOOLS.includes(name) });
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
    const said = textsIn(content).join("\n");
    if (said.startsWith("[Request interrupted")) this.cutShort = { by: "user" };
    if (record.isCompactSummary === true)
      this.add({ kind: "summary", at: this.story.endedAt, ...partsOfSummary(said) });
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
    const output = textsIn(content).join("\n");
    const interrupted = wasInterrupted(output);
    const reason = interrupted ? REASON_FOR_REFUSAL.exec(output)?.[1] : undefined;
    if (!interrupted || reason) this.openCalls.delete(id);
    this.addInterjection(at, reason);
    if (command) {
      const unfinished =
        input.run_in_background === true || interrupted || output.startsWith("<tool_use_error>");
      const ok = unfinished ? null : is_error !== true;
      recordResult(command, at, ok, interrupted ? "The user refused or interrupted it." : output);
    }
    if (is_error !== true) this.#takeListOrForm(name, input, detail, at);
    const path = text(input.file_path) ?? text(input.notebook_path);
    if (!path || is_error === true || !FILE_TOOLS.includes(name)) return;
    const known = contentAfter(name, input, detail);
    const fingerprint = known === undefined ? undefined : contentHash(known);
    this.add({ kind: "file", at, path, use: name === "Read" ? "read" : "edited", fingerprint });
  }

  #takeListOrForm(name: string, input: Fields, detail: Fields, at: number): void {
    if (name === "AskUserQuestion") {
      for (const [question, answer] of Object.entries(fields(detail.answers)))
        this.addInterjection(at, text(answer), question);
    } else if (name === "ExitPlanMode") {
      const plan = text(detail.plan) ?? text(input.plan);
      const file = text(detail.filePath);
      this.addInterjection(at, plan && `(Approved this plan${file ? `, saved as ${file}` : ""})\n${plan}`);
    } else if (name === "TaskCreate" || name === "TaskUpdate") {
      const id = text(input.taskId) ?? text(fields(detail.task).id) ?? "";
      const subject = text(input.subject) ?? this.#tasks.get(id);
      if (input.status === "completed" || input.status === "deleted") this.#tasks.delete(id);
      else if (subject) this.#tasks.set(id, subject);
      this.add({ kind: "plan", at, steps: [...this.#tasks.values()] });
    }
  }
}

/** The sections of a summary that a brief quotes. One with other headings is taken whole. */
function partsOfSummary(summary: string): { background: string; current: string } {
  const body = summary.replace(AFTER_SUMMARY, "").replace(/^This session is being continued.*/, "");
  const pieces = body.split(SUMMARY_HEADING);
  const section = (heading: RegExp): string => {
    const index = pieces.findLastIndex((piece, at) => at % 2 === 1 && heading.test(piece));
    return index < 0 ? "" : (pieces[index + 1] ?? "").trim();
  };
  const background = section(/^Primary Request/i);
  const current = [section(/^Current Work/i), section(/^Pending Tasks/i), section(/Next Step$/i)];
  return background || current.some(Boolean)
    ? { background, current: current.filter(Boolean).join("\n\n") }
    : { background: "", current: body.replace(/^\s*Summary:/, "").trim() };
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
    .join("\n")
    .replace(AFTER_PLAN, "");
  const tagged = (name: string): string =>
    new RegExp(`<command-${name}>([^<]*)<`).exec(typed)?.[1]?.trim() ?? "";
  if (!typed.trimStart().startsWith("<command-")) return typed.trim();
  if (tagged("name") === "/compact") return "";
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
