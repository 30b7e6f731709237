/**
 * GitHub's API, through the user's own `gh` and its login, so Lineage never sees a token. Requests use `gh api`,
 * because `gh issue list --label` stops at 1,000 issues, and GitHub refuses `gh pr edit` from older versions of
 * gh.
 */
import { z } from "zod";
import { oneLine } from "../../core/text.ts";
import { InputError } from "../input-error.ts";
import { parseJson } from "../parse-json.ts";
import { findProgram } from "../process/environment.ts";
import { capture, describeExit, succeeded } from "../process/supervise.ts";
import { maskSure } from "../secrets/mask.ts";

export interface GitHubRepository {
  host: string;
  owner: string;
  name: string;
}

const TIMEOUT_SECONDS = 120;
/** gh's exit code when it has no login. */
const NO_LOGIN_CODE = 4;
/** Turns off the user's settings that would add colour or debug text to the output, or wait for a key. */
const PLAIN_OUTPUT = {
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  GH_FORCE_TTY: undefined,
  CLICOLOR_FORCE: undefined,
  GH_DEBUG: undefined,
  DEBUG: undefined,
};

/** Every method throws an InputError that quotes gh's own message. */
export class GitHub {
  readonly #directory: string;
  #repository: GitHubRepository | undefined;

  constructor(directory: string) {
    this.#directory = directory;
  }

  /**
   * The repository that gh associates with this checkout. Each request names its host, since `gh api` would
   * otherwise ignore the remote's.
   */
  async findRepository(): Promise<GitHubRepository> {
    if (this.#repository) return this.#repository;
    const named = process.env.GH_REPO ? ["--", process.env.GH_REPO] : [];
    const answer = await this.#run(["repo", "view", "--json", "url", ...named]);
    const address = parseAnswer(answer.join("\n"), z.object({ url: z.string() })).url;
    const [, host, owner, name] = /^https?:\/\/([^/]+)\/([^/]+)\/([^/]+)$/.exec(address) ?? [];
    if (!host || !owner || !name) throw unexpectedAnswer(address);
    this.#repository = { host, owner, name };
    return this.#repository;
  }

  /** Every page of a list. `path` is within the repository. */
  async list<Item>(path: string, query: Record<string, string>, item: z.ZodType<Item>): Promise<Item[]> {
    const search = new URLSearchParams({ ...query, per_page: "100" }).toString();
    const lines = await this.#callApi(`${await this.#repositoryPath(path)}?${search}`, [
      "--paginate",
      "--jq",
      ".[] | @json",
    ]);
    return lines.map((line) => parseAnswer(line, item));
  }

  /** One request. `path` is within the repository. */
  async send<Answer>(
    method: "GET" | "POST" | "PATCH",
    path: string,
    answer: z.ZodType<Answer>,
    body?: object,
  ): Promise<Answer> {
    const flags = ["--method", method, ...(body ? ["--input", "-"] : [])];
    // A pull request's body holds the user's own words too, so only what is surely a secret is masked here.
    const json =
      body && JSON.stringify(body, (_, value) => (typeof value === "string" ? maskSure(value) : value));
    const lines = await this.#callApi(await this.#repositoryPath(path), flags, json);
    return parseAnswer(lines.join("\n"), answer);
  }

  async readLogin(): Promise<string> {
    return parseAnswer((await this.#callApi("user", [])).join("\n"), z.object({ login: z.string() })).login;
  }

  async #repositoryPath(path: string): Promise<string> {
    const { owner, name } = await this.findRepository();
    return `repos/${owner}/${name}/${path}`;
  }

  async #callApi(path: string, flags: readonly string[], stdin?: string): Promise<string[]> {
    return this.#run(["api", "--hostname", (await this.findRepository()).host, ...flags, path], stdin);
  }

  async #run(args: readonly string[], stdin?: string): Promise<string[]> {
    const directory = this.#directory;
    if (!findProgram("gh", directory)) {
      throw new InputError({
        cause: "GitHub's command, gh, was not found on PATH.",
        fix: "Install it from https://cli.github.com, and run `gh auth login`.",
      });
    }
    const exit = await capture({
      command: ["gh", ...args],
      directory,
      env: PLAIN_OUTPUT,
      stdin,
      seconds: TIMEOUT_SECONDS,
    });
    const lines = exit.lines.map((line) => line.trim());
    if (succeeded(exit)) return lines.filter(Boolean);
    if (exit.code === NO_LOGIN_CODE || /HTTP 401/.test(exit.stderr))
      throw new InputError({ cause: "gh is not logged in to GitHub.", fix: "Run `gh auth login`." });
    throw new InputError({
      cause: `gh failed: ${oneLine(`${exit.stderr} ${errorDetailIn(lines)}`, 400) || `it ${describeExit(exit)}`}`,
      fix: "`gh repo view` shows which repository it takes this one for, and `gh auth status` as whom.",
    });
  }
}

/** gh prints "Validation Failed", and leaves the reason in the answer's body. */
function errorDetailIn(lines: readonly string[]): string {
  const refusal = z.object({ errors: z.array(z.object({ message: z.string().optional() })) });
  const errors = parseJson(refusal, lines.join("\n"))?.errors ?? [];
  return errors.map(({ message }) => message ?? "").join(" ");
}

function parseAnswer<Value>(text: string, schema: z.ZodType<Value>): Value {
  const value = parseJson(schema, text);
  if (value !== undefined) return value;
  throw unexpectedAnswer(text);
}

function unexpectedAnswer(text: string): InputError {
  return new InputError({
    cause: `gh gave an answer that is not GitHub's: ${oneLine(text, 120) || "an empty one"}`,
    fix: "See whether `gh repo view` works here.",
  });
}
