/** The part of an audit that the page shows. It names no file or folder of the user's. */
import type { Audit, SessionFigures } from "../../../cost/core/audit/result.ts";
import { cautionsOf } from "../../../cost/core/audit/wording.ts";

/** `title` is the session's task, or else its first prompt. */
type ShownSession = Omit<SessionFigures, "path" | "directory"> & { title: string | null };

export interface AuditFindings extends Omit<Audit, "sessions"> {
  /** The few that cost most. */
  sessions: ShownSession[];
  sessionCount: number;
  cautions: string[];
}

export type AuditView =
  | { kind: "made"; at: string; findings: AuditFindings }
  | { kind: "failed"; cause: string }
  | { kind: "left-out" };

export const SESSIONS_SHOWN = 10;

export function auditFindingsOf(
  audit: Audit,
  unread: number,
  titles: ReadonlyMap<string, string>,
): AuditFindings {
  return {
    ...audit,
    sessions: audit.sessions
      .slice(0, SESSIONS_SHOWN)
      .map(({ path: _path, directory: _directory, ...rest }) => ({
        ...rest,
        title: titles.get(rest.id) ?? null,
      })),
    sessionCount: audit.sessions.length,
    cautions: [
      ...cautionsOf(audit),
      ...(unread > 0 ? ["Some files were left out. `lineage audit` says why."] : []),
    ],
  };
}

/** What a person typed in a session by hand is not for sharing. */
export function withoutTitles(view: AuditView): AuditView {
  if (view.kind !== "made") return view;
  const sessions = view.findings.sessions.map((session) => ({ ...session, title: null }));
  return { ...view, findings: { ...view.findings, sessions } };
}
