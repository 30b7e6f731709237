import { oneLine } from "../../core/text.ts";
import type { OutputFormat } from "../definition.ts";
import { parseMessage, resultText, toolSubject } from "./messages.ts";

/** Claude Code's output as a person would read it. */
export const claudeOutput: OutputFormat = { readableLine };

function readableLine(line: string): string[] | undefined {
  const message = parseMessage(line);
  switch (message?.type) {
    case undefined:
      return line.startsWith('{"') && line.includes('"session_id"') ? [] : undefined;
    case "assistant":
      return message.message.content.flatMap((block) => {
        if (block.type === "text") return [block.text ?? ""];
        return block.type === "tool_use"
          ? [`> ${block.name} ${oneLine(toolSubject(block), 300)}`.trimEnd()]
          : [];
      });
    case "user":
      return message.message.content
        .filter((block) => block.type === "tool_result")
        .map((block) => `  ${block.is_error ? "error: " : ""}${oneLine(resultText(block), 300)}`);
    case "result":
      return message.is_error ? [`error: ${message.result ?? message.errors.join("; ")}`] : [];
    default:
      return [];
  }
}
