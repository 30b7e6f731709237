/**
 * What each agent's folder tells the rest of Lineage. `registry.ts` lists the definitions.
 *
 * Nearly every command loads them all, so a definition imports no package and no adapter. Each async member
 * reaches its code through `import()`.
 */
import type { Access } from "../core/memory/prompt-parts.ts";
import type { Story } from "../core/transcript/story.ts";
import type { Wrap } from "../system/process/wrap.ts";
import type { AgentHome, Sandbox } from "../system/sandbox/sandbox.ts";
import type { Agent, AgentProblem, AgentProfile, TurnRequest } from "./agent.ts";
import type { RequestFormat } from "./transcripts/request-reader.ts";
import type { StoryFormat } from "./transcripts/story-reader.ts";

export interface AgentDefinition<Settings extends CommonSettings = CommonSettings> {
  /** Set for a known program. It then works by name, with no entry in lineage.yaml. */
  profile?: AgentProfile;
  /** The description of its `command` setting in the configuration's schema. */
  commandHelp: string;
  /** Its settings beyond `command` and `env`. The configuration's schema is made from these. */
  options: AgentOptions<Settings>;
  /** `root` is the user's checkout, from which relative paths in the settings are taken. */
  createAdapter(settings: Settings, root: string): Promise<Agent>;
  /** What it lets a session run outside Lineage's sandbox. */
  mayRun(settings: Settings, access: Access, allow: readonly string[]): RunnableCommands;
  /** The entries for `allow` that `init` copies from the agent's own settings in the project. */
  projectAllowRules?(readFile: (path: string) => string): string[];
  /** Says which of its own files it may use inside the sandbox, and creates the folders among them. */
  prepareSandboxHome?(settings: Settings, turn: SandboxedTurn, root: string): Promise<AgentHome>;
  /** What it reaches beyond the sandbox's files. Without it, its model's hosts are unknown. */
  readReach?(settings: Settings, question: ReachQuestion): Promise<AgentReach>;
  /** Without it, `lineage logs` shows the agent's output as it was printed. */
  loadOutputFormat?(): Promise<OutputFormat>;
  /** Set if `audit`, `advise` and `continue` can use the sessions that a person had with it. */
  transcripts?: TranscriptSource;
  /** Set if `lineage install` can add hooks to it. */
  hooks?: HookSettings;
}

/** The settings that every agent has. */
export interface CommonSettings {
  command: readonly string[];
  env: Readonly<Record<string, string>>;
  wrap?: Wrap | null;
  sandboxed?: Sandbox | null;
  /** The folder for package caches that are Lineage's own. */
  caches?: string;
  /** Whether it may go on with paid extra usage at a subscription's limit. */
  extraUsage?: boolean;
}

export type AgentOptions<Settings> = {
  readonly [Name in Exclude<keyof Settings, keyof CommonSettings>]: AgentOption<Settings[Name]>;
};

/** One setting in lineage.yaml: one of `choices`, or else true or false. */
export interface AgentOption<Value = unknown> {
  /** Its name in lineage.yaml, where that differs from its name in the code. */
  key?: string;
  choices?: readonly [Value & string, ...(Value & string)[]];
  default: Value;
  help: string;
}

/** Each command in a list may take further arguments. Null when the agent decides for itself. */
export type RunnableCommands = "anything" | string[] | null;

export type SandboxedTurn = Pick<TurnRequest, "directory" | "scratch" | "session"> &
  Partial<Pick<TurnRequest, "access" | "source" | "hidden" | "isolated">>;

export interface ReachQuestion {
  /** The user's checkout. */
  root: string;
  /** The models that its steps name. Undefined stands for its default. */
  models: readonly (string | undefined)[];
  /** Whether its turns will be `offline`. */
  offline: boolean;
}

export interface AgentReach {
  /** The entries of `sandbox.network` for its models, and for renewing its login. Null if they cannot be known. */
  hosts: string[] | null;
  /** The names of the user's own MCP servers that it loads. */
  mcpServers: string[];
}

/** How an agent's raw output becomes text for a person. A format has one of these two. */
export interface OutputFormat {
  /** Undefined for a line that this agent did not print. */
  readableLine?(line: string): string[] | undefined;
  /** For a protocol whose messages span lines. It leaves other agents' lines as they are. */
  readableLines?(lines: readonly string[]): string[];
}

/** Where an agent saves its sessions, and how they are read and reopened. */
export interface TranscriptSource {
  /** The agent can resume only the sessions in the first folder. */
  folders(): [string, ...string[]];
  /** For an agent with a subfolder for each project: the name of the one for sessions that begin in `directory`. */
  projectFolderName?: (directory: string) => string;
  /** What comes before the session's id in a transcript's file name. */
  fileNamePrefix?: RegExp;
  /** Whether it reads files through its shell, so that a transcript does not show which. */
  readsThroughShell?: boolean;
  /** Why it cannot resume a transcript outside its first folder. Unset if it can be given the path. */
  cannotResumeByPath?: AgentProblem;
  /** For the audit. Its worker threads load this too, so it must import no package. */
  loadRequestFormat(): Promise<RequestFormat>;
  loadStoryFormat(): Promise<StoryFormat>;
  loadInteractive(): Promise<InteractiveArguments>;
}

/** The command lines with which `lineage continue` reopens a person's session. */
export interface InteractiveArguments {
  /** Opens the session in the user's terminal. */
  resume(session: SessionToOpen): string[];
  /** Opens a copy of the session in the user's terminal, and leaves the session as it is. */
  fork(session: SessionToOpen): string[];
  /** Whether that copy starts without the session's prompt cache. */
  forkLosesCache?: boolean;
  /** Whether these flags of the user's choose the model. */
  choosesModel(flags: readonly string[]): boolean;
  /** Puts the prompt on stdin to a fork that edits nothing and is not saved. */
  askFork(session: SessionToOpen): string[];
  /** What one line of that fork's output says, if anything. */
  forkReplyIn(line: string): ForkReply | undefined;
}

/** The model and effort are passed again: the agent may not remember them, and a change loses the cache. */
export interface SessionToOpen extends Pick<Story, "model" | "effort"> {
  /** Its id, or its transcript's path. */
  handle: string;
  directory: string;
}

export interface ForkReply {
  answer?: string;
  problem?: string;
}

/** The files that `lineage install` edits. */
export interface AgentFiles {
  /** The file that holds its hooks. */
  file: string;
  /** The file that lists its MCP servers, in JSON or TOML. */
  mcpFile: string;
  skillsFolder: string;
  /** A folder of commands that a skill of the same name would hide. */
  commandsFolder?: string;
}

/** Its own files are those of a project, from the project's root. */
export interface HookSettings extends AgentFiles {
  /** The files that apply in all of the user's projects, by their full paths. */
  userFiles(): AgentFiles;
  /** What a user types before a skill's name. */
  skillPrefix: string;
  /** The words after `plugin` with which its program installs a plugin, and removes one. */
  pluginVerbs: { add: string; remove: string };
  /** Shell text that expands to the project's root when a hook runs. */
  projectRoot: string;
  /** What the user must still do once the hooks are installed. */
  afterInstall?: string;
}
