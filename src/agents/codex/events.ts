/** The parts of `codex exec --json` that Lineage reads. Everything else is skipped. */
import { z } from "zod";
import { parseJson } from "../../system/parse-json.ts";
import { lenientUsageOf } from "./records.ts";

const text = z.string().catch("");

const usageSchema = z.looseObject({}).transform(lenientUsageOf);

const item = z.object({
  id: text,
  type: z.string(),
  text,
  command: text,
  aggregated_output: text,
  exit_code: z.number().nullable().catch(null),
  changes: z.array(z.object({ path: z.string() })).catch([]),
  server: text,
  tool: text,
});

const event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.literal("turn.started") }),
  z.object({ type: z.enum(["item.started", "item.completed"]), item }),
  /** May be only a retry or a warning. A turn ends with `turn.completed` or `turn.failed`. */
  z.object({ type: z.literal("error"), message: text }),
  z.object({ type: z.literal("turn.completed"), usage: usageSchema.optional().catch(undefined) }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: text }).catch({ message: "" }) }),
]);

export type CodexEvent = z.output<typeof event>;
export type CodexItem = z.output<typeof item>;

export function parseCodexEvent(line: string): CodexEvent | undefined {
  return parseJson(event, line);
}

/** A shell command without the `/bin/bash -c '…'` that Codex shows around it. */
export function commandOf({ command }: CodexItem): string {
  const [, , quoted, bare] = /^\S*sh -l?c (?:(['"])(.*)\1|(\S+))$/s.exec(command) ?? [];
  return quoted ?? bare ?? command;
}

/** What a tool call does. Undefined for an item that is none. */
export function describeCall(call: CodexItem): string | undefined {
  switch (call.type) {
    case "command_execution":
      return `Shell ${commandOf(call)}`;
    case "file_change":
      return `Edit ${call.changes.map(({ path }) => path).join(", ")}`;
    case "mcp_tool_call":
      return `${call.server} ${call.tool}`;
    default:
      return undefined;
  }
}
