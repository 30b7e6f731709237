/** `sandbox`: what a command may write and read, made into a prefix that the operating system enforces. */
import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readlinkSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import picomatch from "picomatch";
import { packageFile } from "../input/package-file.ts";
import { isWithin, namesIn, resolved } from "../input/paths.ts";
import type { Wrap } from "../process/wrap.ts";
import { Blocks } from "./blocks.ts";
import { agentFolders, cacheIn, credentials, MAC, sockets, useStores } from "./places.ts";
import { type Prefix, Runtime } from "./runtime.ts";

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

interface Rules {
  write: string[];
  readOnly: string[];
  hide: string[];
  read: string[];
}

/** The library opens these to every command. They belong to programs that run outside. */
const OPENED_BY_LIBRARY = ["/tmp/claude", join(homedir(), ".npm/_logs"), join(homedir(), ".claude/debug")];

/** What runs commands in this place: the sandbox, or else the user's `wrap`, or else nothing. */
export async function confine(
  { sandbox, wrap }: { sandbox?: Sandbox | null; wrap?: Wrap | null },
  place: Place,
): Promise<Wrap | null> {
  if (!sandbox) return wrap ?? null;
  const temporary = MAC ? shortFolderFor(place.temporary) : place.temporary;
  const variables = useStores(cacheIn(sandbox.state), place.directory);
  for (const folder of [temporary, ...sandbox.write.filter((path) => !existsSync(path))])
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  const rules = rulesFor(sandbox, { ...place, temporary });
  const blocks = new Blocks(sandbox, rules);
  // The library would take these characters for a pattern that matches something else.
  const literally = (path: string): string => path.replace(/[[\]]/g, "?");
  const prefix = await Runtime.for(sandbox.network).prefixFor(
    {
      allowWrite: rules.write,
      denyWrite: rules.readOnly,
      denyRead: rules.hide.map(literally),
      allowRead: rules.read.map(literally),
    },
    (host) => blocks.addHost(host),
  );
  const tmp = MAC ? temporary : "/tmp";
  const env = { ...variables, TMPDIR: tmp, CLAUDE_CODE_TMPDIR: tmp, ...proxyExceptions(sandbox) };
  return {
    prefix: [
      ...(MAC ? prefix.words : onLinux(prefix, sandbox, place)),
      "env",
      ...Object.entries(env).map(([name, value]) => `${name}=${value}`),
    ],
    gitFolder: sandbox.gitFolder,
    exact: true,
    blocks,
  };
}

function rulesFor(sandbox: Sandbox, place: Place): Rules {
  const { gitFolder, state } = sandbox;
  const home = place.home && homeRules(place.home);
  const opened = [...sandbox.write, ...sandbox.read, ...(place.home?.read ?? [])];
  const inCheckout = place.directory === sandbox.root;
  const usual = [...credentials(), ...sockets(), ...agentFolders()]
    .map(resolved)
    .filter((path) => path !== place.home?.folder && !opened.some((each) => resolved(each) === path));
  const hide = [
    ...usual,
    // Other worktrees, raw output, and whatever login a remote's address holds.
    dirname(state),
    join(gitFolder, "lineage"),
    ...(inCheckout ? [] : [join(gitFolder, "config")]),
    ...sandbox.hide,
    ...(place.hide ?? []),
    ...(home?.hide ?? []),
  ].filter((path) => existsSync(path));
  const write = [
    ...place.write,
    cacheIn(state),
    ...sandbox.write,
    ...(home?.write ?? []),
    ...(MAC ? [place.temporary, ...sharedTemporary(sandbox)] : []),
  ];
  // On Linux the library would put a placeholder at each of these that is missing.
  const readOnly = [...(place.readOnly ?? []), ...(place.home?.readOnly ?? []), ...OPENED_BY_LIBRARY].filter(
    (path) => MAC || existsSync(path),
  );
  const borrowed = ["objects", "lfs", "modules"].map((name) => join(gitFolder, name));
  const read = [...opened, ...borrowed, ...(home?.read ?? []), ...(place.needs ?? []), ...write].filter(
    (path) => hide.some((each) => isWithin(each, path)) && !sandbox.hide.some((each) => isWithin(each, path)),
  );
  return {
    write,
    readOnly: readOnly.filter((path) => MAC || !hide.some((each) => isWithin(each, path))),
    hide,
    read,
  };
}

