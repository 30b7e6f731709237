/**
 * Has Claude Code repeat the open keeps and waits after a compaction, whose summary may drop them. A hook
 * adds to the user's own, and leaves the cached prefix alone, as an addition to the system prompt would not.
 */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { quoted } from "../../core/text.ts";
import type { TurnRequest } from "../agent.ts";

/** Claude Code replaces a hook's text of over about 10 kB with a 2 kB preview. */
export const MAX_HOOK_BYTES = 9000;
const HEADING = "These still stand in the project's work log. Leave in place what they say to keep.";

/** Writes the hooks' texts into the turn's scratch folder. Returns the `hooks` setting, if there is anything to repeat. */
export function writeCompactionHooks({ keeps, scratch }: TurnRequest): object | undefined {
  if (!keeps) return undefined;
  const hooks = piecesOf(keeps).map((piece, index) => {
    const file = join(scratch, `keeps-${index + 1}.txt`);
    writeFileSync(file, `${HEADING}\n${piece}\n`, { mode: 0o600 });
    return { type: "command", command: `cat ${quoted(file)}` };
  });
  return { SessionStart: [{ matcher: "compact", hooks }] };
}

/** A long list takes several hooks. */
function piecesOf(text: string): string[] {
  const pieces: string[] = [];
  for (const line of text.split("\n")) {
    const fits = pieces.length > 0 && Buffer.byteLength(pieces.at(-1) + line) < MAX_HOOK_BYTES;
    pieces.push(fits ? `${pieces.pop()}\n${line}` : line);
  }
  return pieces;
}
