/** The `sandbox` setting, and the types that its Linux and macOS halves share. */
import type { Runtime } from "./runtime.ts";

/** The setting, with full paths, and the project that it is for. */
export interface Sandbox {
  write: readonly string[];
  read: readonly string[];
  hide: readonly string[];
  /** Null leaves the network open. */
  network: readonly string[] | null;
  root: string;
  gitFolder: string;
  /** The folder that has the project's worktrees and caches. */
  state: string;
}

/** An agent's own folder. It reads the user's settings there, and can change none. */
export interface AgentHome {
  folder: string;
  /** Full paths that it writes for good: its sessions, and a login that it may renew. */
  kept: readonly string[];
  /** Patterns of the names in the folder that it writes as it works. On Linux they end with the turn. */
  scratch: readonly string[];
  /** Names in the folder that hold other sessions, or what those would run. It is not shown them. */
  closed: readonly string[];
  /** Further paths that it needs, and that are hidden from other commands. */
  read?: readonly string[];
  hide?: readonly string[];
  /** Paths within `kept` that it may not write. */
  readOnly?: readonly string[];
}

/** Where one command works. */
export interface Place {
  directory: string;
  /** The folders that it may write. */
  write: readonly string[];
  /** Paths among those that it may not write after all. */
  readOnly?: readonly string[];
  hide?: readonly string[];
  /** Files that it needs, wherever they are. */
  needs?: readonly string[];
  /** The folder that it has for temporary files. Commands that are given the same one share them. */
  temporary: string;
  home?: AgentHome;
  /** Whether what it starts may outlive it, as with `setup` and `start`. */
  lingers?: boolean;
}

export interface Rules {
  write: string[];
  readOnly: string[];
  hide: string[];
  /** Paths inside hidden folders that are shown after all. */
  read: string[];
}

/** What differs between bubblewrap and Seatbelt. */
export interface System {
  /** What this system adds to the rules. */
  rulesFor(sandbox: Sandbox, place: Place): Omit<Rules, "readOnly">;
  /** The words that start a command under the rules. `onRefused` hears of each host that it may not reach. */
  prefixFor(
    runtime: Runtime,
    rules: Rules,
    sandbox: Sandbox,
    place: Place,
    onRefused: (host: string) => void,
  ): Promise<string[]>;
}
