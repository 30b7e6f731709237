/** The hook protocol of Claude Code and Codex: an event on stdin, and an optional answer on stdout. */

export interface HookEvent {
  name: string;
  session: string;
  directory: string;
  /** The file may not exist yet. */
  transcript: string;
  /** Why a session started: startup, clear, resume, fork or compact. */
  source: string;
  prompt: string;
  /** The id of a call of a tool. */
  toolUse: string;
  /** Whether this stop follows one that a hook blocked. */
  askedAlready: boolean;
  /** Empty for the sub-agent that compacts a conversation. */
  agentType: string;
  lastMessage: string;
  /** Whether the session stops with a background task or a timer, which may send it a prompt. */
  mayWake: boolean;
  windowTokens: number | undefined;
  /** What Claude Code says of a session that it resumes or forks. */
  resumed: { idleSeconds?: number; contextTokens?: number; cacheExpired?: boolean; cacheWriteUsd?: number };
}

export type HookAnswer = {
  hookSpecificOutput?: { hookEventName: string; additionalContext: string };
  decision?: "block";
  reason?: string;
  /** Shown to the user, and not to the model. */
  systemMessage?: string;
} | null;

/** Parsed without zod, since loading it would double the time of a hook that has nothing to do. */
export function parseHookEvent(json: string): HookEvent {
  const fields = JSON.parse(json) as Record<string, unknown>;
  const text = (key: string): string => (typeof fields[key] === "string" ? fields[key] : "");
  const figure = (value: unknown): number | undefined =>
    typeof value === "number" && value >= 0 ? value : undefined;
  const expired = fields.prompt_cache_likely_expired;
  return {
    name: text("hook_event_name"),
    session: text("session_id"),
    directory: text("cwd") || process.cwd(),
    transcript: text("transcript_path"),
    source: text("source"),
    prompt: text("prompt"),
    toolUse: text("tool_use_id"),
    askedAlready: fields.stop_hook_active === true,
    agentType: text("agent_type"),
    lastMessage: text("last_assistant_message"),
    mayWake: [fields.background_tasks, fields.session_crons].flat().some(Boolean),
    windowTokens: figure(Object(fields.context_window).context_window_size),
    resumed: {
      idleSeconds: figure(fields.seconds_since_last_response),
      contextTokens: figure(fields.context_tokens),
      cacheExpired: typeof expired === "boolean" ? expired : undefined,
      cacheWriteUsd: figure(fields.estimated_cache_write_usd),
    },
  };
}

/** An answer that adds `text` to the session's context, and shows `message` to the user. Either may be empty. */
export function inform({ name }: HookEvent, text: string, message = ""): HookAnswer {
  if (!text && !message) return null;
  return {
    ...(text && { hookSpecificOutput: { hookEventName: name, additionalContext: text } }),
    ...(message && { systemMessage: message }),
  };
}

/** An answer that keeps the agent from stopping, or a prompt from being sent, and says why. */
export function block(reason: string): HookAnswer {
  return { decision: "block", reason };
}
