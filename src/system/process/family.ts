/** A supervised program with all that it started, and how they are told from every other process. */
import { randomUUID } from "node:crypto";
import { carries, type ProcessRow, processesIn, processRow, processRows, signal, WINDOWS } from "./table.ts";

type Identity = Pick<ProcessRow, "pid" | "started">;

export interface Family {
  /** A random id. Its members inherit this in their environment, even those that leave its group and lose their parent. */
  mark: string;
  directory: string;
  /** The program itself, whose id is also its group's. Unknown until it has started. */
  leader?: Identity;
  /** What was left in its group when the leader ended. */
  heirs?: Identity[];
}

export const MARK_VARIABLE = "LINEAGE_PROCESS";

export function newFamily(directory: string): Family {
  return { mark: randomUUID(), directory };
}

/** The value for MARK_VARIABLE. A Lineage that runs under another stays in that one's family. */
export function markVariableOf({ mark }: Family): string {
  return [process.env[MARK_VARIABLE], mark].filter(Boolean).join(" ");
}

/** Call it as the leader ends, while its id can be no other group's. */
export function heirsOf({ leader }: Family): Identity[] {
  if (!leader || WINDOWS || !signal(-leader.pid, 0)) return [];
  return processRows().filter(({ group }) => group === leader.pid);
}

/** The living members: its group, its strays, and all their descendants. `age` is in seconds, if known. */
export function membersOf(family: Family, age = Number.POSITIVE_INFINITY): ProcessRow[] {
  const { leader } = family;
  const strays = straysOf(family, age);
  if (strays.length === 0 && !(leader && signal(-leader.pid, 0))) return [];
  const all = processRows();
  const members = new Set([...all.filter(({ pid }) => strays.includes(pid)), ...groupOf(family, all)]);
  for (const member of members) for (const row of all) if (row.parent === member.pid) members.add(row);
  return [...members];
}

export function isAlive({ pid, started }: Identity): boolean {
  return processRow(pid)?.started === started;
}

/** An id may have been given out again, so the group that now has it must prove to be this family's. */
function groupOf({ leader, heirs = [], mark }: Family, all: readonly ProcessRow[]): ProcessRow[] {
  const group = all.filter((row) => row.group === leader?.pid);
  const isKnown = (row: ProcessRow): boolean =>
    [leader, ...heirs].some((known) => known?.pid === row.pid && known.started === row.started);
  const headless = !group.some(({ pid }) => pid === leader?.pid);
  const ours = group.some(isKnown) || (headless && group.some(({ pid }) => carries(pid, "environ", mark)));
  return ours ? group : [];
}

/** Only a process that works in the family's directory is asked for the mark. */
function straysOf({ leader, mark, directory }: Family, age: number): number[] {
  return processesIn(directory, leader?.pid, age).filter(
    (pid) => pid !== process.pid && carries(pid, "environ", mark),
  );
}
