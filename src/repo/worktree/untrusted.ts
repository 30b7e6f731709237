/**
 * Safe file access in a folder that an agent has written to. Any name there may be a symlink or a pipe.
 * Lineage runs outside the sandbox, so following one would let the agent read or write elsewhere.
 */
import { spawnSync } from "node:child_process";
import { lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** The first part of the path that is a symlink or a special file, or a file where a folder should be. */
function findUnsafePart(folder: string, path: string): string | undefined {
  const names = path.split("/").filter(Boolean);
  for (let depth = 1; depth <= names.length; depth++) {
    const part = join(folder, ...names.slice(0, depth));
    const stat = lstatSync(part, { throwIfNoEntry: false });
    if (!stat) return undefined;
    if (!stat.isDirectory() && !(stat.isFile() && depth === names.length)) return part;
  }
  return undefined;
}

/** The full path, if it is a regular file and is not reached through a symlink. */
export function findRegularFile(folder: string, path: string): string | undefined {
  const full = join(folder, path);
  return !findUnsafePart(folder, path) && lstatSync(full, { throwIfNoEntry: false })?.isFile()
    ? full
    : undefined;
}

export function readRegularFile(folder: string, path: string): string | undefined {
  const file = findRegularFile(folder, path);
  return file && readFileSync(file, "utf8");
}

/** Removes any unsafe part of the path. Returns the full path, which then stays inside the folder. */
export function ensureSafePath(folder: string, path: string): string {
  const unsafe = findUnsafePart(folder, path);
  if (unsafe) rmSync(unsafe);
  return join(folder, path);
}

/** Removes whatever is at the path, even the read-only folders that tests and Go's modules leave behind. */
export function removeTree(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    spawnSync("/bin/chmod", ["-R", "u+rwx", path]);
    rmSync(path, { recursive: true, force: true });
  }
}

/** Removes whatever is at the path, and creates its parent folder. Returns the full path. */
export function ensureVacantPath(folder: string, path: string): string {
  const full = ensureSafePath(folder, path);
  removeTree(full);
  mkdirSync(dirname(full), { recursive: true });
  return full;
}

export function writeRegularFile(folder: string, path: string, content: string): void {
  writeFileSync(ensureVacantPath(folder, path), content, { flag: "wx" });
}
