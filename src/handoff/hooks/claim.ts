/** The hooks may be installed several times over, and each copy is called with each event. This picks the one to answer. */
import { appendFileSync, readFileSync } from "node:fs";
import { shortHash } from "../../core/hash.ts";

/** The copies are started together. An event that is the same to the letter after this long is another one. */
const SAME_EVENT_MS = 60_000;

/**
 * Whether this process is to answer the event, which is given as it was sent. Each copy adds a line to `file`, and the
 * first wins. `copy` tells copies apart as far as can be done: a second call of one that has ended is a new event.
 */
export function claimEvent(file: string, input: string, copy: string): boolean {
  const now = Date.now();
  const [event, own] = [shortHash(input.trim()), shortHash(copy)];
  const line = `${event} ${own} ${now} ${process.pid}`;
  appendFileSync(file, `${line}\n`);
  const lines: string[] = readFileSync(file, "latin1").match(new RegExp(`^${event} .*`, "gm")) ?? [];
  const earlier = lines
    .slice(0, lines.lastIndexOf(line))
    .map((each) => each.split(" "))
    .map(([, by, at]) => ({ by, at: Number(at) }))
    .filter(({ at }) => Math.abs(now - at) < SAME_EVENT_MS);
  const startedAt = now - process.uptime() * 1000;
  return (earlier[0]?.by ?? own) === own && !earlier.some(({ by, at }) => by === own && at >= startedAt);
}
