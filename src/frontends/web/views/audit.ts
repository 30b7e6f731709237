/** The part of an audit that the page shows. It names no file or folder of the user's. */
import type { Audit, SessionFigures } from "../../../cost/core/audit/result.ts";
import { cautionsOf } from "../../../cost/core/audit/wording.ts";

export interface AuditFindings extends Omit<Audit, "sessions"> {
  /** The few that cost most. */
  sessions: Omit<SessionFigures, "path" | "directory">[];
  sessionCount: number;
  cautions: string[];
}

export type AuditView =
  | { kind: "made"; at: string; findings: AuditFindings }
  | { kind: "failed"; cause: string }
  | { kind: "left-out" };

const SESSIONS = 10;

export function auditFindingsOf(audit: Audit, unread: number): AuditFindings {
  return {
    ...audit,
    sessions: audit.sessions
      .slice(0, SESSIONS)
      .map(({ path: _path, directory: _directory, ...rest }) => rest),
    sessionCount: audit.sessions.length,
    cautions: [
      ...cautionsOf(audit),
      ...(unread > 0 ? ["Some files were left out. `lineage audit` says why."] : []),
    ],
  };
}
