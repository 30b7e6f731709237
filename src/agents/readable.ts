import { readableConversation } from "./acp/readable.ts";
import { readableLines as fromClaude } from "./claude/readable.ts";
import { readableLines as fromCodex } from "./codex/readable.ts";

/** A turn's raw output as a person would read it. A line that no adapter knows is left as it is. */
export function readableOutput(output: string): string {
  return readableConversation(output.split("\n"))
    .flatMap((line) => fromCodex(line) ?? fromClaude(line) ?? line)
    .join("\n");
}
