/**
 * A host's API, through the `api` command of the user's own `gh` or `glab` and its login, so Lineage never sees a token.
 * It keeps to the host's rate limit: once the host has said to wait, nothing is sent until then.
 */
import { randomUUID } from "node:crypto";
import { closeSync, fstatSync, openSync, readSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { z } from "zod";
import { oneLine } from "../core/text.ts";
import { InputError } from "../system/input-error.ts";
import { parseJson } from "../system/parse-json.ts";
import { findProgram } from "../system/process/environment.ts";
import {
  describeExit,
  type LaunchOptions,
  type ProcessExit,
  succeeded,
  supervise,
} from "../system/process/supervise.ts";
import { maskSure } from "../system/secrets/mask.ts";

export interface HostProgram {
  command: string;
  /** "GitHub". */
  host: string;
  /** Where to get it. */
  home: string;
  /** Turns off the user's settings that would add colour or debug text to the output, or wait for a key. */
  env: NodeJS.ProcessEnv;
  lacksLogin: (exit: ProcessExit) => boolean;
}

export interface ApiRequest {
  /** The host's name on the network. Without it, the program chooses. */
  server?: string;
  path: string;
  query?: Record<string, string>;
  method?: "GET" | "POST" | "PATCH" | "PUT";
  body?: object;
  /** Further flags for the program's `api` command. */
  flags?: readonly string[];
}

interface Response {
  /** 0 if no answer came. */
  status: number;
  /** By their names in lower case. */
  headers: Map<string, string>;
}

/** The host answered, and refused. */
export class RefusedError extends InputError {
  readonly status: number;

  constructor(status: number, ...complaints: ConstructorParameters<typeof InputError>) {
    super(...complaints);
    this.status = status;
  }
}

/** Undefined in place of what the host says is not there. */
export function unlessMissing<Value>(request: Promise<Value>): Promise<Value | undefined> {
  return request.catch((error: unknown) => {
    if (error instanceof RefusedError && (error.status === 404 || error.status === 410)) return undefined;
    throw error;
  });
}

const TIMEOUT_SECONDS = 120;
/** How long to wait when the host limits requests and does not say for how long. */
const USUAL_WAIT_MS = 60_000;
const MAX_REFUSAL_LINES = 50;

/** Every method throws an InputError that quotes the program's own message. */
export class Api {
  readonly #program: HostProgram;
  readonly #directory: string;
  #limitedUntil = 0;

  constructor(program: HostProgram, directory: string) {
    this.#program = program;
    this.#directory = directory;
  }

  /** Runs another of the program's commands, which prints JSON. */
  async run<Value>(args: readonly string[], schema: z.ZodType<Value>): Promise<Value> {
    const lines: string[] = [];
    const exit = await this.#launch(superviseWhole, args, (line) => lines.push(line));
    if (!succeeded(exit)) throw this.#failure(exit, 0, "");
    return this.#parse(lines, schema);
  }

  async send<Value>(request: ApiRequest, schema: z.ZodType<Value>): Promise<Value> {
    const lines: string[] = [];
    await this.read(request, (line) => lines.push(line));
    return this.#parse(lines, schema);
  }

  /** Gives each line of the answer's body, however long, once the whole of it has come. */
  read(request: ApiRequest, onLine: (line: string) => void): Promise<Response> {
    return this.#exchange(superviseWhole, request, onLine);
  }

  /** Every page of a list. `page` gives the items in one answer. */
  async list<Item>(request: ApiRequest, page: z.ZodType<Item[]>): Promise<Item[]> {
    const items: Item[] = [];
    for (let number = 1; ; number++) {
      const lines: string[] = [];
      const query = { ...request.query, per_page: "100", page: String(number) };
      const { headers } = await this.read({ ...request, query }, (line) => lines.push(line));
      items.push(...this.#parse(lines, page));
      if (!headers.get("link")?.includes('rel="next"')) return items;
    }
  }

  /** Gives each line of the answer's body as it comes, and skips one of many megabytes. */
  stream(request: ApiRequest, onLine: (line: string) => void): Promise<Response> {
    return this.#exchange(supervise, request, onLine);
  }

  async #exchange(
    launch: typeof supervise,
    { server, path, query, method = "GET", body, flags = [] }: ApiRequest,
    onLine: (line: string) => void,
  ): Promise<Response> {
    const address = query ? `${path}?${new URLSearchParams(query).toString()}` : path;
    const input = body ? ["--input", "-", "--header", "Content-Type: application/json"] : [];
    // A pull request's body holds the user's own words too, so only what is surely a secret is masked here.
    const json =
      body && JSON.stringify(body, (_, value) => (typeof value === "string" ? maskSure(value) : value));
    const response: Response = { status: 0, headers: new Map() };
    const refusal: string[] = [];
    let isInBody = false;
    const takeLine = (line: string): void => {
      if (!isInBody) isInBody = takeHeadLine(response, line.trim());
      else if (response.status < 400) onLine(line);
      else if (refusal.length < MAX_REFUSAL_LINES) refusal.push(line);
    };
    const named = server === undefined ? [] : ["--hostname", server];
    const args = ["api", ...named, "--include", "--method", method, ...input, ...flags, address];
    const exit = await this.#launch(launch, args, takeLine, json);
    const failure = succeeded(exit) ? undefined : this.#failure(exit, response.status, refusal.join(" "));
    this.#limitedUntil = Math.max(this.#limitedUntil, limitEndOf(response, failure?.message));
    if (failure) throw failure;
    return response;
  }

  #launch(
    launch: typeof supervise,
    args: readonly string[],
    onLine: (line: string) => void,
    stdin?: string,
  ): Promise<ProcessExit> {
    const { command, host, home, env } = this.#program;
    const directory = this.#directory;
    if (!findProgram(command, directory))
      throw new InputError({
        cause: `${host}'s command, ${command}, was not found on PATH.`,
        fix: `Install it from ${home}, and run \`${command} auth login\`.`,
      });
    if (Date.now() < this.#limitedUntil)
      throw new InputError({
        cause: `${host} limits requests until ${new Date(this.#limitedUntil).toISOString()}.`,
        fix: "Nothing is sent to it until then.",
      });
    return launch({
      command: [command, ...args],
      directory,
      env,
      stdin,
      onLine,
      seconds: TIMEOUT_SECONDS,
    });
  }

  #failure(exit: ProcessExit, status: number, body: string): InputError {
    const { command, host, lacksLogin } = this.#program;
    if (status === 401 || lacksLogin(exit))
      return new InputError({
        cause: `${command} is not logged in to ${host}.`,
        fix: `Run \`${command} auth login\`.`,
      });
    const complaint = {
      cause: `${command} failed: ${oneLine(`${exit.stderr} ${body}`, 400) || `it ${describeExit(exit)}`}`,
      fix: `\`${command} repo view\` shows which repository it takes this one for, and \`${command} auth status\` as whom.`,
    };
    return status >= 400 ? new RefusedError(status, complaint) : new InputError(complaint);
  }

  #parse<Value>(lines: readonly string[], schema: z.ZodType<Value>): Value {
    const { command, host } = this.#program;
    const text = lines.join("\n");
    const value = parseJson(schema, text);
    if (value !== undefined) return value;
    throw new InputError({
      cause: `${command} gave an answer that is not ${host}'s: ${oneLine(text, 120) || "an empty one"}`,
      fix: `See whether \`${command} repo view\` works here.`,
    });
  }
}

