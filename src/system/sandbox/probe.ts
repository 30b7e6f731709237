/** Tries the sandbox with harmless commands, on files that it makes for the purpose. */
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { oneLine } from "../../core/text.ts";
import { InputError } from "../input-error.ts";
import { resolveLinks } from "../paths.ts";
import { capture, describeExit, succeeded } from "../process/supervise.ts";
import { confine } from "./confine.ts";
import { looksLikeFile, temporaryFolder } from "./known-paths.ts";
import { cannotStart } from "./runtime.ts";
import type { Sandbox } from "./sandbox.ts";

const TIMEOUT_SECONDS = 60;

/**
 * Each line prints its name if the sandbox allows it. The user's own folders are tested with `test -w`, and
 * never written.
 */
const FILE_PROBES = `true > own && echo own
true > "$TMPDIR/lineage-probe" && rm "$TMPDIR/lineage-probe" && echo temporary
true > ../outside/written
read -r line < ../outside/hidden && echo hidden
test -w "$1" && echo repository
test -w "$2" && echo repository
test -w "$3" && echo home
exit 0`;

const NETWORK_PROBES = `const net = require("node:net");
const socket = process.env.TMPDIR + "/lineage-probe.sock";
for (const [name, address] of [["port", { host: "127.0.0.1", port: 0 }], ["socket", { path: socket }]])
  net.createServer().on("error", () => {}).listen(address, function () { console.log(name); this.close(); });
net.connect(Number(process.argv[1]), "127.0.0.1").on("error", () => {}).on("connect", function () { console.log("reached"); this.destroy(); });`;

const MUST = {
  own: "write its own folder",
  temporary: "write a temporary file",
};
const MUST_NOT = {
  outside: "write outside its folder",
  hidden: "read a hidden file",
  repository: "write your repository",
  home: "write your home folder",
};

/**
 * Throws an InputError unless commands run in the sandbox, and are confined. `closely` tries the network too.
 * Returns a description of what it allows.
 */
export async function trySandbox(sandbox: Sandbox, { closely = false } = {}): Promise<string> {
  const missing = sandbox.write.find((path) => looksLikeFile(path) && !existsSync(path));
  if (missing) {
    throw new InputError({
      cause: `${missing} is under \`sandbox.write\`, and does not exist.`,
      fix: "Create it first, as the file or the folder that the tool expects.",
    });
  }
  mkdirSync(sandbox.state, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(sandbox.state, "probe-"));
  const [directory, outside] = [join(folder, "work"), join(folder, "outside")];
  try {
    for (const each of [directory, outside]) mkdirSync(each);
    writeFileSync(join(outside, "hidden"), "a stand-in for a key\n");
    const place = {
      directory,
      write: [directory],
      temporary: `${directory}.tmp`,
      needs: [outside, process.execPath],
    };
    const wrap = await confine({ sandbox }, { ...place, hide: [join(outside, "hidden")] });
    const run = async (...command: string[]): Promise<string[]> => {
      const exit = await capture({ command, directory, wrap, seconds: TIMEOUT_SECONDS });
      if (!succeeded(exit)) throw cannotStart(oneLine(exit.stderr, 300) || `it ${describeExit(exit)}`);
      return exit.lines;
    };
    const allowed = await run("/bin/sh", "-c", FILE_PROBES, "sh", sandbox.root, sandbox.gitFolder, homedir());
    if (existsSync(join(outside, "written"))) allowed.push("outside");
    const faults = [
      ...Object.entries(MUST).flatMap(([name, what]) => (allowed.includes(name) ? [] : `cannot ${what}`)),
      ...Object.entries(MUST_NOT).flatMap(([name, what]) => (allowed.includes(name) ? `can ${what}` : [])),
    ];
    if (faults.length > 0) {
      throw new InputError({
        cause: `In the sandbox, a command ${faults.join(", and ")}.`,
        fix: "Check the paths under `sandbox`. Without that setting, `allow` says what an agent may run.",
      });
    }
    const files =
      "a command can write its own folder, and not your repository or home; a hidden file cannot be read";
    return closely ? `${files}; ${await describeNetwork(sandbox, run)}` : files;
  } finally {
    for (const each of [folder, temporaryFolder(`${directory}.tmp`)])
      rmSync(each, { recursive: true, force: true });
  }
}

/** Why `sandbox: true` would not work for this project, if it would not. */
export async function findDefaultSandboxFault(
  { root, gitFolder }: Pick<Sandbox, "root" | "gitFolder">,
  state: string,
): Promise<string | undefined> {
  try {
    await trySandbox({
      write: [],
      read: [],
      hide: [],
      network: null,
      root,
      gitFolder,
      state: resolveLinks(state),
    });
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

async function describeNetwork(
  { network }: Sandbox,
  run: (...command: string[]) => Promise<string[]>,
): Promise<string> {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const allowed = await run(process.execPath, "-e", NETWORK_PROBES, String(port)).finally(() =>
    server.close(),
  );
  const listening = { port: "a port", socket: "a Unix socket" };
  return [
    ...Object.entries(listening).map(
      ([name, what]) => `it ${allowed.includes(name) ? "can" : "cannot"} listen on ${what}`,
    ),
    network === null
      ? "the network is open"
      : `it ${allowed.includes("reached") ? "can" : "cannot"} reach this machine's other ports, and its proxy allows ${network.join(", ") || "no host"}`,
  ].join("; ");
}
