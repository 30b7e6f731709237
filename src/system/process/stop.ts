/** Ending a family, politely or at once. */
import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { type Family, isAlive, membersOf } from "./family.ts";
import { carries, type ProcessRow, processRows, signal, WINDOWS } from "./table.ts";

const GRACE_MS = 3000;
const MAX_POLL_MS = 20;
/** A member can start another between being listed and being killed. */
const KILL_ROUNDS = 5;

export function killFamily(family: Family, known: readonly ProcessRow[] = []): void {
  if (WINDOWS) {
    if (family.leader)
      spawnSync("taskkill", ["/pid", String(family.leader.pid), "/t", "/f"], { stdio: "ignore" });
    return;
  }
  for (let round = 0; round < KILL_ROUNDS; round++) {
    const members = [...membersOf(family), ...known.filter(isAlive), ...lateInGroup(family, known)];
    if (members.length === 0) return;
    for (const { pid } of members) signal(pid, "SIGKILL");
  }
}

/**
 * What is left in a group that was the family's a moment ago, now that its leader has ended. A process that is
 * just starting a program shows no environment, so its mark cannot be read.
 */
function lateInGroup({ leader }: Family, known: readonly ProcessRow[]): ProcessRow[] {
  if (!leader || !known.some(({ group }) => group === leader.pid) || !signal(-leader.pid, 0)) return [];
  const rest = processRows().filter(({ group }) => group === leader.pid);
  return rest.some(({ pid }) => pid === leader.pid) ? [] : rest;
}

/**
 * Asks first. An agent is asked with SIGINT, after which it stops its own children and still reports
 * what it spent. Returns whether any member was left to stop. `age` is as for `membersOf`.
 */
export async function stopFamily(family: Family, age?: number): Promise<boolean> {
  if (WINDOWS) killFamily(family);
  const members = WINDOWS ? [] : membersOf(family, age);
  if (members.length === 0) return false;

  const program = programOf(family, members);
  // A wrapper would die of the signal, and take the program with it.
  const asked = members.filter(({ pid, group }) => group === program?.group && !wraps(family, pid, program));
  for (const { pid } of asked) signal(pid, "SIGINT");
  // A shell's background jobs ignore SIGINT, so only the program is waited for.
  await endOf(program ? [program] : []);
  for (const { pid } of members.filter(isAlive)) signal(pid, "SIGTERM");
  await endOf(members);
  killFamily(family, members);
  await endOf(members);
  return true;
}

/** The leader, or under `wrap` the program inside it. A container's is no descendant, so its client stands in. */
function programOf(family: Family, members: readonly ProcessRow[]): ProcessRow | undefined {
  const leader = members.find(({ pid }) => pid === family.leader?.pid);
  let reached = leader;
  while (reached && carries(reached.pid, "cmdline", family.mark)) {
    const { pid } = reached;
    reached = members.find(({ parent }) => parent === pid);
  }
  return reached ?? leader;
}

/** A wrapper has the mark among its arguments, since it is to pass it on. */
function wraps({ mark }: Family, pid: number, program: ProcessRow | undefined): boolean {
  return pid !== program?.pid && carries(pid, "cmdline", mark);
}

async function endOf(members: readonly ProcessRow[]): Promise<void> {
  const deadline = performance.now() + GRACE_MS;
  for (let nap = 1; members.some(isAlive) && performance.now() < deadline; nap *= 2)
    await sleep(Math.min(nap, MAX_POLL_MS));
}
