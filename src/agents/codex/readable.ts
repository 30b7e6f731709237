import { oneLine } from "../../core/text.ts";
import type { OutputFormat } from "../definition.ts";
import { describeCall, parseCodexEvent } from "./events.ts";

/** Codex's output as a person would read it. */
export const codexOutput: OutputFormat = { readableLine };

function readableLine(line: string): string[] | undefined {
  const parsed = parseCodexEvent(line);
  if (!parsed) return undefined;
  if (parsed.type === "error") return [`error: ${parsed.message}`];
  if (!("item" in parsed)) return [];
  const [call, { type, text: message, aggregated_output: output }] = [describeCall(parsed.item), parsed.item];
  if (parsed.type === "item.started") return call ? [`> ${oneLine(call, 300)}`] : [];
  if (type === "agent_message") return [message];
  return output ? [`  ${oneLine(output, 300)}`] : [];
}
