/** Finds the commit on the base that has a landed task's work, whatever a merge or a rebase has made of it. */

import type { LoggedEntry } from "../../core/log/entry.ts";
import { listed } from "../../core/text.ts";
import { InputError } from "../../system/input-error.ts";
import type { RepoContext } from "../context.ts";
import { isWorkFile } from "../log/drift.ts";
import { findEntryCommit } from "../log/entry-origin.ts";
import { TASK_TRAILER } from "../repository.ts";
import { findWorkStart } from "./follow-up.ts";

export interface LandedWork {
  commit: string;
  parent: string;
  subject: string;
  /** The files that the task changed in that commit. */
  files: string[];
  /** The files of other work that was squashed into it. */
  otherFiles: string[];
}

/**
 * It is the entry's own commit, or else the `commit` that the task's status gives. Throws an InputError when
 * neither has the work, or the task's part of it cannot be told from another task's.
 */
export async function findLandedWork(
  { repository, config }: RepoContext,
  tip: string,
  landed: LoggedEntry,
  { log, commit: named }: { log: readonly LoggedEntry[]; commit: string | null },
): Promise<LandedWork> {
  const id = landed.task?.id;
  for (const commit of [await findEntryCommit(repository, landed, tip), named]) {
    if (!commit) continue;
    const { message } = await repository.readCommit(commit);
    const start = await findWorkStart(repository, commit);
    const parent = start && (await repository.resolveCommit(start));
    if (!parent) continue;
    const changed = new Set(await repository.git.listChanged(parent, commit));
    const files = new Set(landed.files.filter((path) => changed.has(path)));
    if (files.size === 0 && landed.files.length > 0) continue;

    const sharers = log.filter(
      (other) =>
        other.kind === "landed" &&
        other.task?.id !== id &&
        (changed.has(other.path) || other.commit === commit || namesTask(message, other)) &&
        other.files.some((path) => files.has(path)),
    );
    if (sharers.length > 0)
      throw new InputError({
        cause: `Task ${id} was squashed into ${commit.slice(0, 10)} with ${listed(sharers.map(({ task }) => task?.id ?? ""))}, which changed the same files.`,
        fix: "Take its work out by hand, and untick it.",
      });
    const otherFiles = [...changed].filter((path) => !files.has(path) && isWorkFile(config, path));
    return { commit, parent, subject: message.split("\n", 1)[0] ?? "", files: [...files], otherFiles };
  }
  throw new InputError({
    cause: `The commit that landed task ${id} is not in this clone's history.`,
    fix: "If the clone is shallow, run `git fetch --unshallow`. Otherwise take the work out by hand, and untick the task.",
  });
}

/** A squash may indent the messages that it joins, so any line can be the trailer. */
function namesTask(message: string, { task }: LoggedEntry): boolean {
  return message.split("\n").some((line) => line.trim() === `${TASK_TRAILER}: ${task?.id}`);
}
