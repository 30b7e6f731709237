/** Finds a supervised program and every process that it started, without mistaking any other process for one. */
import { randomUUID } from "node:crypto";
import {
  findProcess,
  findProcessesIn,
  listProcesses,
  type ProcessRow,
  sendSignal,
  WINDOWS,
  wasStartedWith,
} from "./table.ts";

type ProcessIdentity = Pick<ProcessRow, "pid" | "started">;

/** Its fields are stored under these names, in the record format named "family". */
export interface ProcessTree {
  /**
   * A random id, passed in the environment. It identifies even a process that leaves the group and loses its
   * parent.
   */
  mark: string;
  directory: string;
  /** The program itself, whose id is also its process group's. Unknown until it has started. */
  leader?: ProcessIdentity;
  /** The processes that were still in its group when the leader exited. */
  heirs?: ProcessIdentity[];
}

export const MARK_VARIABLE = "LINEAGE_PROCESS";

export function newProcessTree(directory: string): ProcessTree {
  return { mark: randomUUID(), directory };
}

/**
 * The value for MARK_VARIABLE. It keeps any inherited mark, so that an outer Lineage can find what an inner one
 * starts.
 */
export function markVariableValue({ mark }: ProcessTree): string {
  return [process.env[MARK_VARIABLE], mark].filter(Boolean).join(" ");
}

/**
 * The processes left in the leader's group. Call it as the leader exits, before the id can be given to another
 * group.
 */
export function findSurvivors({ leader }: ProcessTree): ProcessIdentity[] {
  if (!leader || WINDOWS || !sendSignal(-leader.pid, 0)) return [];
  return listProcesses().filter(({ group }) => group === leader.pid);
}

/**
 * The tree's living processes: its group, those that carry its mark, and all their descendants. `age` is the
 * seconds since the leader started, and a short one narrows the search.
 */
export function findMembers(tree: ProcessTree, age = Number.POSITIVE_INFINITY): ProcessRow[] {
  const { leader } = tree;
  const marked = findMarked(tree, age);
  if (marked.length === 0 && !(leader && sendSignal(-leader.pid, 0))) return [];
  const all = listProcesses();
  const members = new Set([...all.filter(({ pid }) => marked.includes(pid)), ...findGroup(tree, all)]);
  for (const member of members) for (const row of all) if (row.parent === member.pid) members.add(row);
  return [...members];
}

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  return findProcess(pid)?.started === started;
}

/**
 * The group with the leader's id, if it is still this tree's. Ids are reused, so it must hold a known process
 * or, once the leader is gone, one that carries the mark.
 */
function findGroup({ leader, heirs = [], mark }: ProcessTree, all: readonly ProcessRow[]): ProcessRow[] {
  const group = all.filter((row) => row.group === leader?.pid);
  const isKnown = (row: ProcessRow): boolean =>
    [leader, ...heirs].some((known) => known?.pid === row.pid && known.started === row.started);
  const isLeaderGone = !group.some(({ pid }) => pid === leader?.pid);
  const ours =
    group.some(isKnown) || (isLeaderGone && group.some(({ pid }) => wasStartedWith(pid, "environ", mark)));
  return ours ? group : [];
}

/** The processes that carry the mark. Only those whose working directory is inside the tree's are checked. */
function findMarked({ leader, mark, directory }: ProcessTree, age: number): number[] {
  return findProcessesIn(directory, leader?.pid, age).filter(
    (pid) => pid !== process.pid && wasStartedWith(pid, "environ", mark),
  );
}
