/** `sandbox`: what a command may write and read, made into a prefix that the operating system enforces. */
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { isWithin, resolved } from "../paths.ts";
import type { Wrap } from "../process/wrap.ts";
import { Blocks } from "./blocks.ts";
import { linux } from "./linux.ts";
import { mac } from "./mac.ts";
import {
  agentFolders,
  cacheIn,
  credentials,
  looksLikeFile,
  MAC,
  sockets,
  temporaryFolder,
  useCaches,
  useStores,
} from "./places.ts";
import { Runtime } from "./runtime.ts";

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

/** The library opens these to every command. They belong to programs that run outside. */
const OPENED_BY_LIBRARY = ["/tmp/claude", join(homedir(), ".npm/_logs"), join(homedir(), ".claude/debug")];

/** What runs commands in this place: the sandbox, or else the user's `wrap`, or else nothing. */
export async function confine(
  { sandbox, wrap }: { sandbox?: Sandbox | null; wrap?: Wrap | null },
  given: Place,
): Promise<Wrap | null> {
  if (!sandbox) return wrap ?? null;
  const system = MAC ? mac : linux;
  const place = { ...given, temporary: temporaryFolder(given.temporary) };
  const cache = cacheIn(sandbox.state);
  // `setup` never runs in the user's checkout, so there the user's own installs must be found.
  const variables = place.directory === sandbox.root ? useCaches(cache) : useStores(cache, place.directory);
  for (const folder of [
    place.temporary,
    ...sandbox.write.filter((path) => !existsSync(path) && !looksLikeFile(path)),
  ])
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  const rules = rulesFor(sandbox, place, system.rulesFor(sandbox, place));
  const blocks = new Blocks(sandbox, rules);
  const words = await system.prefixFor(Runtime.for(sandbox.network), rules, sandbox, place, (host) =>
    blocks.addHost(host),
  );
  const tmp = MAC ? place.temporary : "/tmp";
  const env = { ...variables, TMPDIR: tmp, CLAUDE_CODE_TMPDIR: tmp, ...proxyExceptions(sandbox) };
  return {
    prefix: [...words, "env", ...Object.entries(env).map(([name, value]) => `${name}=${value}`)],
    gitFolder: sandbox.gitFolder,
    exact: true,
    blocks,
  };
}

function rulesFor(sandbox: Sandbox, place: Place, own: Omit<Rules, "readOnly">): Rules {
  const { gitFolder, state } = sandbox;
  const { home } = place;
  const opened = [...sandbox.write, ...sandbox.read, ...(home?.read ?? [])];
  const usual = [...credentials(), ...sockets(), ...agentFolders()]
    .map(resolved)
    .filter((path) => path !== home?.folder && !opened.some((each) => resolved(each) === path));
  const hide = [
    ...usual,
    // Raw output, and whatever login a remote's address holds.
    join(gitFolder, "lineage"),
    ...(place.directory === sandbox.root ? [] : [join(gitFolder, "config")]),
    ...sandbox.hide,
    ...(place.hide ?? []),
    ...(home?.hide ?? []),
    ...own.hide,
  ].filter((path) => existsSync(path));
  const write = [...place.write, cacheIn(state), ...sandbox.write, ...(home?.kept ?? []), ...own.write];
  const borrowed = ["objects", "lfs", "modules"].map((name) => join(gitFolder, name));
  const programs = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute).map(resolved);
  const wanted = [...opened, ...own.read, ...programs.filter((folder) => !hide.includes(folder))].filter(
    (path) => !sandbox.hide.some((each) => isWithin(each, path)),
  );
  return {
    write,
    readOnly: [...(place.readOnly ?? []), ...(home?.readOnly ?? []), ...OPENED_BY_LIBRARY],
    hide,
    read: [...wanted, ...borrowed, ...(place.needs ?? []), ...write].filter((path) =>
      hide.some((each) => isWithin(each, path)),
    ),
  };
}

/** The library would have private addresses reached directly, and from a closed network none can be. */
function proxyExceptions({ network }: Sandbox): Record<string, string> {
  if (!network) return {};
  const direct = ["localhost", "127.0.0.1", "::1"].filter((name) => MAC || !network.includes(name)).join();
  return { NO_PROXY: direct, no_proxy: direct };
}
