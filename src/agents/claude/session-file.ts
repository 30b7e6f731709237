/**
 * Follows Claude Code's saved record of a session. Unlike its output, it has each answer's final token counts,
 * and it goes on growing after a killed run has stopped listening.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readLinesFrom, TextLineSplitter } from "../../system/lines.ts";
import { listFolder } from "../../system/paths.ts";
import { findSessionStore } from "../session-store.ts";
import { parseFields } from "../transcripts/fields.ts";
import { messageIn } from "./messages.ts";
import { MAIN_SESSION, speakerOf } from "./records.ts";
import { ClaudeStream } from "./stream.ts";

/** Reads what a session and its sub-agents have done since `began`. That leaves out the lines that a fork copied. */
export class ClaudeSessionFile {
  readonly #projects: string;
  readonly #session: string;
  readonly #began: string;
  readonly #stream: ClaudeStream;
  readonly #files = new Map<string, { offset: number; lines: TextLineSplitter }>();

  /** With `directory`, the session's worktree, the stream also lists the files that were read. */
  constructor(home: string, session: string, began: string, directory?: string) {
    this.#stream = new ClaudeStream(directory);
    this.#projects = join(findSessionStore(session) ?? home, "projects");
    this.#session = session;
    this.#began = began;
  }

  /** Takes in what has been written since the last call. */
  read(): ClaudeStream {
    for (const path of this.#paths()) {
      const { offset = 0, lines = new TextLineSplitter((line) => this.#take(line)) } =
        this.#files.get(path) ?? {};
      this.#files.set(path, { offset: readLinesFrom(path, offset, lines), lines });
    }
    return this.#stream;
  }

  #paths(): string[] {
    return listFolder(this.#projects)
      .map((project) => join(this.#projects, project, this.#session))
      .filter((stem) => existsSync(`${stem}.jsonl`))
      .flatMap((stem) => [
        `${stem}.jsonl`,
        ...listFolder(join(stem, "subagents"))
          .filter((name) => name.endsWith(".jsonl"))
          .map((name) => join(stem, "subagents", name)),
      ]);
  }

  #take(line: string): void {
    const record = parseFields(line) ?? {};
    const message =
      typeof record.timestamp === "string" && record.timestamp >= this.#began && messageIn(record);
    if (!message) return;
    const bySubagent = speakerOf(record) !== MAIN_SESSION && message.type === "assistant";
    // `ClaudeStream` knows a sub-agent's answer by this field, which saved records lack.
    this.#stream.take(bySubagent ? { ...message, parent_tool_use_id: "unknown" } : message);
  }
}