/**
 * As `supervise`, which would skip a line of many megabytes. A page of JSON is one line, and a few long comments by
 * anybody make it that long.
 */
async function superviseWhole({ onLine, ...options }: LaunchOptions): Promise<ProcessExit> {
  const path = join(tmpdir(), `lineage-answer-${randomUUID()}`);
  const stdout = openSync(path, "wx+", 0o600);
  try {
    // The file is used through its descriptor, so a kill leaves nothing behind.
    rmSync(path);
    const exit = await supervise({ ...options, stdout });
    const bytes = Buffer.allocUnsafe(fstatSync(stdout).size);
    const text = bytes.toString("utf8", 0, readSync(stdout, bytes, 0, bytes.length, 0));
    for (const line of text.split("\n")) if (line) onLine?.(line);
    return exit;
  } finally {
    closeSync(stdout);
  }
}

/** Takes the status line or a header. Returns true at the empty line that ends them. */
function takeHeadLine(response: Response, line: string): boolean {
  const [, status] = /^HTTP\/\S+ (\d+)/.exec(line) ?? [];
  const [, name, value = ""] = /^([\w-]+): *(.*)/.exec(line) ?? [];
  if (status) response.status = Number(status);
  else if (name) response.headers.set(name.toLowerCase(), value);
  return line === "" && response.status > 0;
}

/** Until when the answer says to send nothing, or 0. GitHub's headers begin with "x-", and GitLab's do not. */
function limitEndOf({ status, headers }: Response, failure = ""): number {
  const figure = (name: string): number => Number(headers.get(`x-${name}`) ?? headers.get(name));
  if (figure("retry-after") > 0) return Date.now() + figure("retry-after") * 1000;
  if (figure("ratelimit-remaining") === 0 && figure("ratelimit-reset") > 0)
    return figure("ratelimit-reset") * 1000;
  return status === 429 || /rate limit/i.test(failure) ? Date.now() + USUAL_WAIT_MS : 0;
}
