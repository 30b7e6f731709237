/** The hook protocol of Claude Code and Codex: an event on stdin, and an optional answer on stdout. */

export interface HookEvent {
  name: string;
  session: string;
  directory: string;
  /** Why a session started: startup, clear, resume, fork or compact. */
  source: string;
  /** Whether this stop follows one that a hook blocked. */
  askedAlready: boolean;
  /** Empty for the sub-agent that compacts a conversation. */
  agentType: string;
  lastMessage: string;
}

export type HookAnswer =
  | { hookSpecificOutput: { hookEventName: string; additionalContext: string } }
  | { decision: "block"; reason: string }
  /** Shown to the user. */
  | { systemMessage: string }
  | null;

/** Parsed without zod, since loading it would double the time of a hook that has nothing to do. */
export function parseHookEvent(json: string): HookEvent {
  const fields = JSON.parse(json) as Record<string, unknown>;
  const text = (key: string): string => (typeof fields[key] === "string" ? fields[key] : "");
  return {
    name: text("hook_event_name"),
    session: text("session_id"),
    directory: text("cwd") || process.cwd(),
    source: text("source"),
    askedAlready: fields.stop_hook_active === true,
    agentType: text("agent_type"),
    lastMessage: text("last_assistant_message"),
  };
}

/** An answer that adds `text` to the session's context. */
export function inform({ name }: HookEvent, text: string): HookAnswer {
  return text ? { hookSpecificOutput: { hookEventName: name, additionalContext: text } } : null;
}

/** An answer that keeps the agent from stopping, and tells it why. */
export function block(reason: string): HookAnswer {
  return { decision: "block", reason };
}
