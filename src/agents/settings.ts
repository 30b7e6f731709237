/** An agent as the configuration defines it. */

import type { Wrap } from "../system/process/wrap.ts";
import type { Sandbox } from "../system/sandbox/sandbox.ts";
import type { Agent } from "./agent.ts";

interface Common {
  command: readonly string[];
  env: Readonly<Record<string, string>>;
  wrap?: Wrap | null;
  sandboxed?: Sandbox | null;
  /** The folder for package caches that are Lineage's own. */
  caches?: string;
  /** Whether it may go on with paid extra usage at a subscription's limit. */
  extraUsage?: boolean;
}

export interface ClaudeSettings extends Common {
  type: "claude";
  permissionMode: "acceptEdits" | "auto" | "bypassPermissions";
}

export interface CodexSettings extends Common {
  type: "codex";
  sandbox: "workspace-write" | "danger-full-access";
  network: boolean;
}

export interface AcpSettings extends Common {
  type: "acp" | "opencode" | "gemini";
  permissionMode: "acceptEdits" | "bypassPermissions";
}

export interface CommandSettings extends Common {
  type: "command";
  sessions: boolean;
  reports: boolean;
}

/** An agent of the program that embeds Lineage. It has no command, so `wrap` does not reach it. */
interface OwnSettings extends Common {
  type: "own";
  agent: Agent;
}

export type AgentSettings = ClaudeSettings | CodexSettings | AcpSettings | CommandSettings | OwnSettings;
