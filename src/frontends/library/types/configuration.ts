/** What lineage.yaml holds, as an object. docs/reference/configuration.md describes each setting. */
import type { Artifact, MemoryMode, StepKind } from "../../../core/line.ts";
export interface Configuration {
  version?: number;
  /** The file that lists the tasks, or the one tracker that does. */
  backlog?:
    | string
    | { github: { label?: Texts; assignee?: string } }
    | { gitlab: { label?: Texts; assignee?: string } }
    | { command: string };
  /** What a task is, in a backlog that can be read in several ways. */
  read_as?: string;
  /** The command that proves a task done, or `none`. */
  test: string;
  proof?: "require" | "report" | "off";
  results?: Texts;
  known_failures?: boolean;
  setup?: string;
  start?: string;
  ready?: string;
  copy?: Texts;
  timeout?: Duration;
  sandbox?: boolean | { write?: Texts; read?: Texts; hide?: Texts; network?: Texts };
  wrap?: Texts;
  notify?: string;
  /** The agent for steps that name none. */
  agent?: string;
  fallback?: Fallback;
  agents?: Record<string, Program>;
  allow?: Texts;
  base?: string;
  log?: "base" | "branch";
  notes?: string;
  hooks?: "off" | "quiet" | "ask" | "strict";
  commit_message?: string;
  checks?: Record<string, string>;
  protect?: Texts;
  exempt?: Texts;
  max_age?: Duration;
  retest?: boolean;
  via?: Via;
  push?: boolean;
  remote?: string;
  host?: "github" | "gitlab";
  feedback?: boolean | { rounds?: number; trust?: Texts };
  /** Dollars for a million tokens, by model. */
  prices?: Record<
    string,
    { input: number; output: number; cache_read?: number; cache_write?: number; cache_write_1h?: number }
  >;
  /** Lets agents go on with paid extra usage at a subscription's limit, instead of waiting. */
  extra_usage?: boolean;
  /** The line, in order. By default: build, review, land. */
  steps?: Record<string, StepConfiguration | null>;
}

export interface StepConfiguration extends Assignee {
  /** The step's kind. By default, its name. */
  do?: StepKind;
  next?: Edge;
  on_fail?: Edge;
  max_visits?: number;
  fallback?: Fallback;
  escalate?: "none" | (Assignee & { after: number });
  memory?: MemoryMode;
  from?: string;
  max_age?: Duration;
  prompt?: string;
  reads?: readonly Artifact[];
  allow?: Texts;
  mcp?: string | Record<string, Record<string, unknown>>;
  /** What one visit may spend. `turns` counts requests to the model. */
  budget?: { time?: Duration; idle?: Duration; turns?: number; usd?: number; context?: number | string };
  repairs?: number;
  approaches?: readonly Approach[] | Record<string, Approach>;
  score?: string;
  prefer?: "highest" | "lowest";
  run?: string;
  via?: Via;
  retest?: boolean;
}

interface Assignee {
  agent?: string;
  model?: string;
  effort?: string;
}

/** With its unit, such as "90s", "45m" or "1h30m". */
type Duration = string;
type Texts = string | readonly string[];
type Via = "merge" | "branch" | "pr";
type Edge = string | { to: string; memory?: MemoryMode; from?: string };
type Fallback = string | (Assignee & { agent: string });
type Approach = string | (Assignee & { name?: string; prompt: string });

type Program = { env?: Record<string, string> } & (
  | { type: "claude"; command?: Texts; permission_mode?: "acceptEdits" | "auto" | "bypassPermissions" }
  | { type: "codex"; command?: Texts; sandbox?: "workspace-write" | "danger-full-access"; network?: boolean }
  | { type: "opencode" | "gemini"; command?: Texts; permission_mode?: "acceptEdits" | "bypassPermissions" }
  | { type: "acp"; command: Texts; permission_mode?: "acceptEdits" | "bypassPermissions" }
  | { type: "command"; command: Texts; sessions?: boolean; reports?: boolean }
);