/** On Linux the agent gets an empty folder of its own, with the user's settings shown in it. A Mac can only refuse. */
function homeRules({ folder, kept, scratch, closed, hide = [] }: AgentHome): Omit<Rules, "readOnly"> {
  const inside = (names: readonly string[]): string[] => names.map((name) => join(folder, name));
  if (MAC) return { write: [...kept, ...inside(scratch)], hide: [...inside(closed), ...hide], read: [] };
  const isOwn = picomatch([...scratch, ...closed], { dot: true });
  const settings = inside(namesIn(folder).filter((name) => !isOwn(name)));
  return { write: [...kept], hide: [folder, ...hide], read: settings.filter((path) => !kept.includes(path)) };
}

/** The library's bubblewrap arguments, with what it has no setting for. */
function onLinux({ words, join: joinNetwork }: Prefix, sandbox: Sandbox, place: Place): string[] {
  const root = words.findIndex((word, index) => word === "--ro-bind" && words[index + 1] === "/") + 3;
  if (root < 3 || words.at(-1) !== "--") throw new Error("The sandbox library's command has an unknown form");
  const home = place.home?.folder;

  // /tmp is the command's own. What it needs from the real one is shown in it.
  const needed = [sandbox.root, sandbox.gitFolder, sandbox.state, homedir(), packageFile(""), home ?? ""]
    .concat(sandbox.read, place.needs ?? [], (process.env.PATH ?? "").split(delimiter))
    .flatMap((path) => [path, resolved(path)])
    .flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []);
  const temporary = [
    "--bind",
    place.temporary,
    "/tmp",
    ...[...new Set(needed)].flatMap((path) => ["--ro-bind-try", path, path]),
  ];
  // The library shows no link in a hidden folder, and settings are often links into a repository of dotfiles.
  const links = (home ? namesIn(home).map((name) => join(home, name)) : [])
    .filter((path) => lstatSync(path).isSymbolicLink() && !words.includes(path))
    .flatMap((path) => ["--symlink", readlinkSync(path), path]);
  // A hidden folder is an empty one, and a write there would seem to work.
  const hidden = words.filter((word, index) => words[index - 1] === "--tmpfs" && word !== home);
  const dropped = ["--unshare-net", ...(place.lingers ? ["--die-with-parent"] : [])];
  return [
    ...joinNetwork,
    ...words
      .slice(0, root)
      .filter((word) => !dropped.includes(word) || (word === "--unshare-net" && joinNetwork.length === 0)),
    ...temporary,
    ...words.slice(root, -1),
    ...links,
    ...[...new Set(hidden)].flatMap((path) => ["--remount-ro", path]),
    "--",
  ];
}

/** The library would have private addresses reached directly, and from a closed network none can be. */
function proxyExceptions({ network }: Sandbox): Record<string, string> {
  if (!network) return {};
  const direct = ["localhost", "127.0.0.1", "::1"].filter((name) => MAC || !network.includes(name)).join();
  return { NO_PROXY: direct, no_proxy: direct };
}

/** A Mac cannot give a command its own /tmp, and a socket's path must be short. */
function shortFolderFor(temporary: string): string {
  return join(
    realpathSync("/tmp"),
    `lineage-${createHash("sha256").update(temporary).digest("hex").slice(0, 12)}`,
  );
}

/** On a Mac, commands write to these by name. */
function sharedTemporary({ root, state }: Sandbox): string[] {
  return ["/tmp", tmpdir()]
    .map(resolved)
    .filter((folder) => ![root, state, homedir()].some((path) => isWithin(folder, resolved(path))));
}
