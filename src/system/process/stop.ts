/** Stops a process tree, gracefully or at once. */
import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { findMembers, isAlive, type ProcessTree } from "./process-tree.ts";
import { listProcesses, type ProcessRow, sendSignal, WINDOWS, wasStartedWith } from "./table.ts";

const GRACE_MS = 3000;
const MAX_POLL_MS = 20;
/** A member can start another between being listed and being killed. */
const KILL_ROUNDS = 5;

export function killTree(tree: ProcessTree, known: readonly ProcessRow[] = []): void {
  if (WINDOWS) {
    if (tree.leader)
      spawnSync("taskkill", ["/pid", String(tree.leader.pid), "/t", "/f"], { stdio: "ignore" });
    return;
  }
  for (let round = 0; round < KILL_ROUNDS; round++) {
    const members = [...findMembers(tree), ...known.filter(isAlive), ...findLateMembers(tree, known)];
    if (members.length === 0) return;
    for (const { pid } of members) sendSignal(pid, "SIGKILL");
  }
}

/**
 * Processes that appeared in the tree's group after `known` was listed, when its leader has since exited.
 * `findMembers` can miss them: a process shows no environment during `exec`, so its mark cannot be read.
 */
function findLateMembers({ leader }: ProcessTree, known: readonly ProcessRow[]): ProcessRow[] {
  if (!leader || !known.some(({ group }) => group === leader.pid) || !sendSignal(-leader.pid, 0)) return [];
  const rest = listProcesses().filter(({ group }) => group === leader.pid);
  return rest.some(({ pid }) => pid === leader.pid) ? [] : rest;
}

/**
 * Sends SIGINT, then SIGTERM, then SIGKILL, and waits after each. On SIGINT an agent stops its own children, and
 * still reports what it spent. Returns whether any process was left to stop. `age` is as for `findMembers`.
 */
export async function stopTree(tree: ProcessTree, age?: number): Promise<boolean> {
  if (WINDOWS) killTree(tree);
  const members = WINDOWS ? [] : findMembers(tree, age);
  if (members.length === 0) return false;

  const program = findProgramProcess(tree, members);
  // Wrappers are not signalled: one would die at once, and take the program with it.
  const interrupted = members.filter(
    ({ pid, group }) => group === program?.group && !isWrapper(tree, pid, program),
  );
  for (const { pid } of interrupted) sendSignal(pid, "SIGINT");
  // A shell's background jobs ignore SIGINT, so only the program is waited for.
  await waitForExit(program ? [program] : []);
  for (const { pid } of members.filter(isAlive)) sendSignal(pid, "SIGTERM");
  await waitForExit(members);
  killTree(tree, members);
  await waitForExit(members);
  return true;
}

/**
 * The process to interrupt: the leader, or under `wrap` the first descendant that is not a wrapper. A program in
 * a container is no descendant, so the container's client is interrupted instead.
 */
function findProgramProcess(tree: ProcessTree, members: readonly ProcessRow[]): ProcessRow | undefined {
  const leader = members.find(({ pid }) => pid === tree.leader?.pid);
  let reached = leader;
  while (reached && wasStartedWith(reached.pid, "cmdline", tree.mark)) {
    const { pid } = reached;
    reached = members.find(({ parent }) => parent === pid);
  }
  return reached ?? leader;
}

/** A wrapper has the mark among its arguments, as in `bwrap … env LINEAGE_PROCESS=<mark> claude`. */
function isWrapper({ mark }: ProcessTree, pid: number, program: ProcessRow | undefined): boolean {
  return pid !== program?.pid && wasStartedWith(pid, "cmdline", mark);
}

async function waitForExit(members: readonly ProcessRow[]): Promise<void> {
  const deadline = performance.now() + GRACE_MS;
  for (let delay = 1; members.some(isAlive) && performance.now() < deadline; delay *= 2)
    await sleep(Math.min(delay, MAX_POLL_MS));
}
