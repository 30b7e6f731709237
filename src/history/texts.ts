/** Finds the best text that there is for each past task. */
import type { LoggedEntry } from "../core/log/entry.ts";
import type { Task } from "../core/task.ts";
import { paragraphs } from "../core/text.ts";
import { readTasksAt } from "../project/committed-backlog.ts";
import { readHistory } from "../project/journal/journal.ts";
import type { Workspace } from "../project/workspace.ts";
import { TASK_TRAILER } from "../repo/repository.ts";
import { InputError } from "../system/input-error.ts";
import { mask } from "../system/secrets/mask.ts";
import type { Candidate } from "./candidates.ts";
import type { Change } from "./core/change.ts";
import { findNeededNames, type NeededNames } from "./core/names.ts";
import { cleanSource, closedIssuesIn, type Source, sourceOfMessage } from "./core/wording.ts";
import { keptDescriptions, keptIssues, type Wording } from "./kept.ts";

const LANDED = new RegExp(`(?<=^[ \\t]*${TASK_TRAILER}: ).*\\S`, "gm");
const MAX_ISSUES = 3;

export class Texts {
  readonly #workspace: Workspace;
  readonly #tip: string;
  #records: Promise<{ entries: LoggedEntry[]; journalled: Task[] }> | undefined;
  #hostFails = false;

  constructor(workspace: Workspace, tip: string) {
    this.#workspace = workspace;
    this.#tip = tip;
  }

  async findSource(candidate: Candidate, change: Change): Promise<Source> {
    const { commit, message, merged } = candidate;
    const ids = [...new Set([message, ...merged].join("\n").match(LANDED))];
    // The body of a landed commit is the builder's account of its method.
    if (ids.length > 0) {
      const tasks = await Promise.all(ids.map((id) => this.#findLanded(candidate, id)));
      const found = tasks.filter((task) => task !== undefined);
      if (found.length === ids.length) return mask({ origin: "task", ...joined(found) });
    }
    const described = keptDescriptions(this.#workspace).read(commit);
    if (described) return { origin: "agent", ...described };
    const own = sourceOfMessage(ids.length > 0 ? candidate.subject : message, ids.length > 0 ? [] : merged);
    const issues: Wording[] = [];
    for (const id of closedIssuesIn(paragraphs(message, ...merged)).slice(0, MAX_ISSUES)) {
      const issue = await this.#readIssue(id);
      if (issue) issues.push(issue);
    }
    if (issues.length === 0) return cleanSource(mask(own), change);
    // An issue often leaves open what is to be done, and the commit's subject says which way it went.
    const { title, body } = joined(issues);
    return cleanSource(mask({ origin: "issue", title: own.title, body: paragraphs(title, body) }), change);
  }

  /** Leaves out the members that the parent has anywhere, such as the language's own methods. */
  async findNames({ parent }: Candidate, change: Change): Promise<NeededNames> {
    const names = findNeededNames(change);
    if (names.members.length === 0) return names;
    const search = [
      "grep",
      "-I",
      "-h",
      "-o",
      "-w",
      "-F",
      "--no-color",
      "--no-line-number",
      "--no-column",
      "-f",
      "-",
      parent,
      "--",
    ];
    const found = await this.#workspace.repository.git.runOrNull(search, { input: names.members.join("\n") });
    const known = new Set(found?.split("\n"));
    return { ...names, members: names.members.filter((name) => !known.has(name)) };
  }

  /** The task as the parent's backlog has it, or else as the journal, its issue or its entry does. */
  async #findLanded({ commit, parent, files }: Candidate, id: string): Promise<Wording | undefined> {
    const { repository, config, log } = this.#workspace;
    this.#records ??= log.abridged.readCommitted(this.#tip).then((entries) => ({
      entries,
      journalled: readHistory(this.#workspace).journeys.map(({ task }) => task),
    }));
    const { entries, journalled } = await this.#records;
    const own = entries.filter(({ kind, task }) => kind === "landed" && task?.id === id);
    const entry =
      own.find((each) => each.commit === commit || files.includes(each.path)) ??
      (own.length === 1 ? own[0] : undefined);
    const named = entry?.task;
    const path = named?.backlog?.name ?? config.backlog;
    const listed = path === null ? [] : await readTasksAt(repository, parent, path, config.readAs);
    const isIt = (task: Task): boolean => task.id === id && task.title === (named?.title ?? task.title);
    const task =
      listed.find(isIt) ?? journalled.findLast(isIt) ?? listed.find(({ title }) => title === named?.title);
    if (task) return { title: task.title, body: task.description };
    const issue = config.issues && /^\d+$/.test(id) ? await this.#readIssue(id) : undefined;
    return issue ?? (named ? { title: named.title, body: "" } : undefined);
  }

  /** Undefined for a pull request's number, and when the host cannot be asked. It is then not asked again in this call. */
  async #readIssue(id: string): Promise<Wording | undefined> {
    const kept = keptIssues(this.#workspace);
    let issue = kept.read(id);
    if (!issue && !this.#hostFails) {
      try {
        const host = await this.#workspace.openHost();
        const { title = "", body = "" } = (await host.readIssue(id)) ?? {};
        const { visibleLine, visibleText } = await import("../hosts/core/visible-text.ts");
        issue = { title: visibleLine(title), body: visibleText(body, host.name) };
        kept.write(id, issue);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        this.#hostFails = true;
      }
    }
    return issue?.title ? issue : undefined;
  }
}

function joined([first, ...others]: readonly Wording[]): Wording {
  return {
    title: first?.title ?? "",
    body: paragraphs(first?.body, ...others.flatMap(({ title, body }) => [title, body])),
  };
}
