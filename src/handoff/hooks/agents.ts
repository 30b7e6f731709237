/** How the agents differ, as far as the hooks care. The registry is not used, since it is slow to load. */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import type { HookedAgent } from "../../agents/registry.ts";
import type { RequestFormat } from "../../agents/transcripts/request-reader.ts";
import type { ModelRequest } from "../../core/transcript/transcript.ts";

interface HookTraits {
  /** False when its sandbox keeps `.git` read-only. */
  canCommit: boolean;
  /** Whether a resumed session starts only with its first prompt, too late for the user to heed a warning. */
  startsWithPrompt: boolean;
  /** Whether a person sent the prompt that is being submitted. False when in doubt. */
  isAttended(transcript: string): boolean;
  /** For when neither the event nor the transcript gives the window. */
  usualWindowTokens?: number;
  loadRequestFormat(): Promise<RequestFormat>;
}

export const HOOK_TRAITS: Record<HookedAgent, HookTraits> = {
  claude: {
    canCommit: true,
    startsWithPrompt: false,
    isAttended: () => {
      const { CLAUDE_CODE_SESSION_ATTENDED: attended, CLAUDE_CODE_ENTRYPOINT: entry } = process.env;
      return attended === undefined ? entry === "cli" : attended === "1";
    },
    usualWindowTokens: 200_000,
    loadRequestFormat: async () => (await import("../../agents/claude/transcript.ts")).claudeRequests,
  },
  codex: {
    canCommit: false,
    startsWithPrompt: true,
    isAttended: (transcript) =>
      readTail(transcript, TAILS[1])
        .match(/(?<="turn_trigger":")\w+/g)
        ?.at(-1) === "user",
    loadRequestFormat: async () => (await import("../../agents/codex/transcript.ts")).codexRequests,
  },
};

/** The bytes at a transcript's end that are tried in turn. */
const TAILS = [32_000, 2_000_000] as const;

export interface LastRequest {
  request: ModelRequest;
  /** The size of the context with the answer to it. */
  contextTokens: number;
  windowTokens: number | undefined;
}

/** The session's own last request. Null when the transcript is missing, or has none near its end. */
export async function readLastRequest(agent: HookedAgent, transcript: string): Promise<LastRequest | null> {
  for (const bytes of TAILS) {
    const lines = readTail(transcript, bytes)
      .split("\n")
      .filter((line) => /"usage"|token_count/.test(line));
    if (lines.length === 0) continue;
    const reader = (await HOOK_TRAITS[agent].loadRequestFormat()).createReader(Date.now());
    for (const line of lines) {
      try {
        reader.take(JSON.parse(line));
      } catch {
        // The first line is cut, and the last may still be being written.
      }
    }
    const { threads, windowTokens } = reader.contents();
    const request = threads.findLast(({ subagent }) => !subagent)?.requests.at(-1);
    if (!request) continue;
    const contextTokens = request.input + request.cache_write + request.cache_read + request.output;
    return { request, contextTokens, windowTokens };
  }
  return null;
}

function readTail(file: string, bytes: number): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r");
    const { size } = fstatSync(descriptor);
    const tail = Buffer.allocUnsafe(Math.min(size, bytes));
    return tail.toString("latin1", 0, readSync(descriptor, tail, 0, tail.length, size - tail.length));
  } catch {
    return "";
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
