/** Reads sessions' titles from the start of their transcripts, since the index holds no text. */
import { transcriptSourceOf } from "../../agents/registry.ts";
import { parseFields } from "../../agents/transcripts/fields.ts";
import { oneLine } from "../../core/text.ts";
import { eventsOfKind } from "../../core/transcript/story.ts";
import { readChunk } from "../../system/lines.ts";
import { mask } from "../../system/secrets/mask.ts";
import type { SessionFigures } from "../core/audit/result.ts";

/** Enough to reach the first prompt, behind the instructions that an agent records before it. */
const HEAD_BYTES = 256 * 1024;
const MAX_TITLE = 80;

/** By session id. A session whose first prompt cannot be found has none. */
export async function readSessionTitles(sessions: readonly SessionFigures[]): Promise<Map<string, string>> {
  const titles = new Map<string, string>();
  for (const session of sessions) {
    const prompt = await readFirstPrompt(session);
    if (prompt) titles.set(session.id, oneLine(mask(titleIn(prompt)), MAX_TITLE));
  }
  return titles;
}

async function readFirstPrompt({ agent, path }: SessionFigures): Promise<string | undefined> {
  const reader = (await transcriptSourceOf(agent).loadStoryFormat()).createReader();
  for (const line of readChunk(path, 0, HEAD_BYTES).toString().split("\n")) {
    const record = parseFields(line);
    if (record) reader.take(record);
    const [prompt] = eventsOfKind(reader.result(), "prompt");
    if (prompt) return prompt.text;
  }
  return undefined;
}

/** How a run's prompt gives its task, after instructions that are the same for every task. */
const TASK = /^<task>\n(.+) \(id: .+\)$/m;

/** The task that a run's session was given, or else the prompt itself. It is not yet cut to length. */
export function titleIn(firstPrompt: string): string {
  return TASK.exec(firstPrompt)?.[1] ?? firstPrompt;
}
