/** Transcripts lie outside the run's records, so the command audits them, once, and no request ever does. */
import { messageOf } from "../../system/input-error.ts";
import { type AuditView, auditFindingsOf } from "./views/audit.ts";

/** It never rejects: a failed audit must not take the rest of the page with it. */
export async function auditFor(directory: string): Promise<AuditView> {
  const at = new Date().toISOString();
  const notices: string[] = [];
  try {
    const { auditTranscripts } = await import("../../cost/audit/audit.ts");
    const audit = await auditTranscripts(directory, { notice: (text) => void notices.push(text) });
    return { kind: "made", at, findings: auditFindingsOf(audit, notices.length) };
  } catch (error) {
    return { kind: "failed", cause: messageOf(error) };
  }
}
