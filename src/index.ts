/** The library's one entry. Importing it loads only the memory rule: `openLineage` loads the rest. */
import type { Lineage, LineageOptions } from "./library/types/lineage.ts";

export { chooseMemory, type MemoryChoice, type MemoryQuestion, type Reason } from "./core/memory/choose.ts";
export type { Usage } from "./core/usage.ts";
export { type Complaint, InputError } from "./input/input-error.ts";
export type { Agent, Answer, Turn } from "./library/types/agent.ts";
export type { Backlog, BacklogTask, LandedTask } from "./library/types/backlog.ts";
export type { Configuration, StepConfiguration } from "./library/types/configuration.ts";
export type { RunEvent } from "./library/types/events.ts";
export type { Lineage, LineageOptions, RunOptions } from "./library/types/lineage.ts";
export type { Report } from "./library/types/report.ts";
export type {
  AdviseResult,
  AuditResult,
  CheckResult,
  DryRunResult,
  HandoffResult,
  PickupResult,
  RunResult,
  StatusResult,
  StopResult,
  TaskStatus,
  TasksResult,
  TreeResult,
  Visit,
} from "./library/types/results.ts";

/** Lineage for one project. It needs no closing, and keeps no process alive between calls. */
export async function openLineage(options: LineageOptions): Promise<Lineage> {
  return (await import("./library/lineage.ts")).lineageFor(options);
}
