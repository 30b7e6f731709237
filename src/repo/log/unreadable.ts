/** The error for entries that cannot be read, with the command that restores each. */
import { LOG_BRANCH } from "../../core/log/branch.ts";
import { type EntryDamage, parseEntry } from "../../core/log/entry-schema.ts";
import { quoted } from "../../core/text.ts";
import { type Complaint, InputError } from "../../system/input-error.ts";
import { decode } from "../../system/text-file.ts";
import type { Repository } from "../repository.ts";

const MAX_COMPLAINTS = 10;
const ON_LOG_BRANCH = `Open the log's branch with \`git worktree add ../log ${LOG_BRANCH}\`, and go to that folder. `;

export async function unreadableEntriesError(
  repository: Repository,
  damage: readonly EntryDamage[],
): Promise<InputError> {
  const complain = async ({ path, branch, line, cause }: EntryDamage): Promise<Complaint> => ({
    file: branch ? `${branch}:${path}` : path,
    line,
    cause: `This entry cannot be read, and it may name code that must stay, so no work goes on: ${cause.replace(/, so it is left out$|^it is left out\. /, "")}.`,
    fix: `${branch ? ON_LOG_BRANCH : ""}${await findRemedy(repository, path, branch ? "there" : "on the base branch")}`,
  });
  return new InputError(...(await Promise.all(damage.slice(0, MAX_COMPLAINTS).map(complain))));
}

async function findRemedy(repository: Repository, path: string, where: string): Promise<string> {
  const file = quoted(path);
  const whole = await findLastReadable(repository, path);
  if (!whole)
    return `No commit has it whole. Repair it, or delete it and state its keeps again with \`lineage handoff\`. Commit either, if git tracks ${file}.`;
  const restore = `git checkout ${whole.slice(0, 12)} -- ${file} && git commit -m "Restore a damaged entry" -- ${file}`;
  return `Restore it ${where}: ${restore}`;
}

/** The newest commit, on any branch, in which the entry could be read. */
async function findLastReadable(repository: Repository, path: string): Promise<string | undefined> {
  const commits = await repository.git.runOrNull(["rev-list", "--full-history", "--all", "--", path]);
  for (const commit of commits?.split("\n").filter(Boolean) ?? []) {
    const bytes = await repository.readFile(commit, path);
    if (bytes && parseEntry(path, decode(bytes).text).entry) return commit;
  }
  return undefined;
}
