/** Asking the system about processes, and signalling them. */
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Tells a process from a later one that was given the same id. */
  started: string;
}

export const WINDOWS = process.platform === "win32";
const HAS_PROC = existsSync("/proc/self/stat");

/** Empty for a process that has ended, or is another user's. */
function readProc(path: string, read: (path: string, encoding: "utf8") => string = readFileSync): string {
  try {
    return read(`/proc/${path}`, "utf8");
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

/** Every living process. */
export function processRows(): ProcessRow[] {
  if (WINDOWS) return [];
  return HAS_PROC ? processIds().flatMap(fromProc) : fromPs(["-A"]);
}

/** None without /proc, as for the questions below. */
export function processIds(): number[] {
  return HAS_PROC ? readdirSync("/proc").map(Number).filter(Number.isInteger) : [];
}

/** The id that was given out last. */
export function newestId(): number {
  return Number(readProc("loadavg").split(" ")[4] ?? 0);
}

export function directoryOf(pid: number): string {
  return readProc(`${pid}/cwd`, readlinkSync).replace(/ \(deleted\)$/, "");
}

/** Whether a process was started with this text in its environment, or among its arguments. */
export function carries(pid: number, where: "environ" | "cmdline", text: string): boolean {
  return readProc(`${pid}/${where}`).includes(text);
}

/** False when there was nothing to signal. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
