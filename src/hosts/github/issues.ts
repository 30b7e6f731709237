/** Lists, closes and reopens issues. The listing is REST's, and more is asked only where it shows a need. */
import { z } from "zod";
import { unlessMissing } from "../api.ts";
import type { Issue, IssueFilter } from "../host.ts";
import { type Client, ForbiddenError } from "./client.ts";
import { lateEditorsOf, readHistories } from "./issue-edits.ts";
import { linkCounts, readLinks } from "./issue-links.ts";
import type { Account, People } from "./people.ts";

const issue = linkCounts.extend({
  title: z.string(),
  body: z.string().nullish(),
  state: z.string(),
  assignees: z.array(z.object({ login: z.string() })).nullish(),
  author_association: z.string().optional(),
  created_at: z.string().optional(),
  updated_at: z.string().optional(),
  /** GitHub lists pull requests among the issues, and marks them with this. */
  pull_request: z.unknown().optional(),
});
type Listed = z.infer<typeof issue>;

/** Some changes do not show in a listing, such as one blocker in place of another, or an editor's new access. */
const FRESH_MS = 3_600_000;

/** Only an issue's author and writers can edit it, and the only association that proves write access is OWNER. */
function mayBeEditedByStranger({ author_association, created_at, updated_at }: Listed): boolean {
  return author_association !== "OWNER" && updated_at !== created_at;
}

export class Issues {
  readonly #client: Client;
  readonly #people: People;
  #ownLogin: string | undefined;
  /** The issues of the last listing, by the filter and all that the listing said of each. */
  #known = new Map<string, { issue: Issue; at: number }>();

  constructor(client: Client, people: People) {
    this.#client = client;
    this.#people = people;
  }

  async list({ labels, assignee }: IssueFilter): Promise<Issue[]> {
    const login = assignee === "@me" ? await this.#findOwnLogin() : assignee?.replace(/^@/, "");
    const query = {
      state: "open",
      sort: "created",
      direction: "asc",
      ...(labels.length > 0 && { labels: labels.join(",") }),
      ...(login !== undefined && { assignee: login }),
    };
    const at = Date.now();
    const listed = (await this.#client.list("issues", z.array(issue), query))
      .filter((each) => !each.pull_request)
      .map((each) => {
        const key = JSON.stringify([query, each]);
        const known = this.#known.get(key);
        return { each, key, known: known && at - known.at < FRESH_MS ? known : undefined };
      });
    const changed = listed.filter(({ known }) => !known).map(({ each }) => each);
    const completed = await this.#complete(changed, { labels, assignee: login });
    this.#known = new Map();
    for (const { each, key, known } of listed) {
      const whole = known?.issue ?? completed.get(each.number);
      if (whole) this.#known.set(key, known ?? { issue: whole, at });
    }
    return [...this.#known.values()].map((known) => known.issue);
  }

  async read(id: string): Promise<Pick<Issue, "title" | "body"> | undefined> {
    const found = await unlessMissing(this.#client.send(`issues/${id}`, issue));
    return found && !found.pull_request ? { title: found.title, body: found.body ?? "" } : undefined;
  }

  async setState(id: string, state: "open" | "closed"): Promise<void> {
    if ((await this.#client.send(`issues/${id}`, issue)).state === state) return;
    const body = { state, state_reason: state === "open" ? "reopened" : "completed" };
    await this.#client.send(`issues/${id}`, issue, { method: "PATCH", body });
  }

  async #findOwnLogin(): Promise<string> {
    const { server } = await this.#client.findAddress();
    const user = z.object({ login: z.string() });
    this.#ownLogin ??= (await this.#client.api.send({ server, path: "user" }, user)).login;
    return this.#ownLogin;
  }

  /** Adds their links and editors. It leaves out an issue that has gone since it was listed. */
  async #complete(listed: readonly Listed[], filter: IssueFilter): Promise<Map<number, Issue>> {
    const links = await readLinks(this.#client, listed);
    const suspects = listed.filter(mayBeEditedByStranger).map(({ number }) => number);
    const histories = await readHistories(this.#client, suspects);
    const issues = new Map<number, Issue>();
    for (const each of listed) {
      const history = histories.get(each.number);
      if (history === null) continue;
      issues.set(each.number, {
        id: String(each.number),
        title: (history ?? each).title,
        body: (history ?? each).body ?? "",
        assignees: (each.assignees ?? []).map(({ login }) => login),
        ...(links.get(each.number) ?? { blockedBy: [], subIssues: [] }),
        editedBy: history && (await this.#findStranger(lateEditorsOf(history, filter))),
      });
    }
    return issues;
  }

  /** A login that works through a fork may not ask who has access. One issue then waits, and not the whole backlog. */
  async #findStranger(editors: readonly Account[]): Promise<string | undefined> {
    for (const editor of editors) {
      const role = await this.#people.findRole(editor).catch((error: unknown) => {
        if (error instanceof ForbiddenError) return "stranger";
        throw error;
      });
      if (role !== "writer") return editor.login;
    }
    return undefined;
  }
}
