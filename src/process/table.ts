/** Asking the system about processes, and signalling them. */
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Tells a process from a later one that was given the same id. */
  started: string;
}

export const WINDOWS = process.platform === "win32";
const HAS_PROC = existsSync("/proc/self/stat");

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

let bootId: string | undefined;

/** Identifies this boot, where the system can. Ids from an earlier boot mean nothing. */
export function thisBoot(): string {
  bootId ??= readProc("sys/kernel/random/boot_id").trim();
  return bootId;
}

function fromProc(pid: number): ProcessRow[] {
  const stat = readProc(`${pid}/stat`);
  // The name, in brackets, may hold spaces.
  const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (!stat || state === "Z") return [];
  return [{ pid, parent: Number(parent), group: Number(group), started: rest[16] ?? "" }];
}

function fromPs(selection: string[]): ProcessRow[] {
  const options = { encoding: "utf8", env: { ...process.env, LC_ALL: "C", TZ: "UTC" } } as const;
  const { stdout } = spawnSync("ps", [...selection, "-o", "pid=,ppid=,pgid=,stat=,lstart="], options);
  return [...(stdout ?? "").matchAll(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.+)$/gm)].map(
    ([, pid, parent, group, started = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      started: started.trim(),
    }),
  );
}

export function processRow(pid: number): ProcessRow | undefined {
  if (WINDOWS) return undefined;
  return (HAS_PROC ? fromProc(pid) : fromPs(["-p", String(pid)]))[0];
}

/** The living members of a process group and all their descendants, even those in a session of their own. */
export function familyOf(group: number): ProcessRow[] {
  if (WINDOWS || !signal(-group, 0)) return [];
  const all = HAS_PROC
    ? readdirSync("/proc")
        .filter((name) => /^\d+$/.test(name))
        .flatMap((name) => fromProc(Number(name)))
    : fromPs(["-A"]);
  const family = all.filter((row) => row.group === group);
  for (const member of family)
    family.push(...all.filter((row) => row.parent === member.pid && row.group !== group));
  return family;
}

/** False when there was nothing to signal. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
