import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { familyOf, type ProcessRow, processRow, signal, WINDOWS } from "./table.ts";

const GRACE_MS = 3000;
const POLL_MS = 20;

function alive(family: readonly ProcessRow[]): ProcessRow[] {
  return family.filter(({ pid, started }) => processRow(pid)?.started === started);
}

/** Ends a process group and its descendants at once. */
export function killGroup(group: number, known: readonly ProcessRow[] = []): void {
  if (WINDOWS) {
    spawnSync("taskkill", ["/pid", String(group), "/t", "/f"], { stdio: "ignore" });
    return;
  }
  const family = [...alive(known), ...familyOf(group)];
  signal(-group, "SIGKILL");
  for (const { pid } of family) signal(pid, "SIGKILL");
}

/**
 * Ends a process group and its descendants, asking first. An agent is asked with SIGINT, after which
 * it stops its own children and still reports what it spent.
 */
export async function stopGroup(group: number): Promise<void> {
  if (WINDOWS) return killGroup(group);
  const family = familyOf(group);
  if (family.length === 0) return;
  const waitFor = async (members: readonly ProcessRow[]): Promise<void> => {
    for (let waited = 0; waited < GRACE_MS && alive(members).length > 0; waited += POLL_MS)
      await sleep(POLL_MS);
  };
  // A shell's background jobs ignore SIGINT, so only the leader is waited for.
  signal(-group, "SIGINT");
  await waitFor(family.filter(({ pid }) => pid === group));
  for (const { pid } of alive(family)) signal(pid, "SIGTERM");
  await waitFor(family);
  killGroup(group, family);
}
