/** The `sandbox` setting, and the types that its Linux and macOS halves share. */
import type { SandboxRuntime } from "./runtime.ts";

/** The setting, with full paths, and the project that it is for. */
export interface Sandbox {
  write: readonly string[];
  read: readonly string[];
  hide: readonly string[];
  /** More that is hidden by default: unlike `hide`, what `read` names inside it is still shown. */
  closed?: readonly string[];
  /** Null leaves the network open. */
  network: readonly string[] | null;
  /** With it, the proxy lets through a host that `network` lacks, and this is called with the entry for that host. */
  onHost?: (host: string) => void;
  root: string;
  gitFolder: string;
  /** The folder that has the project's worktrees and caches. */
  state: string;
}

/** An agent's own folder. It reads the user's settings there, and can change none. */
export interface AgentHome {
  folder: string;
  /** Full paths whose changes persist: its sessions, and a login that it may renew. */
  kept: readonly string[];
  /**
   * Patterns of the names in the folder that it writes as it works. On Linux those writes are discarded after
   * the turn.
   */
  scratch: readonly string[];
  /** Names in the folder that are hidden from it: other sessions, and code that those would run. */
  closed: readonly string[];
  /** Further paths that it needs, and that are hidden from other commands. */
  read?: readonly string[];
  hide?: readonly string[];
  /** Paths within `kept` that it may not write. */
  readOnly?: readonly string[];
  /** Linux only: each `source` is shown at `target`, writable, in place of what is there. A later one lies on top. */
  mounts?: readonly { source: string; target: string }[];
}

/** The paths that one command works with. */
export interface SandboxPaths {
  directory: string;
  /** The folders that it may write. */
  write: readonly string[];
  /** Paths among those that it may not write after all. */
  readOnly?: readonly string[];
  hide?: readonly string[];
  /** Files that it must be able to read, even inside a hidden folder. */
  needs?: readonly string[];
  /** The folder that it has for temporary files. Commands that are given the same one share them. */
  temporary: string;
  home?: AgentHome;
  /** Whether what it starts may outlive it, as with `setup` and `start`. */
  lingers?: boolean;
}

/** The full paths that one command may and may not use, with the defaults applied. */
export interface SandboxRules {
  write: string[];
  readOnly: string[];
  hide: string[];
  /** Paths inside hidden folders that are shown after all. */
  read: string[];
}

/** What differs between bubblewrap and Seatbelt. */
export interface SandboxPlatform {
  /** What this platform adds to the rules. */
  readRules(sandbox: Sandbox, place: SandboxPaths): Omit<SandboxRules, "readOnly">;
  /** The arguments that start a command under the rules. `onRefused` is called with each host that it is refused. */
  buildPrefix(
    runtime: SandboxRuntime,
    rules: SandboxRules,
    sandbox: Sandbox,
    place: SandboxPaths,
    onRefused: (host: string) => void,
  ): Promise<string[]>;
}
