/** `sandbox`: what a command may write and read, made into a prefix that the operating system enforces. */
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { isWithin, resolved } from "../paths.ts";
import type { Wrap } from "../process/wrap.ts";
import { Blocks } from "./blocks.ts";
import { cacheIn, useCaches, useStores } from "./caches.ts";
import { linux } from "./linux.ts";
import { mac } from "./mac.ts";
import { agentFolders, credentials, looksLikeFile, MAC, sockets, temporaryFolder } from "./places.ts";
import { Runtime } from "./runtime.ts";
import type { Place, Rules, Sandbox } from "./sandbox.ts";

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
