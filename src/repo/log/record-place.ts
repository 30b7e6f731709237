/** Tells a reader of the summary where the entries are, when some are on the log's branch. */
import { LOG_FOLDER } from "../../core/log/entry.ts";
import { hasSummary, type RecordPlace } from "../../core/log/summary.ts";
import type { RepoContext } from "../context.ts";

type LogContext = Pick<RepoContext, "repository" | "config" | "log" | "scratch">;

/**
 * `commit` is what the reader has checked out. An agent's clone has none of Lineage's refs, so that a reviewer cannot
 * read its author's account. With `byId` the branch is therefore named by its commit.
 */
export async function findRecordPlace(
  context: LogContext,
  commit: string,
  { byId = false } = {},
): Promise<RecordPlace> {
  const { repository, log } = context;
  const hasEntries = async (at: string): Promise<boolean> =>
    (await repository.objects.read(`${at}:${LOG_FOLDER}`)) !== null;
  const oldSummary = await findOldSummary(context, commit);
  // The branch may have gained the real entry of a task that an experiment is trying.
  for (const { name, tip } of context.scratch ? [] : await log.branch.listCopies()) {
    if (await hasEntries(tip))
      return { revision: byId ? tip.slice(0, 12) : name, alsoHere: await hasEntries(commit), oldSummary };
  }
  return { oldSummary };
}

/** The notes file, if `commit` has a summary in it that `log: branch` no longer keeps up to date. */
export async function findOldSummary(
  { repository, config }: Pick<RepoContext, "repository" | "config">,
  commit: string,
): Promise<string | undefined> {
  const notes = config.log === "branch" && (await repository.readFile(commit, config.notes));
  return notes && hasSummary(notes.toString()) ? config.notes : undefined;
}
