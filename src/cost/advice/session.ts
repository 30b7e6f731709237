/** Finding one session, and reading what it did. */
import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { TRANSCRIPT_AGENTS, transcriptSourceOf } from "../../agents/registry.ts";
import { type Fields, parseFields } from "../../agents/transcripts/fields.ts";
import type { ForkPoint, StoryFormat } from "../../agents/transcripts/story-reader.ts";
import { listed, oneLine } from "../../core/text.ts";
import type { Story } from "../../core/transcript/story.ts";
import { type AgentTranscript, isAgentTranscript, ownRequests } from "../../core/transcript/transcript.ts";
import { InputError } from "../../system/input-error.ts";
import { findFilesUnder, findNamedFiles, type Notice, type TranscriptFile } from "../audit/files.ts";
import { readTranscriptLines } from "../audit/lines.ts";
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
): Promise<AgentTranscript> {
  const project =
    name === undefined ? await ProjectTranscripts.open(directory, { worktrees: false }) : undefined;
  const files = project?.findCandidates(notice) ?? findFilesByName(directory, name ?? "", notice);
  const lastUsed = (transcript: AgentTranscript): number => ownRequests(transcript).at(-1)?.at ?? 0;
  const sessions = (await loadTranscripts(files, notice))
    .filter(isAgentTranscript)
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

function findFilesByName(directory: string, name: string, notice: Notice): TranscriptFile[] {
  if (!/^[\w-]+$/.test(name) || statSync(resolve(directory, name), { throwIfNoEntry: false })?.isFile())
    return name.trim() ? findNamedFiles(directory, [name], notice) : [];
  return findFilesById(name, notice);
}

function findFilesById(start: string, notice: Notice): TranscriptFile[] {
  return TRANSCRIPT_AGENTS.map(transcriptSourceOf).flatMap((source) =>
    findFilesUnder(source.folders(), notice).filter(({ path }) =>
      basename(path)
        .replace(source.fileNamePrefix ?? "", "")
        .startsWith(start),
    ),
  );
}

/** What the session said and did, including the history that a fork inherited. */
export async function readStory({ agent, path }: AgentTranscript): Promise<Story> {
  const format = await transcriptSourceOf(agent).loadStoryFormat();
  const reader = format.createReader();
  for (const { file, isInherited } of findAncestry(path, format)) {
    readTranscriptLines(file, (bytes, start, end) => {
      const record = parseFields(bytes.toString("utf8", start, end));
      if (record && isInherited(record)) reader.take(record);
    });
  }
  return reader.result();
}

/** A file that holds part of a session's history, and which of its records are that part. */
interface HistoryFile {
  file: string;
  isInherited: (record: Fields) => boolean;
}

/** The files of the sessions that this one was forked from, oldest first, and then its own. */
function findAncestry(path: string, format: StoryFormat): HistoryFile[] {
  const chain: HistoryFile[] = [];
  let next: HistoryFile | undefined = { file: path, isInherited: () => true };
  while (next) {
    chain.unshift(next);
    const fork: ForkPoint | undefined = format.forkPointIn?.(readFirstRecord(next.file));
    if (!fork) break;
    const parent: TranscriptFile | undefined = findFilesById(fork.parent, () => {}).find(
      (each) => !chain.some(({ file }) => file === each.path),
    );
    next = parent && { file: parent.path, isInherited: fork.isInherited };
  }
  return chain;
}

function readFirstRecord(file: string): Fields {
  let first: Fields | undefined;
  readTranscriptLines(file, (bytes, start, end) => {
    first ??= parseFields(bytes.toString("utf8", start, end));
  });
  return first ?? {};
}
