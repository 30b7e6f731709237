/** Has a reverted task's backlog say that it is not done, whether that is a file or a tracker. */

import { join } from "node:path";
import { findItem } from "../../backlog/backlog.ts";
import type { RevertNews } from "../../backlog/source.ts";
import { withoutTick } from "../../backlog/untick.ts";
import type { Task } from "../../core/task.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import { readBaseTip } from "../../repo/context.ts";
import { type FileEdit, placeOfMark } from "../../repo/landing/harness-files.ts";
import { InputError } from "../../system/input-error.ts";
import { readBytes } from "../../system/text-file.ts";
import type { Run } from "../context.ts";

/**
 * The edit that gives a task the mark that it had at the commit `before`. Empty for a task that does not come from a
 * backlog file. Throws an InputError if the base's copy or the user's would stay ticked.
 */
export async function prepareUnticks(run: Run, task: Task, before: string): Promise<FileEdit[]> {
  const { repository, config } = run;
  const place = placeOfMark(config, task);
  if (!place) return [];
  const { path, readAs } = place;
  const old = await repository.readFile(before, path);
  const apply = (bytes: Buffer | null): Buffer | null => bytes && withoutTick(bytes, task, old, readAs);
  const copies = [
    await repository.readFile(await readBaseTip(run), path),
    readBytes(join(repository.root, path), path),
  ];
  if (copies.some((bytes) => bytes && findItem(bytes, task, readAs) && !apply(bytes)))
    throw new InputError({
      file: path,
      cause: `Task ${task.id} cannot be unticked without changing another task.`,
      fix: "Give it a status of its own, commit that, and run this again.",
    });
  return [{ path, apply }];
}

/** The key is that of the landing, so it is the same when `revert` is run again, and new for a later landing. */
export function revertNewsOf(commit: string, why: string): RevertNews {
  const text = paragraphs(`The work of commit ${commit.slice(0, 12)} was reverted.`, why);
  return { key: `reverted.${commit}`, event: "reverted", text, commit };
}

/** Safe to repeat. The revert is on the base by now, so a tracker's failure is only a notice. */
export async function reopenTask(
  run: Run,
  task: Task,
  unticks: readonly FileEdit[],
  news: RevertNews,
): Promise<void> {
  const { backlog } = run;
  await run.destination.updateCheckout(unticks);
  if (task.source !== "backlog" || !(backlog?.close || backlog?.reopen)) return;
  const stillDone = `${backlog.name} may still have task ${task.id} as done. Open it there`;
  if (!backlog.reopen) return run.notice(`${stillDone}.`);
  await backlog.reopen(task, news).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    run.notice(`${stillDone}, or run this again. ${oneLine(error.message)}`);
  });
}
