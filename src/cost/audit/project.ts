/** Decides which transcripts belong to a project. */
import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import type { TranscriptSource } from "../../agents/definition.ts";
import { TRANSCRIPT_AGENTS, transcriptSourceOf } from "../../agents/registry.ts";
import { parseFields, text } from "../../agents/transcripts/fields.ts";
import type { Transcript } from "../../core/transcript/transcript.ts";
import { Repository } from "../../repo/repository.ts";
import { worktreesFolder } from "../../repo/worktree/folder.ts";
import { InputError } from "../../system/input-error.ts";
import { readChunk } from "../../system/lines.ts";
import { isWithin, listFolder } from "../../system/paths.ts";
import { findFilesUnder, type Notice, type TranscriptFile } from "./files.ts";

/** Codex gives the folder near the start of its first line. */
const PEEK_BYTES = 4096;

export class ProjectTranscripts {
  /** The checkout, or outside a repository the folder itself. */
  readonly root: string;
  readonly #folders: readonly string[];

  private constructor(root: string, folders: readonly string[]) {
    this.root = root;
    this.#folders = folders;
  }

  /** With `worktrees`, the repository's other checkouts count too, and Lineage's own, even once they are gone. */
  static async open(directory: string, { worktrees }: { worktrees: boolean }): Promise<ProjectTranscripts> {
    const repository = await Repository.open(directory).catch((error: unknown) => {
      if (error instanceof InputError) return undefined;
      throw error;
    });
    const root = repository?.root ?? realpathSync(directory);
    if (!repository || !worktrees) return new ProjectTranscripts(root, [root]);
    const listing = (await repository.git.runOrNull(["worktree", "list", "--porcelain"])) ?? "";
    const others = [...listing.matchAll(/^worktree (.+)$/gm)].flatMap(([, path]) => path ?? []);
    const own = worktreesFolder(repository);
    return new ProjectTranscripts(root, [
      root,
      ...others,
      own,
      ...(existsSync(own) ? [realpathSync(own)] : []),
    ]);
  }

  /**
   * The files that may be this project's, found without reading them through. Check each with `owns` once it
   * is read.
   */
  findCandidates(notice: Notice): TranscriptFile[] {
    return TRANSCRIPT_AGENTS.flatMap((agent) => this.#candidatesIn(transcriptSourceOf(agent), notice));
  }

  owns(transcript: Transcript): boolean {
    if (transcript.directory !== null && this.#contains(transcript.directory)) return true;
    return TRANSCRIPT_AGENTS.some((agent) => this.#isFiledHere(transcriptSourceOf(agent), transcript));
  }

  #candidatesIn(source: TranscriptSource, notice: Notice): TranscriptFile[] {
    if (!source.projectFolderName) {
      return findFilesUnder(source.folders(), notice).filter(({ path }) => {
        const directory = peekAtDirectory(path);
        return directory === undefined || this.#contains(directory);
      });
    }
    const names = this.#folders.map(source.projectFolderName);
    const projectFolders = source.folders().flatMap((folder) =>
      listFolder(folder)
        .filter((name) => names.some((own) => name.startsWith(own)))
        .map((name) => join(folder, name)),
    );
    return findFilesUnder(projectFolders, notice);
  }

  /** A fork's transcript, or a moved project's, is saved in this project's subfolder although it began elsewhere. */
  #isFiledHere(source: TranscriptSource, { path, directory }: Transcript): boolean {
    const nameOf = source.projectFolderName;
    if (!nameOf) return false;
    const filedUnder = source.folders().map((folder) => relative(folder, path).split(sep)[0]);
    // Projects "a/b" and "a-b" share a subfolder. A transcript whose own directory gives that name is the other's.
    return this.#folders
      .map(nameOf)
      .some((name) => filedUnder.includes(name) && !nameOf(directory ?? "").startsWith(name));
  }

  #contains(directory: string): boolean {
    if (!isAbsolute(directory)) return false;
    const spellings = [directory, ...(existsSync(directory) ? [realpathSync(directory)] : [])];
    return this.#folders.some((folder) => spellings.some((path) => isWithin(folder, path)));
  }
}

function peekAtDirectory(path: string): string | undefined {
  const head = readChunk(path, 0, PEEK_BYTES).toString();
  return text(parseFields(`{${/"cwd": ?"(?:[^"\\]|\\.)*"/.exec(head)?.[0] ?? ""}}`)?.cwd);
}
