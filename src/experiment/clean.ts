/** What `clean` removes of experiments. Every report stays, and an unfinished experiment can still be carried on. */
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readLockHolder } from "../project/journal/lock.ts";
import type { Repository } from "../repo/repository.ts";
import { worktreesFolder } from "../repo/worktree/folder.ts";
import { type CleanOptions, type CleanResult, isIdle, measureSize } from "../runner/clean.ts";
import { withRun } from "../runner/run.ts";
import { InputError } from "../system/input-error.ts";
import { listFolder } from "../system/paths.ts";
import { BRANCH_PREFIX, FOLDER_PREFIX } from "./scratch.ts";
import { experimentFolder, listExperimentIds, listExperiments, partFolder } from "./store.ts";
import { removeScratch } from "./workplace.ts";

type Removed = CleanResult["removed"];

export async function cleanExperiments(
  repository: Repository,
  { olderThanSeconds = 0, dryRun = false }: CleanOptions,
): Promise<CleanResult> {
  const { records, root } = repository;
  const cleaning: CleanResult = { removed: [], kept: [] };
  // The lock's holder may be an experiment, whose worktrees and branches are still in use.
  if (readLockHolder(records)) return cleaning;
  const isOld = (path: string): boolean => !existsSync(path) || isIdle(path, olderThanSeconds);
  const readable = listExperiments(records, () => {});
  const unreadable = listExperimentIds(records).filter((id) => !readable.some((each) => each.id === id));

  for (const [id, items] of await findLeftovers(repository)) {
    if (unreadable.includes(id) || !isOld(experimentFolder(records, id))) continue;
    try {
      if (!dryRun)
        await withRun({ directory: root }, (run) =>
          removeScratch(
            run,
            id,
            listExperiments(records, () => {}).find((each) => each.id === id),
          ),
        );
      cleaning.removed.push(...items);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      cleaning.kept.push(...items.map(({ kind, path }) => ({ kind, path, reason: error.message })));
    }
  }

  const finished = readable.filter(
    ({ id, report }) => report.finished && isOld(experimentFolder(records, id)),
  );
  const parts = finished.flatMap(({ id, parts: own }) =>
    own.map(({ number }) => partFolder(records, id, number)),
  );
  for (const path of parts.filter(existsSync)) {
    cleaning.removed.push({ kind: "output", path, bytes: measureSize(path) });
    if (!dryRun) rmSync(path, { recursive: true, force: true });
  }
  return cleaning;
}

/** The worktrees and branches of killed experiments, by id. One that was killed early has no record. */
async function findLeftovers(repository: Repository): Promise<Map<string, Removed>> {
  const found = new Map<string, Removed>();
  const add = (id: string, item: Removed[number]): void => {
    if (/^\d+$/.test(id)) found.set(id, [...(found.get(id) ?? []), item]);
  };
  const folder = worktreesFolder(repository);
  for (const name of listFolder(folder)) {
    const path = join(folder, name);
    if (name.startsWith(FOLDER_PREFIX))
      add(name.slice(FOLDER_PREFIX.length), { kind: "worktree", path, bytes: measureSize(path) });
  }
  for (const branch of await repository.listBranches()) {
    if (branch.startsWith(BRANCH_PREFIX))
      add(branch.split(/[./]/)[1] ?? "", { kind: "branch", path: branch, bytes: 0 });
  }
  return found;
}
