/** Reads the system's process table, from /proc or else `ps` and `lsof`, and sends signals. */
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Its start time, which tells it from a later process with the same id. */
  started: string;
}

export const WINDOWS = process.platform === "win32";
const HAS_PROC = existsSync("/proc/self/stat");
/** No system goes through all its process ids in this time. */
const NO_REUSE_SECONDS = 1;
/** `ps` gives start times in whole seconds. */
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
export function readBootId(): string {
  bootId ??= readProc("sys/kernel/random/boot_id").trim();
  return bootId;
}

function readRowFromProc(pid: number): ProcessRow[] {
  const stat = readProc(`${pid}/stat`);
  // The name, in brackets, may hold spaces.
  const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (!stat || state === "Z") return [];
  return [{ pid, parent: Number(parent), group: Number(group), started: rest[16] ?? "" }];
}

/** The program's stdout. Empty when there is no such program. */
function runForOutput(program: string, args: string[]): string {
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
  return spawnSync(program, args, { encoding: "utf8", env }).stdout ?? "";
}

function readRowsFromPs(selection: string[]): ProcessRow[] {
  const table = runForOutput("ps", [...selection, "-o", "pid=,ppid=,pgid=,stat=,lstart="]);
  return [...table.matchAll(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.+)$/gm)].map(
    ([, pid, parent, group, started = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      started: started.trim(),
    }),
  );
}

export function findProcess(pid: number): ProcessRow | undefined {
  if (WINDOWS) return undefined;
  return (HAS_PROC ? readRowFromProc(pid) : readRowsFromPs(["-p", String(pid)]))[0];
}

/** Every living process. */
export function listProcesses(): ProcessRow[] {
  if (WINDOWS) return [];
  return HAS_PROC ? listProcessIds().flatMap(readRowFromProc) : readRowsFromPs(["-A"]);
}

function listProcessIds(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger);
}

/**
 * The processes whose working directory is inside `directory`, leaving out where it can those that are older
 * than the process `after`, which started `age` seconds ago. This runs after every command, so it must be cheap.
 */
export function findProcessesIn(directory: string, after: number | undefined, age: number): number[] {
  if (WINDOWS) return [];
  const inside = (path: string): boolean => `${path}/`.startsWith(`${directory}/`);
  if (!HAS_PROC)
    return readDirectoriesWithLsof(findRecentRoots(age)).flatMap(({ pid, path }) =>
      inside(path) ? pid : [],
    );
  const least = after !== undefined && age < NO_REUSE_SECONDS && readNewestId() >= after ? after : 0;
  return listProcessIds().filter((pid) => pid > least && inside(readWorkingDirectory(pid)));
}

/** A process's working directory. Empty without /proc. */
export function readWorkingDirectory(pid: number): string {
  return readProc(`${pid}/cwd`, readlinkSync).replace(/ \(deleted\)$/, "");
}

/** The id that was given out last. */
function readNewestId(): number {
  return Number(readProc("loadavg").split(" ")[4] ?? 0);
}

/**
 * The processes started in the last `age` seconds whose parent is init or an older process, other than this one.
 * Every other recent process descends from one of these, or from this one.
 */
function findRecentRoots(age: number): number[] {
  const since = Date.now() - (age + START_TIME_ERROR_SECONDS) * 1000;
  const young = listProcesses().filter(({ started }) => Date.parse(`${started} UTC`) >= since);
  const ids = new Set(young.map(({ pid }) => pid));
  return young
    .filter(({ parent }) => parent !== process.pid && (parent === 1 || !ids.has(parent)))
    .map(({ pid }) => pid);
}

function readDirectoriesWithLsof(pids: readonly number[]): { pid: number; path: string }[] {
  if (pids.length === 0) return [];
  // On macOS it is in a folder that a short PATH leaves out.
  const lsof = existsSync("/usr/sbin/lsof") ? "/usr/sbin/lsof" : "lsof";
  const listing = runForOutput(lsof, ["-a", "-d", "cwd", "-p", pids.join(), "-Fn"]);
  return [...listing.matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].map(([, pid, path = ""]) => ({
    pid: Number(pid),
    path,
  }));
}

/** Whether a process was started with this text in its environment, or among its arguments. */
export function wasStartedWith(pid: number, where: "environ" | "cmdline", text: string): boolean {
  if (HAS_PROC || WINDOWS) return readProc(`${pid}/${where}`).includes(text);
  const withEnvironment = where === "environ" ? [process.platform === "darwin" ? "-E" : "e"] : [];
  return runForOutput("ps", [...withEnvironment, "-ww", "-o", "command=", "-p", String(pid)]).includes(text);
}

/** False when there was nothing to signal. */
export function sendSignal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
