/** An audit for a spreadsheet: one row a session. */
import type { Audit, SessionFigures } from "../../../cost/core/audit/result.ts";
import { printable } from "../../../system/secrets/mask.ts";

type Cell = string | number | boolean | null;

const COLUMNS: Record<string, (session: SessionFigures) => Cell> = {
  session: ({ id }) => id,
  agent: ({ agent }) => agent,
  agent_version: ({ agent_version }) => agent_version,
  directory: ({ directory }) => directory,
  started: ({ started }) => started,
  ended: ({ ended }) => ended,
  models: ({ models }) => models.join(" "),
  requests: ({ requests }) => requests,
  input: ({ usage }) => usage.input,
  cache_write: ({ usage }) => usage.cache_write,
  cache_read: ({ usage }) => usage.cache_read,
  output: ({ usage }) => usage.output,
  usd: ({ usage }) => usage.usd,
  read_to_output: ({ read_to_output }) => read_to_output,
  rewrites: ({ rewrites }) => rewrites.count,
  rewritten_tokens: ({ rewrites }) => rewrites.tokens,
  rewrite_usd: ({ rewrites }) => rewrites.usd,
  output_under_recorded: ({ output_under_recorded }) => output_under_recorded,
  path: ({ path }) => path,
};

export function auditCsv({ sessions }: Audit): string {
  const rows = sessions.map((session) => Object.values(COLUMNS).map((read) => cell(read(session))));
  return [Object.keys(COLUMNS), ...rows].map((row) => row.join(",")).join("\n");
}

/**
 * A spreadsheet runs a cell that starts like a formula, even in quotes, unless an apostrophe comes first.
 * Some split a row at semicolons or tabs, where a new cell would start.
 */
function cell(value: Cell): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = printable(value).replace(/(^|[;\t\n])(?=\s*"*[=+\-@＝＋－＠])/g, "$1'");
  return /[",;\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
