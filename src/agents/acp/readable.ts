import type { OutputFormat } from "../definition.ts";
import { AcpStream, isOver } from "./stream.ts";
import { describeCall, parseMessage, updateIn } from "./updates.ts";

/** An ACP agent's output as a person would read it. */
export const acpOutput: OutputFormat = { readableLines };

function readableLines(lines: readonly string[]): string[] {
  const stream = new AcpStream();
  const shown: string[] = [];
  let words = "";
  const show = (...more: string[]): void => {
    shown.push(...(words ? [words] : []), ...more);
    words = "";
  };
  for (const line of lines) {
    const message = parseMessage(line);
    const update = message && updateIn(message);
    if (!message) show(line);
    else if (message.error) show(`error: ${JSON.stringify(message.error)}`);
    else if (update?.sessionUpdate === "agent_message_chunk") words += update.content.text;
    else if (update && "toolCallId" in update) {
      const call = stream.mergeCall(update);
      if (isOver(call)) show(`> ${describeCall(call)}${call.status === "failed" ? " (failed)" : ""}`);
    }
  }
  show();
  return shown;
}
