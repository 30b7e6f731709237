/** Finds the issues that somebody without write access has edited since they were put in the backlog. */
import { createHash } from "node:crypto";
import { z } from "zod";
import type { IssueFilter } from "../host.ts";
import { assignedAt, type SystemNote, standingEdits, systemNote } from "./history.ts";
import type { People } from "./people.ts";
import { nodesOf, PAGE_SIZE, type Project, pagesOf, user } from "./project.ts";

const QUERY = `query History($path: ID!, $iids: [String!]) {
  project(fullPath: $path) {
    issues(iids: $iids, first: ${PAGE_SIZE}) {
      nodes {
        iid
        notes(filter: ONLY_ACTIVITY, first: ${PAGE_SIZE}) {
          pageInfo { hasNextPage }
          nodes { body createdAt author { id username } }
        }
      }
    }
  }
}`;

const notes = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean() }),
  nodes: z.array(systemNote.nullable()),
});
const histories = z.object({ issues: nodesOf(z.object({ iid: z.string(), notes })) });

const labelEvent = z.object({
  action: z.string(),
  created_at: z.string(),
  label: z.object({ name: z.string() }).nullable(),
});

/** GitLab may leave `updatedAt` as it is for a minute after it last changed. The second minute is for the clocks. */
const SETTLING_MS = 120_000;
/** An editor may be given write access, which changes nothing in the issue. */
const HELD_MS = 3_600_000;

interface Listed {
  iid: string;
  title: string;
  description: string | null;
  updatedAt: string;
}

interface Finding {
  version: string;
  editor: string | undefined;
  until: number;
}

function versionOf({ title, description, updatedAt }: Listed, filter: IssueFilter): string {
  return createHash("sha256")
    .update(JSON.stringify([title, description, updatedAt, filter]))
    .digest("base64");
}

function findingOf(issue: Listed, filter: IssueFilter, editor: string | undefined, now: number): Finding {
  const lasts = editor === undefined ? Number.POSITIVE_INFINITY : HELD_MS;
  const isSettled = now > Date.parse(issue.updatedAt) + SETTLING_MS;
  return { version: versionOf(issue, filter), editor, until: isSettled ? now + lasts : now };
}

export class Editors {
  readonly #project: Project;
  readonly #people: People;
  /** For the issues of the last listing. */
  readonly #findings = new Map<string, Finding>();

  constructor(project: Project, people: People) {
    this.#project = project;
    this.#people = people;
  }

  /** Such an editor's login, by issue. The filter's assignee is a bare login. */
  async find(issues: readonly Listed[], filter: IssueFilter): Promise<Map<string, string | undefined>> {
    const now = Date.now();
    const editors = new Map<string, string | undefined>();
    for (const issue of issues) {
      const kept = this.#findings.get(issue.iid);
      if (kept?.version === versionOf(issue, filter) && now < kept.until) editors.set(issue.iid, kept.editor);
    }
    for (const page of pagesOf(issues.filter(({ iid }) => !editors.has(iid)))) {
      const read = await this.#readHistories(page.map(({ iid }) => iid));
      for (const issue of page) {
        const history = read.get(issue.iid) ?? (await this.#readNotes(issue.iid));
        const editor = await this.#findEditor(issue.iid, history, filter);
        editors.set(issue.iid, editor);
        this.#findings.set(issue.iid, findingOf(issue, filter, editor, now));
      }
    }
    for (const iid of this.#findings.keys()) if (!editors.has(iid)) this.#findings.delete(iid);
    return editors;
  }

  /** Only those that fit in one page. */
  async #readHistories(iids: readonly string[]): Promise<Map<string, SystemNote[]>> {
    const { issues } = await this.#project.query(QUERY, { iids }, histories);
    const whole = issues.filter((each) => !each.notes.pageInfo.hasNextPage);
    return new Map(whole.map((each) => [each.iid, each.notes.nodes.filter((note) => note !== null)]));
  }

  /** One issue's history, however long. */
  async #readNotes(iid: string): Promise<SystemNote[]> {
    const note = z.object({ system: z.boolean(), body: z.string(), created_at: z.string(), author: user });
    const query = { order_by: "created_at", sort: "asc" };
    return (await this.#project.api.list(this.#project.at(`issues/${iid}/notes`, { query }), z.array(note)))
      .filter(({ system }) => system)
      .map(({ body, created_at, author }) => ({
        body,
        createdAt: created_at,
        author: { id: `${author.id}`, username: author.username },
      }));
  }

  async #findEditor(iid: string, history: SystemNote[], filter: IssueFilter): Promise<string | undefined> {
    for (const { userId, login, at } of standingEdits(history)) {
      if (filter.assignee !== undefined && assignedAt(history, filter.assignee) > at) return undefined;
      if (userId !== undefined && (await this.#people.checkMayPush(userId))) continue;
      return (await this.#readLabelledAt(iid, filter.labels)) > at ? undefined : login;
    }
    return undefined;
  }

  /** 0 if there is no record of it, so that every edit counts as later. */
  async #readLabelledAt(iid: string, labels: readonly string[]): Promise<number> {
    if (labels.length === 0) return 0;
    const request = this.#project.at(`issues/${iid}/resource_label_events`);
    return (await this.#project.api.list(request, z.array(labelEvent)))
      .filter(({ action, label }) => action === "add" && label !== null && labels.includes(label.name))
      .reduce((latest, { created_at }) => Math.max(latest, Date.parse(created_at)), 0);
  }
}
