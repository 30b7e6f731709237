/**
 * Turns the `sandbox` setting into a command prefix, under which the operating system limits reads, writes and
 * the network.
 */
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { isWithin, resolveLinks } from "../paths.ts";
import type { Wrap } from "../process/wrap.ts";
import { BlockedAccess } from "./blocked-access.ts";
import { cacheFolderIn, prepareCaches, prepareStores } from "./caches.ts";
import {
  agentFolders,
  credentialPaths,
  looksLikeFile,
  MAC,
  socketPaths,
  temporaryFolder,
} from "./known-paths.ts";
import { linux } from "./linux.ts";
import { mac } from "./mac.ts";
import { SandboxRuntime } from "./runtime.ts";
import type { Sandbox, SandboxPaths, SandboxRules } from "./sandbox.ts";

/** The library makes these writable for every command. Programs outside the sandbox use them, so that is undone. */
const OPENED_BY_LIBRARY = ["/tmp/claude", join(homedir(), ".npm/_logs"), join(homedir(), ".claude/debug")];

/** The prefix for commands with these paths: the sandbox if it is set, or else the user's `wrap`, or else null. */
export async function confine(
  { sandbox, wrap }: { sandbox?: Sandbox | null; wrap?: Wrap | null },
  given: SandboxPaths,
): Promise<Wrap | null> {
  if (!sandbox) return wrap ?? null;
  const platform = MAC ? mac : linux;
  const place = { ...given, temporary: temporaryFolder(given.temporary) };
  const cache = cacheFolderIn(sandbox.state);
  // `setup` never runs in the user's checkout, so a command there must use the user's own package stores.
  const variables =
    place.directory === sandbox.root ? prepareCaches(cache) : prepareStores(cache, place.directory);
  for (const folder of [
    place.temporary,
    ...sandbox.write.filter((path) => !existsSync(path) && !looksLikeFile(path)),
  ])
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  const rules = buildRules(sandbox, place, platform.readRules(sandbox, place));
  const blocks = new BlockedAccess(sandbox, rules);
  const words = await platform.buildPrefix(SandboxRuntime.for(sandbox), rules, sandbox, place, (host) =>
    blocks.addHost(host),
  );
  const tmp = MAC ? place.temporary : "/tmp";
  const env = { ...variables, TMPDIR: tmp, CLAUDE_CODE_TMPDIR: tmp, ...proxyExceptions(sandbox) };
  return {
    prefix: [...words, "env", ...Object.entries(env).map(([name, value]) => `${name}=${value}`)],
    gitFolder: sandbox.gitFolder,
    exact: true,
    blockedAccess: blocks,
  };
}

function buildRules(
  sandbox: Sandbox,
  place: SandboxPaths,
  own: Omit<SandboxRules, "readOnly">,
): SandboxRules {
  const { gitFolder, state } = sandbox;
  const { home } = place;
  const opened = [...sandbox.write, ...sandbox.read, ...(home?.read ?? [])];
  const hiddenByDefault = [...credentialPaths(), ...socketPaths(), ...agentFolders()]
    .map(resolveLinks)
    .filter((path) => path !== home?.folder && !opened.some((each) => resolveLinks(each) === path));
  const hide = [
    ...hiddenByDefault,
    // Lineage's records hold raw output, and git's config may hold a password in a remote's address.
    join(gitFolder, "lineage"),
    ...(place.directory === sandbox.root ? [] : [join(gitFolder, "config")]),
    ...sandbox.hide,
    ...(sandbox.closed ?? []),
    ...(place.hide ?? []),
    ...(home?.hide ?? []),
    ...own.hide,
  ].filter((path) => existsSync(path));
  const write = [...place.write, cacheFolderIn(state), ...sandbox.write, ...(home?.kept ?? []), ...own.write];
  const sharedWithClone = ["objects", "lfs", "modules"].map((name) => join(gitFolder, name));
  const programs = (process.env.PATH ?? "")
    .split(delimiter)
    .filter(isAbsolute)
    .map(resolveLinks)
    .filter((folder) => !sandbox.closed?.some((each) => isWithin(each, folder)));
  const wanted = [...opened, ...own.read, ...programs.filter((folder) => !hide.includes(folder))].filter(
    (path) => !sandbox.hide.some((each) => isWithin(each, path)),
  );
  return {
    write,
    readOnly: [...(place.readOnly ?? []), ...(home?.readOnly ?? []), ...OPENED_BY_LIBRARY],
    hide,
    read: [...wanted, ...sharedWithClone, ...(place.needs ?? []), ...write].filter((path) =>
      hide.some((each) => isWithin(each, path)),
    ),
  };
}

/**
 * The library lets private addresses bypass its proxy, but with a list of hosts the proxy is the only way out.
 * So only loopback bypasses it, and on Linux not even a loopback name that is listed.
 */
function proxyExceptions({ network, onHost }: Sandbox): Record<string, string> {
  if (!network) return {};
  // A registry on this machine is noticed only if it is asked through the proxy.
  if (onHost) return { NO_PROXY: "", no_proxy: "" };
  const direct = ["localhost", "127.0.0.1", "::1"].filter((name) => MAC || !network.includes(name)).join();
  return { NO_PROXY: direct, no_proxy: direct };
}
