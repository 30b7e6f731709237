/** Who may push to the repository. A comment's `authorAssociation` does not say: a member may only be able to read. */
import { z } from "zod";
import type { Role } from "../../core/proposal/review.ts";
import { unlessMissing } from "../api.ts";
import { type Client, explainForbidden } from "./client.ts";

export interface Account {
  login: string;
  /** `nobody` is a deleted account, or one that stands in for a person of an imported repository. */
  kind: "person" | "bot" | "nobody";
}

export const ACCOUNT_FIELDS = "kind: __typename login";

/** GraphQL gives null for a deleted account, and leaves "[bot]" off an App's login. */
export const account: z.ZodType<Account> = z
  .object({ kind: z.string(), login: z.string() })
  .nullable()
  .transform((actor): Account => {
    if (actor === null) return { login: "ghost", kind: "nobody" };
    if (actor.kind === "Bot") return { login: actor.login.replace(/(\[bot\])?$/, "[bot]"), kind: "bot" };
    const isPerson = actor.kind === "User" || actor.kind === "EnterpriseUserAccount";
    return { login: actor.login, kind: isPerson ? "person" : "nobody" };
  });

const FRESH_MS = 3_600_000;
const MAX_KEPT = 2000;

export class People {
  readonly #client: Client;
  /** Oldest first. */
  readonly #known = new Map<string, { role: Role; at: number }>();

  constructor(client: Client) {
    this.#client = client;
  }

  /** An answer is kept for an hour. A failure throws, since a writer who was taken for a stranger would be ignored. */
  async findRole({ login, kind }: Account): Promise<Role> {
    if (kind !== "person") return kind === "bot" ? "bot" : "stranger";
    const known = this.#known.get(login);
    if (known && Date.now() - known.at < FRESH_MS) return known.role;
    const role = await this.#askRole(login);
    this.#known.delete(login);
    this.#known.set(login, { role, at: Date.now() });
    const [oldest] = this.#known.keys();
    if (oldest !== undefined && this.#known.size > MAX_KEPT) this.#known.delete(oldest);
    return role;
  }

  async #askRole(login: string): Promise<Role> {
    const path = `collaborators/${encodeURIComponent(login)}/permission`;
    const answer = await explainForbidden(
      unlessMissing(this.#client.send(path, z.object({ permission: z.string() }))),
      `see whether ${login} has write access`,
      "Use a login that may push to the repository. A token needs the permission `metadata: read`.",
    );
    // GitHub gives "write" for a maintainer, and for a custom role that may push.
    return answer?.permission === "admin" || answer?.permission === "write" ? "writer" : "stranger";
  }
}
