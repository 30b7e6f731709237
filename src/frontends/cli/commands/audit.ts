/** `lineage audit`: shows what sessions cost, and what would save most. */
import { count } from "../../../core/text.ts";
import type { Audit } from "../../../cost/audit/audit.ts";
import { everySessionFolder } from "../../../cost/audit/files.ts";
import { localTime, parseSince } from "../../../cost/audit/local-time.ts";
import { readSessionTitles } from "../../../cost/audit/titles.ts";
import { skippedText } from "../../../cost/core/audit/wording.ts";
import { readAudit } from "../../library/audit.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { commandCaller, print, printJson, warn } from "../terminal.ts";
import { auditText } from "../views/audit.ts";
import { auditCsv } from "../views/audit-csv.ts";

interface Flags {
  all?: boolean;
  since?: string;
  top: number;
  json?: boolean;
  csv?: boolean;
}

export async function audit(paths: string[], { all, top, json, csv, ...flags }: Flags): Promise<ExitCode> {
  const since = flags.since === undefined ? undefined : await parseSince(flags.since);
  const result = await readAudit(commandCaller(), { paths, all, since });
  if (json) printJson(result);
  else if (csv) {
    print(auditCsv(result));
    for (const line of skippedText(result)) warn(line);
  } else if (result.requests > 0)
    print(auditText(result, top, await readSessionTitles(result.sessions.slice(0, top))));
  else print(nothingFoundText(result, since, all ? "all" : paths.length > 0 ? "paths" : "project"));
  return EXIT.ok;
}

function nothingFoundText(
  result: Audit,
  since: number | undefined,
  scope: "all" | "paths" | "project",
): string {
  const when = since === undefined ? "" : ` since ${localTime(since)}`;
  const where = {
    all: "on this machine",
    paths: `in ${count(result.transcripts, "file")}`,
    project: "for this project",
  };
  return [
    `No request by Claude Code or Codex was found ${where[scope]}${when}.`,
    ...skippedText(result),
    ...(scope === "paths" ? [] : ["Looked in:", ...everySessionFolder().map((folder) => `  ${folder}`)]),
    ...(scope === "project" ? ["`lineage audit --all` reads every project's sessions."] : []),
  ].join("\n");
}
