/** Reads what a session said and did from a Codex session file. */
import { type CommandRun, eventsOfKind, type FileUse } from "../../core/transcript/story.ts";
import { type Fields, fields, list, parseFields, text, time, tokens } from "../transcripts/fields.ts";
import { lineageCallLine, recordResult, type StoryFormat, StoryReader } from "../transcripts/story-reader.ts";

/** Text that Codex itself adds as a user's message: a block in one tag, or AGENTS.md. */
const NOT_A_PROMPT = /^\s*(<([\w-]+)[ >].*<\/\2>\s*$|# AGENTS\.md instructions)/s;
const PATCHED_FILE = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm;
const EXIT_CODE = /(?:^Exit code: |^Process exited with code |"exit_code": ?)(-?\d+)/m;
const STILL_RUNNING = /^Process running with session ID (\d+)/m;
/** The paragraph that Codex puts before a summary. */
const BEFORE_SUMMARY = /^Another language model started to solve this problem.*\n/;

export const codexStories: StoryFormat = {
  createReader: () => new CodexStoryReader(),

  forkPointIn({ payload }) {
    const base = fields(fields(payload).history_base);
    const parent = text(base.thread_id);
    if (!parent) return undefined;
    return { parent, isInherited: ({ ordinal }) => tokens(ordinal) < tokens(base.end_ordinal_exclusive) };
  },
};

class CodexStoryReader extends StoryReader {
  /** By the id of the tool call. */
  readonly #commands = new Map<unknown, CommandRun>();
  readonly #patches = new Map<unknown, string>();
  /** The commands that outlived their call, by the id with which later calls ask for their output. */
  readonly #running = new Map<string, CommandRun>();

  take({ type, timestamp, payload: given }: Fields): void {
    const payload = fields(given);
    if (type === "response_item") this.#takeItem(payload, time(timestamp));
    else if (payload.type === "item_completed") this.#takeCompleted(fields(payload.item), time(timestamp));
    else if (type === "session_meta") {
      this.author = text(payload.id);
      this.story.branch = text(fields(payload.git).branch) ?? this.story.branch;
    } else if (type === "compacted") {
      this.story.compactedTo = 0;
      // A summary that the provider made is encrypted, and its message is empty.
      const current = (text(payload.message) ?? "").replace(BEFORE_SUMMARY, "");
      this.add({ kind: "summary", at: this.story.endedAt, background: "", current });
    } else if (payload.type === "turn_aborted") this.cutShort = { by: "user" };
    else if (type === "turn_context") {
      this.story.model = text(payload.model) ?? this.story.model;
      this.story.effort = text(payload.effort);
    } else if (payload.type === "task_complete") {
      this.advanceTo(time(timestamp));
      this.endTurn();
      const message = text(fields(payload.error).message);
      this.cutShort = payload.error ? { by: "error", message } : undefined;
    } else if (payload.type === "thread_rolled_back" && tokens(payload.num_turns) > 0) {
      const from = eventsOfKind(this.story, "prompt").at(-tokens(payload.num_turns));
      this.story.events.splice(from ? this.story.events.indexOf(from) : 0);
      this.cutShort = undefined;
    }
  }

  #takeItem(item: Fields, when: number | undefined): void {
    const texts = list(item.content).flatMap((block) => text(fields(block).text) ?? []);
    if (item.type === "message" && item.role !== "assistant") {
      const typed = texts.filter((each) => !NOT_A_PROMPT.test(each)).join("\n");
      if (item.role === "user" && typed.trim()) this.addPrompt(when, typed);
      return;
    }
    const at = this.advanceTo(when);
    this.story.compactedTo = undefined;
    if (item.type === "message") {
      this.addWords(at, texts.join("\n"));
      if (item.phase === "commentary") this.cutShort = { by: "silence" };
    } else if (text(item.type)?.endsWith("_call")) this.#takeCall(item, at);
    else if (text(item.type)?.endsWith("_call_output")) this.#takeResult(item, at);
  }

  /** Newer models call their tools from inside a script, and then only these events say what was run. */
  #takeCompleted(item: Fields, when: number | undefined): void {
    const { type, id, status, command, exit_code, aggregated_output, changes, tool, result } = item;
    const call = type === "McpToolCall" && lineageCallLine(text(tool), fields(item.arguments));
    if (type === "CommandExecution") {
      const at = this.story.endedAt;
      const known = this.#commands.get(id) ?? this.#addCommand(id, scriptIn(command) ?? "", at);
      const ok = typeof exit_code === "number" ? exit_code === 0 : null;
      recordResult(known, this.advanceTo(when), ok, text(aggregated_output) ?? "");
    } else if (call) {
      const known = this.#commands.get(id) ?? this.#addCommand(id, call, this.story.endedAt);
      recordResult(known, this.advanceTo(when), status === "completed", textIn(fields(result).content));
    } else if (type === "FileChange" && status === "completed") {
      for (const [path, change] of Object.entries(fields(changes)))
        this.add({
          kind: "file",
          at: this.advanceTo(when),
          path,
          use: fields(change).type === "delete" ? "deleted" : "edited",
        });
    }
  }

  #addCommand(id: unknown, line: string, at: number): CommandRun {
    const command = this.addCommand(at, line);
    this.#commands.set(id, command);
    return command;
  }

  #takeCall({ name, call_id, input, action, arguments: json }: Fields, at: number): void {
    const given = parseFields(text(json) ?? "") ?? fields(action);
    const line =
      text(given.cmd) ?? text(given.command) ?? scriptIn(given.command) ?? lineageCallLine(text(name), given);
    const patch =
      [input, given.input, line].map(text).find((each) => each?.includes("*** Begin Patch")) ?? "";
    if (patch) this.#patches.set(call_id, patch);
    else if (line) this.#addCommand(call_id, line, at);
    const polled = name === "write_stdin" ? this.#running.get(JSON.stringify(given.session_id)) : undefined;
    if (polled) this.#commands.set(call_id, polled);
    const patched = [...patch.matchAll(PATCHED_FILE)].map(([, , path]) => path).join(", ");
    const subject = patched || (line ?? polled?.command ?? text(input) ?? "");
    // A web search has no id and no result.
    if (call_id) this.openCall(call_id, { tool: text(name) ?? "shell", subject, edits: patch !== "" });
    if (name !== "update_plan") return;
    const open = list(given.plan)
      .map(fields)
      .filter(({ status }) => status !== "completed");
    this.add({ kind: "plan", at, steps: open.flatMap(({ step }) => text(step) ?? []) });
  }

  #takeResult({ call_id, output: given }: Fields, at: number): void {
    const [command, patch = ""] = [this.#commands.get(call_id), this.#patches.get(call_id)];
    this.#patches.delete(call_id);
    const whole = text(given) ?? textIn(given);
    if (!/^(Wall time.*\n)?aborted\b/.test(whole)) this.openCalls.delete(call_id);
    const code = EXIT_CODE.exec(whole)?.[1];
    const output = text(parseFields(whole)?.output) ?? whole.replace(/^.*?^Output:\n?/ms, "");
    const running = STILL_RUNNING.exec(whole)?.[1];
    if (command && running) this.#running.set(running, command);
    if (command) recordResult(command, at, code ? code === "0" : command.ok, output);
    if (code !== "0" && !output.startsWith("Success")) return;
    for (const [, action, path = ""] of patch.matchAll(PATCHED_FILE)) {
      const use: FileUse["use"] = action === "Delete File" ? "deleted" : "edited";
      this.add({ kind: "file", at, path: path.trim(), use });
    }
  }
}

function textIn(blocks: unknown): string {
  return list(blocks)
    .flatMap((block) => text(fields(block).text) ?? [])
    .join("\n");
}

/** The command line in a list of arguments: ["bash", "-lc", "npm test"] gives "npm test". */
function scriptIn(command: unknown): string | undefined {
  const words = list(command).flatMap((word) => text(word) ?? []);
  return text(/^-l?c$/.test(words[1] ?? "") ? words.at(-1) : words.join(" "));
}
