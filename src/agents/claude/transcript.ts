/** Claude Code's own record of a session. It goes on growing after a killed run has stopped listening. */
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { z } from "zod";
import { Lines, readFrom } from "../../process/output.ts";
import { parseJson } from "../../input/parse-json.ts";
import { parseMessage } from "./messages.ts";
import { Stream } from "./stream.ts";

const stamped = z.object({ timestamp: z.string(), isSidechain: z.boolean().catch(false) });

/** What the session and its sub-agents have done since `began`. A fork's copied lines are older. */
export function transcriptSince(home: string, session: string, began: string): Stream {
  const stream = new Stream();
  const lines = new Lines((line) => {
    const stamp = parseJson(stamped, line);
    const message = stamp && stamp.timestamp >= began && parseMessage(line);
    if (!message) return;
    const bySubagent = stamp.isSidechain && message.type === "assistant";
    stream.take(bySubagent ? { ...message, parent_tool_use_id: "unknown" } : message);
  });
  const patterns = [`*/${session}.jsonl`, `*/${session}/subagents/*.jsonl`];
  for (const path of globSync(patterns, { cwd: join(home, "projects"), absolute: true })) {
    readFrom(path, 0, lines);
    lines.flush();
  }
  return stream;
}
