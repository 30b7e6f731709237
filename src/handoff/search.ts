/** Searches the work log. It reads every entry's file, and parses only those that can matter. */
import { type LoggedEntry, oldestFirst } from "../core/log/entry.ts";
import { searchEntries } from "../core/log/search.ts";
import { standingOf } from "../core/log/standing.ts";
import { unfinishedOf } from "../core/log/thread.ts";
import {
  createEntryParser,
  type EntryFile,
  type LogSource,
  readEntryFiles,
} from "../repo/log/entry-files.ts";
import { LogBranch } from "../repo/log/log-branch.ts";
import { learnSecrets } from "../repo/own-secrets.ts";
import { Repository } from "../repo/repository.ts";
import { hitOf, mayConcern, mayMatch, type SearchResult } from "./core/search-hits.ts";

export interface SearchRequest {
  text: string;
  limit?: number;
  /** Only the newest entry of each piece of work that is not done. */
  unfinished?: boolean;
}

const DEFAULT_LIMIT = 20;

/** The configuration is slow to load, and matters here only to choose among remotes' copies of the log. */
export async function openLogToSearch(directory: string, notice: LogSource["notice"]): Promise<LogSource> {
  const repository = await Repository.open(directory);
  if ((await repository.listRemotes()).some((name) => name !== "origin"))
    return (await import("../project/workspace.ts")).openWorkspaceToRead(directory, notice);
  await learnSecrets(repository.root, []);
  return { repository, notice, log: { branch: new LogBranch(repository, "origin", null) } };
}

export async function searchLog(
  workspace: LogSource,
  { text, limit = DEFAULT_LIMIT, unfinished = false }: SearchRequest,
): Promise<SearchResult> {
  const files = await readEntryFiles(workspace);
  const parse = createEntryParser(workspace);
  const entriesIn = (some: readonly EntryFile[]): LoggedEntry[] =>
    oldestFirst(some.flatMap((file) => parse(file) ?? []));
  const open = unfinished ? new Set(unfinishedOf(entriesIn(files))) : undefined;
  const canMatch = mayMatch(text);
  const unread = files.filter((file) => {
    const entry = open && parse(file);
    return canMatch(file.text) && (!open || (entry && open.has(entry)));
  });

  const found: { entry: LoggedEntry; object?: string }[] = [];
  while (found.length < limit) {
    const file = unread.pop();
    if (!file) break;
    const entry = parse(file);
    if (entry && searchEntries([entry], text).length > 0)
      found.push({ entry, object: file.branch && `${file.branch}:${file.path}` });
  }
  const concerns = mayConcern(found.map(({ entry }) => entry));
  const since = found.at(-1)?.entry.path ?? "";
  const standing = standingOf(entriesIn(files.filter((file) => file.path >= since && concerns(file.text))));
  return {
    entries: found.map(({ entry, object }) => ({ ...hitOf(entry, text, standing), object })),
    more: unread.length,
  };
}
