/**
 * How the agents differ, as far as the hooks care. The registry and the audit's readers are not used, since loading
 * them would take an idle hook past its time.
 */
import { readLastClaudeRequest } from "../../agents/claude/last-request.ts";
import type { HookedAgent } from "../../agents/registry.ts";
import { fields, time, tokens } from "../../agents/transcripts/fields.ts";
import { readTail, readUsageBackwards } from "../../agents/transcripts/tail.ts";
import type { LastRequest } from "../core/when-to-warn.ts";

interface HookTraits {
  /** False when its sandbox keeps `.git` read-only. */
  canCommit: boolean;
  /** Whether a resumed session starts only with its first prompt, too late for the user to heed a warning. */
  startsWithPrompt: boolean;
  /** False when a command may outlive the turn with no hook after it, and no word of it at the stop. */
  reportsEveryTool: boolean;
  /** Whether a person sent the prompt that is being submitted. False when in doubt. */
  isAttended(transcript: string): boolean;
  /** For when neither the event nor the transcript gives the window. */
  usualWindowTokens?: number;
  /** Null when the transcript is missing, or has no request near its end. */
  readLastRequest(transcript: string): LastRequest | null;
}

export const HOOK_TRAITS: Record<HookedAgent, HookTraits> = {
  claude: {
    canCommit: true,
    startsWithPrompt: false,
    reportsEveryTool: true,
    isAttended: () => {
      const { CLAUDE_CODE_SESSION_ATTENDED: attended, CLAUDE_CODE_ENTRYPOINT: entry } = process.env;
      return attended === undefined ? entry === "cli" : attended === "1";
    },
    usualWindowTokens: 200_000,
    readLastRequest(transcript) {
      const last = readLastClaudeRequest(transcript);
      return last && { cacheSeconds: 300, ...last };
    },
  },
  codex: {
    canCommit: false,
    startsWithPrompt: true,
    reportsEveryTool: false,
    isAttended: (transcript) =>
      readTail(transcript)
        .match(/(?<="turn_trigger":")\w+/g)
        ?.at(-1) === "user",
    readLastRequest(transcript) {
      for (const { payload, timestamp } of readUsageBackwards(transcript)) {
        const info = fields(fields(payload).info);
        const { input_tokens, output_tokens } = fields(info.last_token_usage);
        const [at, contextTokens] = [time(timestamp), tokens(input_tokens) + tokens(output_tokens)];
        const windowTokens = tokens(info.model_context_window) || undefined;
        if (at && contextTokens > 0) return { at, contextTokens, cacheSeconds: 1800, windowTokens };
      }
      return null;
    },
  },
};
