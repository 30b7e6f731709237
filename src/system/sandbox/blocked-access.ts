/** Works out from a command's error messages what the sandbox blocked, and which setting would allow it. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { listed } from "../../core/text.ts";
import { isWithin } from "../paths.ts";
import { credentialPaths, hostEntry, socketPaths, startUpFiles } from "./known-paths.ts";
import type { Sandbox } from "./sandbox.ts";

type SettingKey = "write" | "read" | "network";

/** Node says ENOENT when it cannot make a folder's parents. */
const CANNOT_WRITE = /read-only file ?system|EROFS|operation not permitted|EPERM|ENOENT.*, mkdir /i;
const CANNOT_READ = /no such file|ENOENT|permission denied|EACCES|not found|cannot connect/i;
const MAX_EACH = 5;
const MAX_LINE = 2000;
/** A command may print without end. */
const MAX_SEARCHED_BYTES = 20_000_000;

/** What a path under `sandbox.write` would expose, such as "your home folder". Undefined when it is safe. */
export function exposedByWriting(
  path: string,
  { root, gitFolder, state }: Pick<Sandbox, "root" | "gitFolder" | "state">,
): string | undefined {
  const overlaps = (other: string): boolean => isWithin(path, other) || isWithin(other, path);
  if (isWithin(path, homedir())) return "your home folder";
  if ([root, gitFolder].some(overlaps)) return "your repository";
  if (overlaps(dirname(state))) return "the other agents' clones";
  return [...credentialPaths(), ...startUpFiles()].find(overlaps)?.replace(homedir(), "~");
}

export class BlockedAccess {
  readonly #sandbox: Sandbox;
  readonly #rules: Record<"write" | "hide", readonly string[]>;
  readonly #found: Record<SettingKey, Set<string>> = {
    write: new Set(),
    read: new Set(),
    network: new Set(),
  };
  #searched = 0;
  #unfinished = "";

  constructor(sandbox: Sandbox, rules: Record<"write" | "hide", readonly string[]>) {
    this.#sandbox = sandbox;
    this.#rules = rules;
  }

  /** Takes the command's output. An agent's output is JSON, so an escaped \n ends a line too. */
  add(chunk: Buffer): void {
    this.#searched += chunk.length;
    if (this.#searched > MAX_SEARCHED_BYTES) return;
    const lines = (this.#unfinished + chunk.toString()).split(/\n|\\n/);
    this.#unfinished = lines.pop()?.slice(-MAX_LINE) ?? "";
    this.#search(lines);
  }

  #search(lines: readonly string[]): void {
    for (const line of lines) {
      const [unwritable, unreadable] = [CANNOT_WRITE.test(line), CANNOT_READ.test(line)];
      if (!unwritable && !unreadable) continue;
      for (const [path] of line.matchAll(/(?<![\w.:/-])\/[^\s'"`‘’:,;()\\]+|(?<=unix:\/\/)\/\S+\.sock/g)) {
        const hidden = this.#hiddenPathAround(path);
        if (hidden) this.#note("read", hidden);
        else if (unwritable) this.#noteWrite(path);
      }
    }
  }

  /** Notes a refused "host:port". */
  addHost(address: string): void {
    this.#note("network", hostEntry(address));
  }

  /** Sentences for a person, with the whole line to put in lineage.yaml. Undefined when nothing was blocked. */
  advice(): string | undefined {
    this.#search([this.#unfinished]);
    const blocked = Object.values(this.#found).flatMap((each) => [...each].map(withTilde));
    if (blocked.length === 0) return undefined;
    const lists = (["write", "read", "hide", "network"] as const).flatMap((key) => {
      const all = [...(this.#sandbox[key] ?? []), ...(key === "hide" ? [] : this.#found[key])];
      const isSet = all.length > 0 || (key === "network" && this.#sandbox.network);
      return isSet ? `${key}: [${all.map((each) => JSON.stringify(withTilde(each))).join(", ")}]` : [];
    });
    return `The sandbox blocked ${listed(blocked)}. If that is needed, set this in lineage.yaml: sandbox: { ${lists.join(", ")} }`;
  }

  /** The hidden credential or socket that contains this path, if the path exists outside the sandbox. */
  #hiddenPathAround(path: string): string | undefined {
    const real = path.replace(/^\/var\/run\//, "/run/");
    const hidden = [...credentialPaths(), ...socketPaths()].find((each) => isWithin(each, real));
    return hidden && this.#rules.hide.includes(hidden) && existsSync(real) ? hidden : undefined;
  }

  /**
   * Suggests the tool's whole folder, such as ~/.cache/tool, since it will write more than the one file that
   * failed.
   */
  #noteWrite(path: string): void {
    // A path in a bin folder is the program that printed the message, not what it tried to write.
    if (
      /^\/(?:proc|sys|dev|bin)\/|\/s?bin\/[^/]+$/.test(path) ||
      this.#rules.write.some((each) => isWithin(each, path))
    )
      return;
    const own = /^(?:\.cache\/|\.config\/|\.local\/\w+\/|Library\/[^/]+\/)?[^/]+/.exec(
      path.slice(homedir().length + 1),
    );
    const folder = isWithin(homedir(), path) ? join(homedir(), own?.[0] ?? "") : dirname(path);
    const allowed = [folder, path].find((each) => !exposedByWriting(each, this.#sandbox));
    if (allowed) this.#note("write", allowed);
  }

  #note(key: SettingKey, what: string): void {
    if (this.#found[key].size < MAX_EACH) this.#found[key].add(what);
  }
}

function withTilde(path: string): string {
  return path.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path;
}
