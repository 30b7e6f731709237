/**
 * The last overview, kept with a stamp of all that it was worked out from. While the stamp holds,
 * `status` need load neither the configuration's checker nor the journal. Deleting it loses nothing.
 */
import { createHash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { TaskStatus } from "../../core/status.ts";
import { gitFolderOf, plainHead } from "../../repo/git/checkout.ts";
import type { Repository } from "../../repo/repository.ts";
import { packageFile } from "../../system/package-file.ts";
import { MAX_TEXT_BYTES, replaceFile } from "../../system/text-file.ts";
import { fleetNote } from "./fleet-note.ts";
import { letters } from "./inbox.ts";
import { lockHolder } from "./lock.ts";
import type { Overview } from "./overview.ts";

interface Kept extends Overview {
  stamp: string;
  backlog: string | null;
}

const keptFile = ({ records }: Repository): string => join(records, "overview.json");

export async function currentOverview(
  repository: Repository,
  notice: (text: string) => void,
): Promise<Overview> {
  const refs = repository.git.run([
    "for-each-ref",
    "--format=%(objectname) %(refname)",
    "refs/heads",
    "refs/remotes",
  ]);
  const kept = readKept(repository);
  const stamp = stampOf(repository, await refs);
  // Another version may have kept it in another shape. The stamp has the version, so that comes first.
  if (kept?.stamp.startsWith(stamp) && kept.stamp === stamp + contentOf(repository, kept.backlog))
    return kept;

  const [{ loadConfig }, { workspaceOf }, { overviewOf }] = await Promise.all([
    import("../config/config.ts"),
    import("../workspace.ts"),
    import("./overview.ts"),
  ]);
  let noticed = false;
  const workspace = workspaceOf(repository, loadConfig(repository.root), (text) => {
    noticed = true;
    notice(text);
  });
  // Each stamp is taken before its source is read, so that a change in between makes it stale.
  const { backlog } = workspace.config;
  const whole = stamp + contentOf(repository, backlog);
  const overview = await overviewOf(workspace);
  const fromFiles =
    (backlog !== null || workspace.backlog === null) && plainHead(gitFolderOf(repository.root)) !== undefined;
  if (fromFiles && !noticed && existsSync(repository.records))
    keep(repository, { ...overview, statuses: overview.statuses.map(lightened), stamp: whole, backlog });
  return overview;
}

function stampOf(repository: Repository, refs: string): string {
  const { root, records } = repository;
  const changed = (path: string): string => {
    const stat = statSync(path, { bigint: true, throwIfNoEntry: false });
    return stat ? `${stat.ino} ${stat.size} ${stat.ctimeNs}` : "";
  };
  return digestOf(
    JSON.stringify([
      [packageFile("dist/cli/main.js"), join(records, "journal.jsonl"), join(root, ".lineage/log")].map(
        changed,
      ),
      [root, plainHead(gitFolderOf(root)), refs, contentOf(repository, "lineage.yaml")],
      [letters(records), lockHolder(records)?.tasks, fleetNote(records)],
    ]),
  );
}

/** A person's file can change twice within one tick of its clock, so its bytes are what counts. */
function contentOf({ root }: Repository, path: string | null): string {
  if (path === null) return "";
  const stat = statSync(join(root, path), { throwIfNoEntry: false });
  return stat?.isFile() && stat.size <= MAX_TEXT_BYTES
    ? digestOf(readFileSync(join(root, path)))
    : "unreadable";
}

function digestOf(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

/** Nothing shows the journey or the description of a task that is done. */
function lightened(status: TaskStatus): TaskStatus {
  const { id, title, source } = status.task;
  return status.state === "done"
    ? { ...status, task: { id, title, source, description: "" }, journey: undefined }
    : status;
}

function readKept(repository: Repository): Kept | undefined {
  try {
    const kept = JSON.parse(readFileSync(keptFile(repository), "utf8")) as Kept;
    return typeof kept.stamp === "string" ? kept : undefined;
  } catch {
    return undefined;
  }
}

function keep(repository: Repository, kept: Kept): void {
  try {
    replaceFile(keptFile(repository), JSON.stringify(kept), { mode: 0o600 });
  } catch {
    // A full or read-only disk only makes the next look slower.
  }
}
