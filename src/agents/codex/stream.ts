/** Follows one turn of Codex's output, and collects what the turn's result needs. */
import { oneLine } from "../../core/text.ts";
import { NO_TRACE, type Trace } from "../../core/turn.ts";
import type { Usage } from "../../core/usage.ts";
import { BoundedMap, KEPT_COMMANDS } from "../bounded-map.ts";
import { pathsIn } from "../paths.ts";
import { RecentReads } from "../recent-reads.ts";
import { type CodexEvent, type CodexItem, commandOf, describeCall } from "./events.ts";

export class CodexStream {
  thread: string | undefined;
  completed = false;
  /** The message of a failed turn. */
  failure: string | undefined;
  /** The last error, until the model next answers. */
  retrying: string | undefined;
  /** What the thread has spent since it began, a fork's ancestors included. */
  runningTotal: Usage | undefined;
  /** What the model has said since its last tool call. */
  answer = "";

  readonly #commands = new BoundedMap<string, Trace["commands"][number]>(KEPT_COMMANDS);
  /**
   * The id of the newest tool call, until it ends. An earlier one, such as a server, may stay open and does
   * not count.
   */
  #awaited: string | undefined;
  readonly #reads: RecentReads;
  #lastWords = "";

  constructor(directory: string) {
    this.#reads = new RecentReads(directory);
  }

  /** Whether the newest item is a tool call that has yet to come back. */
  get isBusy(): boolean {
    return this.#awaited !== undefined;
  }

  /** Adds one event. Returns what the agent is doing, if the event shows that. */
  take(event: CodexEvent): string | undefined {
    switch (event.type) {
      case "thread.started":
        this.thread = event.thread_id;
        return undefined;
      case "turn.started":
        return undefined;
      case "item.started":
        this.#awaited = describeCall(event.item) ? event.item.id : undefined;
        return this.#takeItem(event.item);
      case "item.completed":
        // An earlier call that comes back says nothing of the newest.
        if (event.item.id === this.#awaited || !describeCall(event.item)) this.#awaited = undefined;
        return this.#takeItem(event.item);
      case "error":
        this.retrying = oneLine(event.message, 300);
        return this.retrying;
      case "turn.completed":
        this.completed = true;
        this.runningTotal = event.usage;
        return undefined;
      case "turn.failed":
        this.failure = event.error.message;
        return undefined;
    }
  }

  trace(): Trace {
    return {
      ...NO_TRACE,
      commands: [...this.#commands.values()],
      read: this.#reads.list(),
      lastWords: this.#lastWords,
    };
  }

  #takeItem(item: CodexItem): string | undefined {
    if (item.type !== "error") this.retrying = undefined;
    if (item.type === "agent_message") {
      this.answer = item.text;
      this.#lastWords = oneLine(item.text, 500);
      return item.text.startsWith("{") ? "writing its report" : this.#lastWords;
    }
    if (item.type === "command_execution") {
      const ok = item.exit_code === null ? null : item.exit_code === 0;
      this.#commands.set(item.id, { command: oneLine(commandOf(item), 200), ok });
      // Codex has no tool for reading, so the files that its commands name stand for its reads.
      this.#reads.note(pathsIn(commandOf(item)));
    }
    const call = describeCall(item);
    // The report's schema applies to every message, so one before a tool call can look like a report.
    if (call) this.answer = "";
    return call;
  }
}
