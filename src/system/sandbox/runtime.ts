/** Starts the helper process in `host.ts`, and asks it for the arguments that run a command in a sandbox. */
import { type ChildProcess, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { delimiter, isAbsolute } from "node:path";
import { InputError } from "../input-error.ts";
import { packageFile } from "../package-file.ts";
import { findProgram } from "../process/environment.ts";
import type { HostOptions, HostReply, HostRequest } from "./host.ts";
import { hostEntry, MAC } from "./known-paths.ts";

/** The members of `Sandbox` that decide what the proxy does. */
type Network = { network: HostOptions["hosts"]; onHost?: (host: string) => void };
type Answer = Extract<HostReply, { id: string }>;

export interface SandboxPrefix {
  /** The library's arguments, up to where the command goes. */
  words: string[];
  /** On Linux with a list of hosts: the `nsenter` arguments that join the network which all commands share. */
  join: string[];
}

const PACKAGES: Record<string, string> = { bwrap: "bubblewrap", socat: "socat", nsenter: "util-linux" };
const MAX_LISTENERS = 1000;
const runtimes = new Map<unknown, SandboxRuntime>();

/** PATH without its relative entries, through which a program that an agent wrote could be found. */
const trustedPath = (): string =>
  (process.env.PATH ?? "").split(delimiter).filter(isAbsolute).join(delimiter);

export class SandboxRuntime {
  readonly #host: ChildProcess;
  readonly #nsenter: string | undefined;
  readonly #waiting = new Map<string, (answer: HostReply) => void>();
  readonly #listeners = new Map<string, (host: string) => void>();

  /** One for each list of hosts or watcher, started on first use. Throws an InputError when a program is missing. */
  static for(given: Network): SandboxRuntime {
    const key = given.onHost ?? JSON.stringify(given.network);
    const runtime = runtimes.get(key) ?? new SandboxRuntime(given, () => runtimes.delete(key));
    runtimes.set(key, runtime);
    return runtime;
  }

  private constructor({ network: hosts, onHost }: Network, onEnd: () => void) {
    const [bwrap, socat, nsenter] = requirePrograms(hosts !== null);
    this.#nsenter = nsenter;
    const options: HostOptions = { hosts, watches: onHost !== undefined, bwrap, socat };
    this.#host = fork(packageFile("dist/sandbox/host.js"), [JSON.stringify(options)], {
      // The library protects certain names below its working folder with placeholder files, so it gets one that
      // nobody writes.
      cwd: "/usr",
      env: { ...process.env, NODE_OPTIONS: undefined, PATH: `${trustedPath()}:/usr/bin:/bin` },
      execArgv: [],
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      // Its own group, so that Ctrl-C leaves an agent its network while it stops.
      detached: true,
    });
    this.#host.unref();
    this.#host.on("message", (answer: HostReply) => {
      if ("reached" in answer) onHost?.(hostEntry(answer.reached));
      else if ("refused" in answer) this.#listeners.get(answer.id)?.(answer.refused);
      else this.#settle(answer);
    });
    for (const event of ["exit", "error"]) {
      this.#host.on(event, () => {
        onEnd();
        for (const id of this.#waiting.keys()) this.#settle({ id, error: "its helper process ended" });
      });
    }
  }

  /**
   * `onRefused` is called with each host that the command is refused. Throws an InputError when no sandbox can
   * be made.
   */
  async requestPrefix(
    filesystem: HostRequest["filesystem"],
    onRefused: (host: string) => void,
  ): Promise<SandboxPrefix> {
    const id = randomUUID();
    this.#listeners.set(id, onRefused);
    if (this.#listeners.size > MAX_LISTENERS) this.#listeners.delete([...this.#listeners.keys()][0] ?? "");
    const answer = await new Promise<HostReply>((resolve) => {
      this.#waiting.set(id, resolve);
      this.#host.channel?.ref();
      this.#host.send({ id, filesystem } satisfies HostRequest, () => {});
    });
    if (!("line" in answer)) throw cannotStart("error" in answer ? answer.error : "");
    const words = wordsOf(answer.line);
    const enter = ["--target", String(answer.network), "--user", "--net", "--preserve-credentials"];
    return {
      words,
      join: answer.network && this.#nsenter ? [this.#nsenter, ...enter] : [],
    };
  }

  #settle(answer: Answer): void {
    this.#waiting.get(answer.id)?.(answer);
    this.#waiting.delete(answer.id);
    if (this.#waiting.size === 0) this.#host.channel?.unref();
  }
}

/**
 * Splits the library's shell command into arguments, without the last three: a shell, its -c and a script. The
 * library quotes with single quotes, and writes a single quote as "'".
 */
export function wordsOf(line: string): string[] {
  const words = line.match(/(?:'[^']*'|"'"|[^\s'"])+/g) ?? [];
  return words.slice(0, -3).map((word) => word.replace(/'([^']*)'|"(')"/g, "$1$2"));
}

function requirePrograms(listsHosts: boolean): (string | undefined)[] {
  if (MAC) return [];
  if (process.platform !== "linux")
    throw new InputError({
      cause: "The sandbox works only on Linux and macOS.",
      fix: "Use WSL 2, or `wrap`.",
    });
  const names = Object.keys(PACKAGES).slice(0, listsHosts ? undefined : 1);
  const paths = names.map((name) => findProgram(name, "/", trustedPath()));
  const missing = names.flatMap((name, index) => (paths[index] ? [] : PACKAGES[name]));
  if (missing.length === 0) return paths;
  throw new InputError({
    cause: `The sandbox cannot start without ${missing.join(" and ")}.`,
    fix: `Install ${missing.length === 1 ? "it" : "them"}, as with \`sudo apt-get install ${missing.join(" ")}\`.`,
  });
}

/** The error for a sandbox that fails to start though its programs are installed. */
export function cannotStart(reason: string): InputError {
  const fix = MAC
    ? "A sandbox cannot start inside another. Run Lineage from an ordinary terminal."
    : "Bubblewrap needs user namespaces. On Ubuntu 24.04, allow them with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. In a container, which may be sandbox enough, use `allow: [Bash]` in place of `sandbox`.";
  return new InputError({ cause: `The sandbox cannot start: ${reason.trim().replace(/\.$/, "")}.`, fix });
}

/** The library treats a path with square brackets as a glob. This returns a glob that matches the path itself. */
export function globFor(path: string): string {
  return path.replace(/[[\]]/g, "?");
}
