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
/** No system goes through all its process ids in this time. */
const NO_REUSE_SECONDS = 1;
/** `ps` gives a start in whole seconds. */
const START_TIME_ERROR_SECONDS = 2;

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

/** Empty when there is no such program. */
function ask(program: string, args: string[]): string {
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
  return spawnSync(program, args, { encoding: "utf8", env }).stdout ?? "";
}

function fromPs(selection: string[]): ProcessRow[] {
  const table = ask("ps", [...selection, "-o", "pid=,ppid=,pgid=,stat=,lstart="]);
  return [...table.matchAll(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.+)$/gm)].map(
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

function processIds(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger);
}

/**
 * The processes that work in `directory`, and may have been started by the one with the id `after`, `age`
 * seconds ago. This runs after every command, so it asks about as few as it can.
 */
export function processesIn(directory: string, after: number | undefined, age: number): number[] {
  if (WINDOWS) return [];
  const inside = (path: string): boolean => `${path}/`.startsWith(`${directory}/`);
  if (!HAS_PROC) return directoriesOf(orphans(age)).flatMap(({ pid, path }) => (inside(path) ? pid : []));
  const least = after !== undefined && age < NO_REUSE_SECONDS && newestId() >= after ? after : 0;
  return processIds().filter((pid) => pid > least && inside(directoryOf(pid)));
}

/** Empty without /proc. */
export function directoryOf(pid: number): string {
  return readProc(`${pid}/cwd`, readlinkSync).replace(/ \(deleted\)$/, "");
}

/** The id that was given out last. */
function newestId(): number {
  return Number(readProc("loadavg").split(" ")[4] ?? 0);
}

/** Those of the last `age` seconds that an older process has started or adopted. The rest descend from these. */
function orphans(age: number): number[] {
  const since = Date.now() - (age + START_TIME_ERROR_SECONDS) * 1000;
  const young = processRows().filter(({ started }) => Date.parse(`${started} UTC`) >= since);
  const ids = new Set(young.map(({ pid }) => pid));
  return young
    .filter(({ parent }) => parent !== process.pid && (parent === 1 || !ids.has(parent)))
    .map(({ pid }) => pid);
}

function directoriesOf(pids: readonly number[]): { pid: number; path: string }[] {
  if (pids.length === 0) return [];
  // On macOS it is in a folder that a short PATH leaves out.
  const lsof = existsSync("/usr/sbin/lsof") ? "/usr/sbin/lsof" : "lsof";
  const listing = ask(lsof, ["-a", "-d", "cwd", "-p", pids.join(), "-Fn"]);
  return [...listing.matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].map(([, pid, path = ""]) => ({
    pid: Number(pid),
    path,
  }));
}

/** Whether a process was started with this text in its environment, or among its arguments. */
export function carries(pid: number, where: "environ" | "cmdline", text: string): boolean {
  if (HAS_PROC || WINDOWS) return readProc(`${pid}/${where}`).includes(text);
  const withEnvironment = where === "environ" ? [process.platform === "darwin" ? "-E" : "e"] : [];
  return ask("ps", [...withEnvironment, "-ww", "-o", "command=", "-p", String(pid)]).includes(text);
}

/** False when there was nothing to signal. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
