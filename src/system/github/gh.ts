/**
 * GitHub's API, through the user's own `gh` and its login. Lineage never sees a token. It is `gh api`
 * because `gh issue list --label` stops at 1,000 issues, and GitHub refuses `gh pr edit` from older versions.
 */
import { z } from "zod";
import { oneLine } from "../../core/text.ts";
import { InputError } from "../input-error.ts";
import { parseJson } from "../parse-json.ts";
import { findProgram } from "../process/environment.ts";
import { capture, describeExit, succeeded } from "../process/supervise.ts";

export interface GitHubRepository {
  host: string;
  owner: string;
  name: string;
}

const SECONDS = 120;
/** gh's exit code when it has no login. */
const NO_LOGIN = 4;
/** Settings of the user's that would dress up the output, or wait for a key. */
const PLAIN = {
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  GH_FORCE_TTY: undefined,
  CLICOLOR_FORCE: undefined,
  GH_DEBUG: undefined,
  DEBUG: undefined,
};

/** Every method throws an InputError that gives gh's own words. */
export class GitHub {
  readonly #directory: string;
  #repository: GitHubRepository | undefined;

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** The repository that gh takes this checkout for. Left to itself, `gh api` would ignore the remote's host. */
  async repository(): Promise<GitHubRepository> {
    if (this.#repository) return this.#repository;
    const named = process.env.GH_REPO ? ["--", process.env.GH_REPO] : [];
    const answer = await this.#run(["repo", "view", "--json", "url", ...named]);
    const address = parsed(answer.join("\n"), z.object({ url: z.string() })).url;
    const [, host, owner, name] = /^https?:\/\/([^/]+)\/([^/]+)\/([^/]+)$/.exec(address) ?? [];
    if (!host || !owner || !name) throw unexpected(address);
    this.#repository = { host, owner, name };
    return this.#repository;
  }

  /** Every page of a list. `path` is within the repository. */
  async list<Item>(path: string, query: Record<string, string>, item: z.ZodType<Item>): Promise<Item[]> {
    const search = new URLSearchParams({ ...query, per_page: "100" }).toString();
    const lines = await this.#api(`${await this.#within(path)}?${search}`, [
      "--paginate",
      "--jq",
      ".[] | @json",
    ]);
    return lines.map((line) => parsed(line, item));
  }

  /** One request. `path` is within the repository. */
  async send<Answer>(
    method: "GET" | "POST" | "PATCH",
    path: string,
    answer: z.ZodType<Answer>,
    body?: object,
  ): Promise<Answer> {
    const flags = ["--method", method, ...(body ? ["--input", "-"] : [])];
    const lines = await this.#api(await this.#within(path), flags, body && JSON.stringify(body));
    return parsed(lines.join("\n"), answer);
  }

  async login(): Promise<string> {
    return parsed((await this.#api("user", [])).join("\n"), z.object({ login: z.string() })).login;
  }

  async #within(path: string): Promise<string> {
    const { owner, name } = await this.repository();
    return `repos/${owner}/${name}/${path}`;
  }

  async #api(path: string, flags: readonly string[], stdin?: string): Promise<string[]> {
    return this.#run(["api", "--hostname", (await this.repository()).host, ...flags, path], stdin);
  }

  async #run(args: readonly string[], stdin?: string): Promise<string[]> {
    const directory = this.#directory;
    if (!findProgram("gh", directory)) {
      throw new InputError({
        cause: "GitHub's command, gh, was not found on PATH.",
        fix: "Install it from https://cli.github.com, and run `gh auth login`.",
      });
    }
    const exit = await capture({ command: ["gh", ...args], directory, env: PLAIN, stdin, seconds: SECONDS });
    const lines = exit.lines.map((line) => line.trim());
    if (succeeded(exit)) return lines.filter(Boolean);
    if (exit.code === NO_LOGIN || /HTTP 401/.test(exit.stderr))
      throw new InputError({ cause: "gh is not logged in to GitHub.", fix: "Run `gh auth login`." });
    throw new InputError({
      cause: `gh failed: ${oneLine(`${exit.stderr} ${detailIn(lines)}`, 400) || `it ${describeExit(exit)}`}`,
      fix: "`gh repo view` shows which repository it takes this one for, and `gh auth status` as whom.",
    });
  }
}

/** gh prints "Validation Failed", and leaves the reason in the answer's body. */
function detailIn(lines: readonly string[]): string {
  const refusal = z.object({ errors: z.array(z.object({ message: z.string().optional() })) });
  const errors = parseJson(refusal, lines.join("\n"))?.errors ?? [];
  return errors.map(({ message }) => message ?? "").join(" ");
}

function parsed<Value>(text: string, schema: z.ZodType<Value>): Value {
  const value = parseJson(schema, text);
  if (value !== undefined) return value;
  throw unexpected(text);
}

function unexpected(text: string): InputError {
  return new InputError({
    cause: `gh gave an answer that is not GitHub's: ${oneLine(text, 120) || "an empty one"}`,
    fix: "See whether `gh repo view` works here.",
  });
}
