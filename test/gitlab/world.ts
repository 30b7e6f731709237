// What the stand-in for GitLab knows, and what GitLab does of its own accord when a text is posted or merged.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const PROJECT = { id: 7, path: "acme/web/shop" };
export const FORK = { id: 8, path: "tester/shop" };
export const BOT = "project_7_bot_4ffca233d8298ea1";

const QUICK_ACTION = /^\/(merge|approve|close|reopen|label|assign|title|draft)(?: .*)?(?:\s*\n|$)/gim;
const ISSUE = String.raw`(?:https?://\S+|(?:(?:[\w.-]+/)*[\w.-]+)?#\d+|GL-\d+)`;
/** GitLab's default closing pattern, as its documentation describes it. */
const CLOSING = new RegExp(
  String.raw`\b(?:[Cc]los(?:e[sd]?|ing)|[Ff]ix(?:e[sd]|ing)?|[Rr]esolv(?:e[sd]?|ing)|[Ii]mplement(?:s|ed|ing)?):? +(?:(?:issues? +)?${ISSUE}(?: *,? +and +| *,? *))+`,
  "g",
);

/** The numbers of the issues that this text closes when it is merged. */
export function closedBy(text) {
  return (text.match(CLOSING) ?? []).flatMap((statement) =>
    [...statement.matchAll(/(?:#|GL-|\/(?:issues|work_items)\/)(\d+)/g)].map(([, number]) => Number(number)),
  );
}

export class World {
  issues = [];
  pulls = [];
  pipelines = [];
  /** Each quick action that has run, such as "/approve". */
  quickActions = [];
  /** Access levels. Whoever is not here is no member. */
  members = { tester: 30, maintainer: 40, reader: 20, [BOT]: 40 };
  bots = new Set([BOT]);
  logins = ["tester"];
  /** The time of the next event. They are a minute apart and long past, unless a test replaces this. */
  tick = () => (this.#time += 61_000);
  #time = Date.now() - 365 * 86_400_000;
  #lastId = 100;

  constructor(bare) {
    this.bare = bare;
  }

  get web() {
    return `http://${this.address}/${PROJECT.path}`;
  }

  nextId() {
    return ++this.#lastId;
  }

  user(username) {
    if (!this.logins.includes(username)) this.logins.push(username);
    return { id: this.logins.indexOf(username) + 1, username, state: "active" };
  }

  /** It reads git's files, since a process for each merge request would make a poll slow. */
  tipOf(branch) {
    const ref = `refs/heads/${branch}`;
    const read = (name) =>
      existsSync(join(this.bare, name)) ? readFileSync(join(this.bare, name), "utf8") : "";
    const packed = () =>
      read("packed-refs")
        .split("\n")
        .find((line) => line.endsWith(` ${ref}`));
    return read(ref).trim() || packed()?.split(" ")[0];
  }

  /** An open merge request follows its branch. */
  headOf(pull) {
    if (pull.state === "opened") pull.sha = this.tipOf(pull.source_branch) ?? pull.sha;
    return pull.sha;
  }

  /** Newest first, with no child among them. */
  pipelinesOf(pull) {
    const head = this.headOf(pull);
    const isOurs = ({ ref, sha }) =>
      sha === head || ref === pull.source_branch || ref.startsWith(`refs/merge-requests/${pull.iid}/`);
    return this.pipelines.filter((each) => each.source !== "parent_pipeline" && isOurs(each)).reverse();
  }

  /** A pipeline's status follows its jobs, unless a test has given it one. */
  statusOf(pipeline) {
    const jobs = pipeline.jobs.filter(({ retried }) => !retried);
    const has = (status) => jobs.some((job) => job.status === status && !job.allow_failure);
    return pipeline.status ?? ["running", "failed", "manual", "canceled"].find(has) ?? "success";
  }

  /** GitLab moves `updated_at` for a note or a label at most once a minute. */
  touch(subject, at) {
    if (at - subject.updatedAt > 60_000) subject.updatedAt = at;
  }

  addNote(subject, { author, discussion, at = this.tick(), ...rest }) {
    const id = this.nextId();
    const note = { id, author, at, discussion: discussion ?? id.toString(16).padStart(40, "0"), ...rest };
    subject.notes.push(note);
    this.touch(subject, at);
    return note;
  }

  /** A reply makes a thread of a plain note. */
  addReply(pull, first, fields) {
    first.type ??= "DiscussionNote";
    const { discussion, type, file, line, internal, resolved } = first;
    return this.addNote(pull, { ...fields, discussion, type, file, line, internal, resolved });
  }

  /** `fields` are as GitLab names them, and must have `source_branch`. */
  addPull(fields) {
    const iid = 1000 + this.pulls.length + 1;
    const pull = {
      iid,
      web_url: `${this.web}/-/merge_requests/${iid}`,
      state: "opened",
      sha: this.tipOf(fields.source_branch),
      source_project_id: PROJECT.id,
      description: null,
      merge_commit_sha: null,
      squash_commit_sha: null,
      notes: [],
      updatedAt: this.tick(),
      ...fields,
    };
    this.pulls.push(pull);
    return pull;
  }

  /** Runs the text's quick actions, and returns what GitLab keeps of it. */
  interpret(subject, text) {
    const run = (_line, name) => {
      const action = name.toLowerCase();
      this.quickActions.push(`/${action}`);
      subject.state = { close: "closed", reopen: "opened", merge: "merged" }[action] ?? subject.state;
      return "";
    };
    return text.replaceAll("\r", "").replace(QUICK_ACTION, run).trimEnd();
  }
}
