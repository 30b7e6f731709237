/**
 * How the agents differ, as far as the hooks care. The registry and the audit's readers are not used, since loading
 * them would take an idle hook past its time.
 */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import type { HookedAgent } from "../../agents/registry.ts";
import { type Fields, fields, list, parseFields, time, tokens } from "../../agents/transcripts/fields.ts";
import type { LastRequest } from "../core/when-to-warn.ts";

interface HookTraits {
  /** False when its sandbox keeps `.git` read-only. */
  canCommit: boolean;
  /** Whether a resumed session starts only with its first prompt, too late for the user to heed a warning. */
  startsWithPrompt: boolean;
  /** Whether a person sent the prompt that is being submitted. False when in doubt. */
  isAttended(transcript: string): boolean;
  /** For when neither the event nor the transcript gives the window. */
  usualWindowTokens?: number;
  /** Null unless this line of a transcript records a request of the session's own. */
  requestIn(line: Fields): Omit<LastRequest, "at"> | null;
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
    requestIn({ type, isSidechain, message }) {
      if (type !== "assistant" || isSidechain) return null;
      const whole = fields(fields(message).usage);
      // An answer that took several calls adds them all up.
      const usage =
        list(whole.iterations)
          .map(fields)
          .findLast((call) => call.type === "message") ?? whole;
      const forAnHour = tokens(fields(whole.cache_creation).ephemeral_1h_input_tokens) > 0;
      return {
        contextTokens: sum(
          usage,
          "input_tokens",
          "cache_creation_input_tokens",
          "cache_read_input_tokens",
          "output_tokens",
        ),
        cacheSeconds: forAnHour ? 3600 : 300,
      };
    },
  },
  codex: {
    canCommit: false,
    startsWithPrompt: true,
    isAttended: (transcript) =>
      readTail(transcript, TAILS[1])
        .match(/(?<="turn_trigger":")\w+/g)
        ?.at(-1) === "user",
    requestIn({ payload }) {
      const info = fields(fields(payload).info);
      return {
        contextTokens: sum(fields(info.last_token_usage), "input_tokens", "output_tokens"),
        cacheSeconds: 1800,
        windowTokens: tokens(info.model_context_window) || undefined,
      };
    },
  },
};

/** The bytes at a transcript's end that are tried in turn. */
const TAILS = [32_000, 2_000_000] as const;

function sum(usage: Fields, ...counts: string[]): number {
  return counts.reduce((total, count) => total + tokens(usage[count]), 0);
}

/** Null when the transcript is missing, or has no request near its end. */
export function readLastRequest(agent: HookedAgent, transcript: string): LastRequest | null {
  for (const bytes of TAILS) {
    for (const text of readTail(transcript, bytes).split("\n").reverse()) {
      const line = text.includes('usage"') ? parseFields(text) : undefined;
      const [request, at] = [line && HOOK_TRAITS[agent].requestIn(line), time(line?.timestamp)];
      if (at && request && request.contextTokens > 0) return { ...request, at };
    }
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
