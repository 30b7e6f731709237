/** Finding one session, and reading what it did. */
import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { ClaudeStoryReader } from "../../agents/claude/story.ts";
import { CodexStoryReader } from "../../agents/codex/story.ts";
import { type Fields, fields, parseFields, text, tokens } from "../../agents/transcripts/fields.ts";
import { listed, oneLine } from "../../core/text.ts";
import type { Story } from "../../core/transcript/story.ts";
import { isRecognised, ownRequests, type Recognised } from "../../core/transcript/transcript.ts";
import { InputError } from "../../system/input-error.ts";
import {
  everySessionFolder,
  filesNamed,
  filesUnder,
  type Notice,
  type TranscriptFile,
} from "../audit/files.ts";
import { eachLine } from "../audit/lines.ts";
import { loadTranscripts } from "../audit/load.ts";
import { ProjectTranscripts } from "../audit/project.ts";

const LISTING =
  "`lineage audit --all` lists sessions. Give one's id, the start of that, or its transcript's path.";

/**
 * `name` is a transcript's path, or an id or its start. With none, it is the last session in this checkout.
 * Throws an InputError when there is not exactly one.
 */
export async function findSession(
  directory: string,
  name: string | undefined,
  notice: Notice,
): Promise<Recognised> {
  const project =
    name === undefined ? await ProjectTranscripts.at(directory, { worktrees: false }) : undefined;
  const files = project?.candidates(notice) ?? filesCalled(directory, name ?? "", notice);
  const lastUsed = (transcript: Recognised): number => ownRequests(transcript).at(-1)?.at ?? 0;
  const sessions = (await loadTranscripts(files, notice))
    .filter(isRecognised)
    .filter((transcript) => lastUsed(transcript) > 0 && (project?.owns(transcript) ?? true))
    .toSorted((a, b) => lastUsed(b) - lastUsed(a));
  const [newest] = sessions;
  const ids = [...new Set(sessions.map(({ session }) => session))];
  if (newest && (project || ids.length === 1)) return newest;
  if (project)
    throw new InputError({
      cause: `No Claude Code or Codex session was found for ${project.root}.`,
      fix: LISTING,
    });

  const shown = `"${oneLine(name ?? "", 200)}"`;
  if (newest)
    throw new InputError({
      cause: `${shown} fits several sessions: ${listed(ids)}.`,
      fix: "Give more of the id.",
    });
  const cause =
    files.length > 0
      ? `${shown} is not a session that can be continued: it has no request of its own, or is a sub-agent's.`
      : `There is no session ${shown}.`;
  throw new InputError({ cause, fix: LISTING });
}

function filesCalled(directory: string, name: string, notice: Notice): TranscriptFile[] {
  if (!/^[\w-]+$/.test(name) || statSync(resolve(directory, name), { throwIfNoEntry: false })?.isFile())
    return name.trim() ? filesNamed(directory, [name], notice) : [];
  return filesWithId(name, notice);
}

function filesWithId(start: string | undefined, notice: Notice): TranscriptFile[] {
  if (!start) return [];
  const idOf = (path: string): string => basename(path).replace(/^rollout-[\d-]{10}T[\d-]{8}-/, "");
  return filesUnder(everySessionFolder(), notice).filter(({ path }) => idOf(path).startsWith(start));
}

export function storyOf({ agent, path }: Recognised): Story {
  const reader = agent === "claude" ? new ClaudeStoryReader() : new CodexStoryReader();
  for (const { file, before } of agent === "codex" ? ancestryOf(path) : [{ file: path, before: undefined }]) {
    eachLine(file, (bytes, start, end) => {
      const record = parseFields(bytes.toString("utf8", start, end));
      if (record && (before === undefined || tokens(record.ordinal) < before)) reader.take(record);
    });
  }
  return reader.told();
}

/** A Codex fork copies no history, and names the record of its parent at which it left. Oldest first. */
function ancestryOf(path: string): { file: string; before: number | undefined }[] {
  const chain: ReturnType<typeof ancestryOf> = [];
  let link: (typeof chain)[number] | undefined = { file: path, before: undefined };
  while (link) {
    chain.unshift(link);
    let first: Fields | undefined;
    eachLine(link.file, (bytes, start, end) => {
      first ??= parseFields(bytes.toString("utf8", start, end));
    });
    const base = fields(fields(first?.payload).history_base);
    const parent = filesWithId(text(base.thread_id), () => {}).find(
      (each) => !chain.some(({ file }) => file === each.path),
    );
    link = parent && { file: parent.path, before: tokens(base.end_ordinal_exclusive) };
  }
  return chain;
}
