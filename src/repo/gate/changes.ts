/** Reads what has changed since a commit, committed or not, without storing any file's content in git. */
import { createHash } from "node:crypto";
import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import { type FileChange, isHuge, MAX_FILE_BYTES, MAX_NEW_FILES } from "../../core/gate/changes.ts";
import type { Spool } from "../../system/spool.ts";
import type { Git } from "../git/git.ts";
import { withPatch } from "../git/patch.ts";
import { findSubmoduleFault } from "../worktree/submodules.ts";
import type { Worktree } from "../worktree/worktree.ts";
import { ContentScan } from "./content-scan.ts";

/** `git diff`, with flags that keep the user's diff settings from changing its format. */
export const PLAIN_DIFF = [
  "-c",
  "core.quotePath=false",
  "diff",
  "--no-ext-diff",
  "--no-textconv",
  "--no-color",
  "--no-relative",
  "--submodule=short",
  "--src-prefix=a/",
  "--dst-prefix=b/",
];

/** A patch with no context lines. */
const CHANGED_LINES = [
  ...PLAIN_DIFF,
  "--unified=0",
  "--inter-hunk-context=0",
  "--find-renames",
  "--full-index",
];

/** Git holds both sides of a file in memory, and one line may be all of it. */
const MAX_SCANNED_BYTES = 20_000_000;

/** Git takes a file over its threshold for binary. That spares a huge one, which the gate refuses unread. */
function changedLinesOf(changes: readonly FileChange[]): string[] {
  const sizes = changes.flatMap((each) => (isHuge(each) ? [] : [each.bytes, each.bytesBefore]));
  const largest = sizes.reduce((a, b) => Math.max(a, b), MAX_FILE_BYTES);
  return ["-c", `core.bigFileThreshold=${Math.min(largest, MAX_SCANNED_BYTES)}`, ...CHANGED_LINES];
}

const LIST_FILES = ["ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard"];
const STATUSES: Record<string, FileChange["status"]> = { A: "added", D: "deleted", R: "renamed" };

/**
 * Everything in an agent's worktree that differs from `base`, except ignored files and those that set-up
 * made. It changes the index: untracked files are marked as intended to be added.
 */
export async function readChanges(worktree: Worktree, base: string): Promise<FileChange[]> {
  const { git, clone } = worktree;
  const excludes = clone.findFile("info/exclude");
  const rows = await git.list([...LIST_FILES, ...(excludes ? [`--exclude-from=${excludes}`] : [])]);
  const tracked = (pattern: RegExp): string[] =>
    rows.filter((row) => pattern.test(row)).map((row) => row.slice(row.indexOf("\t") + 1));
  const untracked = rows
    .filter((row) => row.startsWith("?") && !worktree.isSetupFile(row.slice(2)))
    .map((row) => row.slice(2));
  // An agent can hide an edit with skip-worktree or assume-unchanged, and the tests would then run on content
  // that no commit has. So both flags are cleared.
  const hidden = tracked(/^[Ssh]/).filter((path) => existsSync(join(worktree.path, path)));
  for (const flag of hidden.length > 0 ? ["--no-skip-worktree", "--no-assume-unchanged"] : [])
    await git.run(["update-index", flag, "-z", "--stdin"], { input: hidden.join("\0") });
  // --intent-to-add makes a new file show in the diff without storing its content, which may be a secret.
  await worktree.add(
    ["--intent-to-add"],
    untracked.filter((path) => !path.endsWith("/")),
  );

  const changes = await readTrackedChanges(git, base);
  for (const change of changes.filter(({ status }) => status !== "deleted"))
    change.leadsTo = readEscapingLink(worktree.path, change.path);
  for (const path of tracked(/^[^?] 160000 /)) {
    const moved = changes.find((change) => change.path === path);
    const submodule = await findSubmoduleFault(worktree, path, moved !== undefined);
    if (moved) moved.submodule = submodule;
    else if (submodule) changes.push({ ...emptyChange(path, "modified"), submodule });
  }
  const nested = untracked.filter((path) => path.endsWith("/"));
  return [
    ...changes,
    ...nested.map(
      (path): FileChange => ({ ...emptyChange(path.slice(0, -1), "added"), nestedRepository: true }),
    ),
  ];
}

/**
 * The target of a symlink that is absolute, or leads out of the repository or into `.git`. Such a link would
 * mean something else in another checkout.
 */
function readEscapingLink(folder: string, path: string): string | undefined {
  const full = join(folder, path);
  if (!lstatSync(full, { throwIfNoEntry: false })?.isSymbolicLink()) return undefined;
  const target = readlinkSync(full);
  const inside =
    !isAbsolute(target) && !/^(?:\.\.|\.git)(?:\/|$)/.test(posix.join(posix.dirname(path), target));
  return inside ? undefined : target;
}

export function emptyChange(path: string, status: FileChange["status"]): FileChange {
  return { path, status, bytes: 0, bytesBefore: 0 };
}

