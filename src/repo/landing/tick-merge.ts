/**
 * A merge driver for the backlog. Git treats edits to neighbouring lines as a conflict, so without it two
 * branches that tick neighbouring tasks could not both be merged.
 */
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tasksIfReadable, underRecordedIds, waysToRead } from "../../backlog/backlog.ts";
import type { TaskRecord } from "../../core/identity.ts";
import type { Task } from "../../core/task.ts";
import { packageFile } from "../../system/package-file.ts";
import { readText } from "../../system/text-file.ts";
import { type RepoContext, readBaseTip } from "../context.ts";
import { Git } from "../git/git.ts";
import type { FileEdit } from "./harness-files.ts";
import { newlyDone, withTicks, withTicksFrom } from "./ticks.ts";

const DRIVER = "lineage-ticks";

/**
 * If the backlog differs between two commits only by ticks, returns an edit that makes the same ticks in any
 * copy, such as the user's uncommitted one. Otherwise returns none.
 */
export async function readTickEdits(
  { repository, config }: RepoContext,
  from: string,
  to: string,
): Promise<FileEdit[]> {
  const path = config.backlog;
  if (path === null) return [];
  const [before, after] = await Promise.all([repository.readFile(from, path), repository.readFile(to, path)]);
  const tasks = newlyDone(before, after, config.readAs);
  return before && after?.equals(withTicks(before, tasks))
    ? [{ path, apply: (bytes) => bytes && withTicksFrom(before, bytes, tasks) }]
    : [];
}

/**
 * The driver itself: takes three files, and leaves the result in `ours`. It first makes both sides' ticks in
 * all three, so that git has only the other edits to merge. False when those conflict.
 */
export async function mergeTicks(
  ancestor: string,
  ours: string,
  theirs: string,
  readAs?: string,
): Promise<boolean> {
  const before = readFileSync(ancestor);
  const sides = [ours, theirs].map((side) => readFileSync(side));
  for (const way of waysToRead(before, readAs)) {
    // A heading's tick is that of all its boxes, so it would take in one that the other side has added.
    const boxesIn = (side: Buffer, { id }: Task): number | undefined =>
      tasksIfReadable(side, way)
        .find((task) => task.id === id)
        ?.description.split(/\[[ xX]\]/).length;
    const tasks = sides
      .flatMap((side) => newlyDone(before, side, way))
      .filter((task) => !task.readAs || new Set(sides.map((side) => boxesIn(side, task))).size === 1);
    for (const copy of [ancestor, ours, theirs])
      writeFileSync(copy, withTicksFrom(before, readFileSync(copy), tasks));
  }
  const labels = ["ours", "base", "theirs"].flatMap((label) => ["-L", label]);
  return (await new Git(process.cwd()).attempt(["merge-file", ...labels, ours, ancestor, theirs])).ok;
}

/** Whether two of these tasks have their ticks on one line, or on neighbouring lines. */
export function ticksCollide(
  backlog: Buffer,
  ids: ReadonlySet<string | undefined>,
  records: readonly TaskRecord[] = [],
  readAs?: string,
): boolean {
  const lines = underRecordedIds(backlog, records, readAs)
    .filter(({ id, done, markless }) => !done && !markless && ids.has(id))
    .map((task) => {
      const mark = withTicks(backlog, [task]).findIndex((byte, index) => byte !== backlog[index]);
      return backlog.toString("latin1", 0, mark).split("\n").length;
    });
  return lines.some((line, index) => line - (lines[index - 1] ?? -1) <= 1);
}

/**
 * Installs the driver in the user's repository, once there are proposals whose ticks would conflict. It does
 * nothing if the user has set their own `merge` attribute on the backlog. Only files under `.git` are
 * changed.
 */
export async function ensureTickMergeDriver(context: RepoContext): Promise<void> {
  const { repository, config, log, notice } = context;
  const { git, gitFolder } = repository;
  const { backlog } = config;
  if (backlog === null || !config.harnessFiles.includes(backlog)) return;
  const driver = (await git.list(["check-attr", "-z", "merge", "--", backlog])).at(-1);
  if (driver !== DRIVER) {
    if (driver !== "unspecified") return;
    const tip = await readBaseTip(context);
    const proposed = await log.readProposed(tip, await log.readAll(tip));
    const waiting = new Set(proposed.map(({ task }) => task?.id));
    const bytes = waiting.size > 1 && (await repository.readFile(tip, backlog));
    if (!bytes || !ticksCollide(bytes, waiting, proposed, config.readAs)) return;
  }

  const [node, main, readAs] = [process.execPath, packageFile("dist/cli/main.js"), config.readAs ?? ""].map(
    (path) => `'${path.replaceAll("'", "'\\''").replaceAll("%", "%%")}'`,
  );
  // Falls back to git's own merge, so that merging still works after Lineage is uninstalled.
  const command = `if [ -x ${node} ] && [ -f ${main} ]; then ${node} ${main} merge-ticks -- %O %A %B ${readAs}; else git merge-file %A %O %B; fi`;
  await git.run(["config", "--local", `merge.${DRIVER}.driver`, command]);
  if (driver === DRIVER) return;

  const file = join(gitFolder, "info", "attributes");
  const pattern = JSON.stringify(`/${backlog.replace(/[*?[\\]/g, "\\$&")}`);
  mkdirSync(join(gitFolder, "info"), { recursive: true });
  appendFileSync(
    file,
    `${/[^\n]$/.test(readText(file, file) ?? "") ? "\n" : ""}${pattern} merge=${DRIVER}\n`,
  );
  notice(
    `Two branches tick neighbouring lines of ${backlog}, which git calls a conflict, so this clone now has a merge driver for it. To do without, change ${DRIVER} to text in ${file}`,
  );
}
