/** The memory that a visit starts with, and what is known of past visits when it is chosen. Both are journalled. */
import type { MemoryMode } from "../line.ts";
import type { FreshStart } from "./break-even.ts";
import type { Reason } from "./choose.ts";

export interface Memory {
  asked: MemoryMode;
  used: Exclude<MemoryMode, "auto">;
  reasons: Reason[];
  /** The session that this one resumes, forks or replaces. */
  source: string | null;
  /** The share of the inherited context that was expected from the cache. */
  predictedHit?: number;
  /** The source ran with another model or effort, which leaves its cache of no use. */
  assigneeChanged?: boolean;
}

/** What this repository's journal says of one agent at one step. */
export interface Experience {
  fresh: FreshStart;
  /** The number of requests in each recent visit. */
  pastVisits: number[];
  /** Whether recent resumes rewrote a cache that should have been warm. */
  cacheMisses: boolean;
}

export function describeMemory({ used, reasons }: Pick<Memory, "used" | "reasons">): string {
  return `${used}: ${reasons.map(({ text }) => text).join("; ")}`;
}
