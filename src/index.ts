/** The library's public surface. */
export type { FreshStart, Multiples } from "./core/memory/break-even.ts";
export {
  chooseMemory,
  type MemoryChoice,
  type MemoryQuestion,
  type Reason,
  type ReasonCode,
} from "./core/memory/choose.ts";
export { type Audit, type AuditOptions, auditTranscripts } from "./transcripts/audit.ts";
