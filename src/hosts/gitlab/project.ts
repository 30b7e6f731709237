/** The GitLab project of a repository, and requests about it through the user's own `glab`. */
import { z } from "zod";
import { InputError } from "../../system/input-error.ts";
import { type Api, type ApiRequest, type HostProgram, RefusedError } from "../api.ts";

export const GLAB: HostProgram = {
  command: "glab",
  host: "GitLab",
  home: "https://gitlab.com/gitlab-org/cli",
  env: {
    GLAB_CHECK_UPDATE: "false",
    // Its telemetry would add requests to each of Lineage's, which the rate limit counts.
    GLAB_SEND_TELEMETRY: "false",
    GLAB_NO_PROMPT: "true",
    NO_PROMPT: undefined,
    GLAB_DEBUG: undefined,
    GLAB_DEBUG_HTTP: undefined,
    DEBUG: undefined,
  },
  lacksLogin: ({ stderr }) => /\bunauthenticated\b|known\s+GitLab\s+host/i.test(stderr),
};

const details = z.object({
  id: z.int(),
  path_with_namespace: z.string(),
  web_url: z.string(),
  builds_access_level: z.string().optional(),
});

export const user = z.object({ id: z.int(), username: z.string() });
export type User = z.infer<typeof user>;

/** The most that one page of GraphQL holds, and the most ids that one query may name. */
export const PAGE_SIZE = 100;

/** GraphQL's list. It has null in place of what the user may not see. */
export function nodesOf<Node>(node: z.ZodType<Node>): z.ZodType<Node[]> {
  return z
    .object({ nodes: z.array(node.nullable()) })
    .nullable()
    .transform((list) => (list?.nodes ?? []).filter((each): each is Node => each !== null));
}

export function pagesOf<Item>(items: readonly Item[]): Item[][] {
  return Array.from({ length: Math.ceil(items.length / PAGE_SIZE) }, (_, page) =>
    items.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE),
  );
}

/** No request names a server: glab takes it from the remotes, and its `--hostname` refuses a port. */
export class Project {
  readonly api: Api;
  readonly id: number;
  /** "acme/web/shop". */
  readonly path: string;
  readonly url: string;
  readonly hasPipelines: boolean;
  /** The account that glab is logged in as. */
  readonly me: User;

  private constructor(api: Api, found: z.infer<typeof details>, me: User) {
    this.api = api;
    this.id = found.id;
    this.path = found.path_with_namespace;
    this.url = found.web_url;
    this.hasPipelines = found.builds_access_level !== "disabled";
    this.me = me;
  }

  /** It does not use `glab repo view`, which hides the rate limit and tries five more times against it. */
  static async find(api: Api): Promise<Project> {
    const findMe = (): Promise<User> => api.send({ path: "user" }, user);
    const found = await api.send({ path: "projects/:fullpath" }, details).catch(async (error: unknown) => {
      // Without a login a private project is "not found", and the login is the thing to complain of.
      if (error instanceof RefusedError && error.status === 404) await findMe();
      throw error;
    });
    return new Project(api, found, await findMe());
  }

  /** A request under this project's address. */
  at(path: string, rest: Omit<ApiRequest, "path"> = {}): ApiRequest {
    return { path: `projects/${this.id}/${path}`, ...rest };
  }

  /** Asks GraphQL about this project, which the query knows as `$path`. */
  async query<Value>(query: string, variables: object, schema: z.ZodType<Value>): Promise<Value> {
    const body = { query, variables: { path: this.path, ...variables } };
    const answer = z.object({ data: z.object({ project: schema.nullable() }) });
    const { project } = (await this.api.send({ path: "graphql", method: "POST", body }, answer)).data;
    if (project !== null) return project;
    throw new InputError({
      cause: `GitLab no longer shows ${this.path} to ${this.me.username}.`,
      fix: "`glab auth status` shows whether the login still works.",
    });
  }
}
