/** The library's one entry. Importing it loads only the memory rule: `openLineage` loads the rest. */
import type { Lineage, LineageOptions } from "./frontends/library/types/lineage.ts";

export { chooseMemory, type MemoryChoice, type MemoryQuestion, type Reason } from "./core/memory/choose.ts";
export type { Usage } from "./core/usage.ts";
export type { Agent, Answer, Turn } from "./frontends/library/types/agent.ts";
export type { Backlog, BacklogTask, LandedTask } from "./frontends/library/types/backlog.ts";
export type { Configuration, StepConfiguration } from "./frontends/library/types/configuration.ts";
export type { RunEvent } from "./frontends/library/types/events.ts";
export type { Lineage, LineageOptions, RunOptions } from "./frontends/library/types/lineage.ts";
export type { Report } from "./frontends/library/types/report.ts";
export type {
  AdviseResult,
  AuditResult,
  CheckResult,
  DryRunResult,
  HandoffResult,
  Need,
  PickupResult,
  Proof,
  RevertResult,
  RunResult,
  SearchResult,
  StatusResult,
  StopResult,
  SubmitResult,
  TakeResult,
  TaskStatus,
  TasksResult,
  TreeResult,
  Visit,
} from "./frontends/library/types/results.ts";
export { type Complaint, InputError } from "./system/input-error.ts";

/** Lineage for one project. It needs no closing, and keeps no process alive between calls. */
export async function openLineage(options: LineageOptions): Promise<Lineage> {
  return (await import("./frontends/library/lineage.ts")).createLineage(options);
}
