/** Makes the ticks that landings could not, as when the backlog was stashed, or that an older copy of it lacks. */
import { withIdsTicked } from "../backlog/backlog.ts";
import type { ListedTask } from "../core/status.ts";
import { listed } from "../core/text.ts";
import { readBacklogRecords } from "../project/backlog-records.ts";
import { findMissedTicks, recordSeenTicks } from "../project/missed-ticks.ts";
import { listBacklog } from "../project/workspace.ts";
import { applyEdits, tickEdits } from "../repo/landing/harness-files.ts";
import { InputError } from "../system/input-error.ts";
import type { Run } from "./context.ts";

/** It does nothing while the backlog cannot be read. No task may be landing meanwhile. */
export async function makeUpTicks(run: Run): Promise<void> {
  const { repository, config, base } = run;
  const path = run.backlog?.doneBy === "entry" ? null : config.backlog;
  const written = path === null ? null : await listIfReadable(run);
  if (path === null || !written) return;
  const records = await readBacklogRecords(run, run.journal.history, written);
  const missed = new Set(
    (await findMissedTicks(run, records)).flatMap(({ id, markless }) => (markless ? [] : id)),
  );
  if (missed.size === 0) return recordSeenTicks(run, records);

  // On another branch, an edit to a tracked file would stop the user from switching back to the base.
  const isTracked = Boolean(await repository.git.runOrNull(["ls-files", "--", path]));
  if (isTracked && (await repository.git.readBranch()) !== base) return;
  // The file gives an edited task another id than the one that it has kept.
  const tasks = written.filter((_, index) => missed.has(records.listed[index]?.id ?? ""));
  const ids = new Set(tasks.map(({ id }) => id));
  const inOnePass = {
    path,
    apply: (bytes: Buffer | null) => bytes && withIdsTicked(bytes, ids, config.readAs),
  };
  applyEdits(
    repository.root,
    config.backlogIsFolder ? tasks.flatMap((task) => tickEdits(run, task)) : [inOnePass],
  );
  run.notice(
    `Ticked in ${path} what had landed and had no tick: ${listed([...missed], 10)}. ${isTracked ? "Commit that." : "To have a task done again, untick it now."}`,
  );
  const ticked = records.listed.map((task) => (missed.has(task.id) ? { ...task, done: true } : task));
  recordSeenTicks(run, { ...records, listed: ticked });
}

function listIfReadable(run: Run): Promise<ListedTask[] | null> {
  return listBacklog(run).catch((error: unknown) => {
    if (error instanceof InputError) return null;
    throw error;
  });
}