/** The changes to tracked files from `base` to the commit `to`, or without `to` to the working files. */
export async function readTrackedChanges(git: Git, base: string, to?: string): Promise<FileChange[]> {
  const range = to === undefined ? [base] : [base, to];
  const sizes = to === undefined ? undefined : await readSizes(git, to);
  const fields = await git.list([
    ...PLAIN_DIFF,
    "--raw",
    "-z",
    "--no-abbrev",
    "--find-renames",
    "--ignore-submodules=none",
    ...range,
    "--",
  ]);
  const changes: FileChange[] = [];
  for (let header = fields.shift(); header !== undefined; header = fields.shift()) {
    const [, mode, blobBefore = "", blob, letters = ""] = header.split(" ");
    const status = STATUSES[letters.charAt(0)] ?? "modified";
    const from = status === "renamed" ? fields.shift() : undefined;
    const change = { ...emptyChange(fields.shift() ?? "", status), from };
    const full = join(git.directory, change.path);
    if (status !== "deleted")
      change.bytes = (sizes ? sizes.get(change.path) : lstatSync(full, { throwIfNoEntry: false })?.size) ?? 0;
    if (change.bytes > MAX_FILE_BYTES)
      change.bytesBefore = Number(await git.runOrNull(["cat-file", "-s", blobBefore]));
    // Git stores only a pointer for a file in LFS, so such a file never counts as huge.
    if (isHuge(change) && !sizes && (await isInLfs(git, change.path))) change.bytesBefore = change.bytes;
    // A submodule that is listed at an unchanged commit has uncommitted edits. This only arises in the user's
    // checkout, since Lineage's git never looks inside an agent's submodules.
    if (mode === "160000" && !sizes && blob === blobBefore) change.submodule = "dirty";
    changes.push(change);
  }
  if (changes.length === 0 || changes.filter(({ status }) => status === "added").length > MAX_NEW_FILES)
    return changes;

  await withPatch(git, changedLinesOf(changes), range, (patch) => scanPatch(patch, changes));
  return changes;
}

/** The lines that one of the working files has gained since `base`. */
export async function readAddedText(git: Git, base: string, change: FileChange): Promise<string> {
  const { path, from = path } = change;
  const rows = (await git.run([...changedLinesOf([change]), base, "--", from, path])).split(/\r?\n/);
  const hunks = rows.findIndex((row) => row.startsWith("@@"));
  return rows
    .flatMap((row, index) => (hunks >= 0 && index > hunks && row.startsWith("+") ? [row.slice(1)] : []))
    .join("\n");
}

async function isInLfs(git: Git, path: string): Promise<boolean> {
  const filter = (await git.list(["check-attr", "-z", "filter", "--", path])).at(-1);
  return filter === "lfs" && (await git.runOrNull(["config", "filter.lfs.clean"])) !== null;
}

async function readSizes(git: Git, commit: string): Promise<Map<string, number>> {
  const rows = await git.list(["ls-tree", "-r", "-l", "-z", "--full-tree", commit]);
  return new Map(
    rows.map((row) => [row.slice(row.indexOf("\t") + 1), Number(/ (\d+)\t/.exec(row)?.[1] ?? 0)]),
  );
}

/** Notes in each change what its lines hold, from a patch that has no context lines. */
function scanPatch(patch: Spool, changes: readonly FileChange[]): void {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  let scan: ContentScan | undefined;
  let digest: string | undefined;
  let inHeader = false;
  let line = 0;
  for (const piece of patch.pieces()) {
    for (const row of piece.split("\n")) {
      if (row.startsWith("diff --git ")) {
        scan?.end();
        [inHeader, scan] = [true, undefined];
      } else if (row.startsWith("@@")) {
        [inHeader, line] = [false, Number(/\+(\d+)/.exec(row)?.[1])];
      } else if (!inHeader) {
        if (row.startsWith("+")) scan?.add(line++, row.slice(1, row.endsWith("\r") ? -1 : undefined));
        else if (row.startsWith("-")) scan?.remove(row.slice(1));
      } else if (row.startsWith("index ")) {
        // The row has the ids of the content before and after.
        digest = digestOf(row);
      } else if (row.startsWith("+++ ")) {
        const change = byPath.get(unquoted(row.slice(4).replace(/\t$/, "")).slice("b/".length));
        if (change) change.digest = digest;
        scan = change && new ContentScan(change);
      }
    }
  }
  scan?.end();
}

/** Undoes the C-style quoting that git gives a name with a control character, a quote or a backslash. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  const escapes: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
  return name
    .slice(1, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, escape: string) =>
      escape.length === 3 ? String.fromCharCode(Number.parseInt(escape, 8)) : (escapes[escape] ?? escape),
    );
}

export function fingerprintOf(changes: readonly FileChange[]): string {
  return digestOf(JSON.stringify(changes));
}

function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
