/** Requests about one repository, through the user's own `gh`. */
import { z } from "zod";
import { oneLine } from "../../core/text.ts";
import { InputError } from "../../system/input-error.ts";
import { Api, type ApiRequest, type HostProgram, RefusedError } from "../api.ts";

const GH: HostProgram = {
  command: "gh",
  host: "GitHub",
  home: "https://cli.github.com",
  env: {
    GH_PROMPT_DISABLED: "1",
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_FORCE_TTY: undefined,
    CLICOLOR_FORCE: undefined,
    GH_DEBUG: undefined,
    DEBUG: undefined,
  },
  lacksLogin: ({ code, stderr }) => code === 4 || /HTTP 401/.test(stderr),
};

export interface Address {
  server: string;
  owner: string;
  name: string;
}

type Details = Omit<ApiRequest, "server" | "path">;

/** The login lacks a permission. */
export class ForbiddenError extends InputError {}

/** Says what the login may not do and how to allow it, if that is why the request is refused. */
export function explainForbidden<Value>(request: Promise<Value>, what: string, fix: string): Promise<Value> {
  return request.catch((error: unknown) => {
    // GitHub gives the same status when it limits requests.
    if (!(error instanceof RefusedError) || error.status !== 403 || /rate limit/i.test(error.message))
      throw error;
    const said = oneLine(error.complaints[0]?.cause ?? "", 200);
    throw new ForbiddenError({ cause: `GitHub does not let this login ${what}. ${said}`, fix });
  });
}

/** A `path` is within the repository, such as "pulls". */
export class Client {
  readonly api: Api;
  #address: Address | undefined;

  constructor(directory: string) {
    this.api = new Api(GH, directory);
  }

  async findAddress(): Promise<Address> {
    if (this.#address) return this.#address;
    const named = process.env.GH_REPO ? ["--", process.env.GH_REPO] : [];
    const answer = z.object({ url: z.string().regex(/^https?:\/\/[^/]+\/[^/]+\/[^/]+$/) });
    const { url } = await this.api.run(["repo", "view", "--json", "url", ...named], answer);
    const [server = "", owner = "", name = ""] = url.split("/").slice(2);
    this.#address = { server, owner, name };
    return this.#address;
  }

  async send<Value>(path: string, schema: z.ZodType<Value>, details: Details = {}): Promise<Value> {
    return this.api.send(await this.#locate(path, details), schema);
  }

  async list<Item>(path: string, page: z.ZodType<Item[]>, query: ApiRequest["query"] = {}): Promise<Item[]> {
    return this.api.list(await this.#locate(path, { query }), page);
  }

  async stream(path: string, onLine: (line: string) => void, details: Details = {}): Promise<void> {
    await this.api.stream(await this.#locate(path, details), onLine);
  }

  /** Each request names its host, since `gh api` would otherwise ignore the remote's. */
  async #locate(path: string, details: Details): Promise<ApiRequest> {
    const { server, owner, name } = await this.findAddress();
    return { server, path: `repos/${owner}/${name}/${path}`, ...details };
  }
}
