// What the mock of GitHub holds, with a bare repository behind it, and what people do to it.
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";

export const WEB = "http://github.localhost/acme/shop";

const CONCLUSIONS = { running: null, passed: "success", failed: "failure", skipped: "skipped" };
const REVIEW_STATES = { changes: "CHANGES_REQUESTED", approved: "APPROVED" };

function inSeconds(milliseconds) {
  return new Date(milliseconds).toISOString().replace(/\.\d+/, "");
}

export class Repository {
  backlog = { github: { label: "lineage" } };
  /** The account that gh is logged in as. */
  login = "tester";
  bot = "linter[bot]";
  /** Anybody else has none. */
  permissions = { tester: "admin", maintainer: "maintain", reader: "triage" };
  issues = [];
  pulls = [];
  checkRuns = [];
  /** Each time that a workflow was started. Its id is also that of its check suite. */
  workflowRuns = [];
  statuses = [];
  /** GitHub's ids have outgrown 32 bits. */
  #lastId = 5_000_000_000;
  #lastTime = 0;

  /** Gives the project's repository a bare `origin`, which has its main. It uses only `scratch` and `git`. */
  constructor(project) {
    this.project = project;
    this.bare = join(project.scratch, "origin.git");
    project.git("init", "-q", "--bare", this.bare);
    project.git("remote", "add", "origin", this.bare);
    project.git("push", "-q", "-u", "origin", "main");
  }

  git(...args) {
    return this.project.git("--git-dir", this.bare, ...args);
  }

  /** GitHub's times are in whole seconds, so each thing that people do here is at least a second after the last. */
  tick() {
    this.#lastTime = Math.max(this.#lastTime + 1000, Date.now());
    return inSeconds(this.#lastTime);
  }

  /**
   * Other fields are REST's. A link is an issue's number, or `{ number, state, repository }` for one elsewhere,
   * with `hidden` if the login may not see it.
   */
  issue(title, fields = {}) {
    const at = this.tick();
    const issue = {
      number: this.issues.length + 1,
      title,
      body: null,
      state: "open",
      author: "maintainer",
      labels: [{ name: "lineage" }],
      assignees: [],
      blockedBy: [],
      subIssues: [],
      created_at: at,
      updated_at: at,
      comments: [],
      ...fields,
    };
    issue.events ??= [
      ...issue.labels.map(({ name }) => ({ type: "LABELED_EVENT", at, name })),
      ...issue.assignees.map(({ login }) => ({ type: "ASSIGNED_EVENT", at, login })),
    ];
    this.issues.push(issue);
    return issue.number;
  }

  /** Moves the issue's `updated_at` on, and returns the issue. */
  touchIssue(number) {
    return Object.assign(this.issues[number - 1], { updated_at: this.tick() });
  }

  editIssue(number, { by, title, body }) {
    const issue = this.touchIssue(number);
    const at = issue.updated_at;
    if (body !== undefined) Object.assign(issue, { body, edit: { at, login: by, before: issue.edit } });
    if (title === undefined) return;
    issue.title = title;
    issue.events.push({ type: "RENAMED_TITLE_EVENT", at, login: by });
  }

  label(number, name = "lineage") {
    const issue = this.touchIssue(number);
    issue.labels = [...issue.labels.filter((each) => each.name !== name), { name }];
    issue.events.push({ type: "LABELED_EVENT", at: issue.updated_at, name });
  }

  assign(number, login) {
    const issue = this.touchIssue(number);
    issue.assignees = [...issue.assignees.filter((each) => each.login !== login), { login }];
    issue.events.push({ type: "ASSIGNED_EVENT", at: issue.updated_at, login });
  }

  isOpen(number) {
    return this.issues[number - 1].state === "open";
  }

  issueComments(number) {
    return this.issues[number - 1].comments.map(({ body }) => body);
  }

  linksOf(links) {
    return links.map((link) => (typeof link === "number" ? this.issues[link - 1] : link));
  }

  /** It reads git's files, since a process for each pull request would make a poll of fifty slow. */
  tipOf(branch) {
    const read = (name) =>
      existsSync(join(this.bare, name)) ? readFileSync(join(this.bare, name), "utf8") : "";
    const ref = `refs/heads/${branch}`;
    const line =
      read(ref) ||
      read("packed-refs")
        .split("\n")
        .find((each) => each.endsWith(` ${ref}`));
    return line?.split(/\s/)[0];
  }

  /** An open pull request follows its branch. */
  current(pull) {
    if (pull.state === "open") pull.head.sha = this.tipOf(pull.head.ref) ?? pull.head.sha;
    return pull;
  }

  /** Unlike GitHub, it would open a second pull request for a branch, so that a test can see one. */
  openPull(branch, { label = `acme:${branch}`, base = "main", title = branch, body = "" } = {}) {
    const number = 1000 + this.pulls.length + 1;
    const pull = {
      number,
      html_url: `${WEB}/pull/${number}`,
      state: "open",
      head: { label, ref: branch },
      base,
      title,
      body,
      updated_at: this.tick(),
      comments: [],
      reviews: [],
      threads: [],
    };
    this.pulls.push(pull);
    return this.current(pull);
  }

  pullsOf(branch) {
    return this.#allPullsOf(branch).map(({ html_url, state, merged_at, body }) => ({
      url: html_url,
      state: merged_at ? "merged" : state,
      body,
    }));
  }

  closePull(branch) {
    this.current(this.#pullOf(branch)).state = "closed";
  }

  /** Merges a branch into main as the host's button does, with no merge driver, and deletes it. */
  merge(branch, how = "squash") {
    const clone = mkdtempSync(join(this.project.scratch, "merge-"));
    const git = (...args) => this.project.git("-C", clone, ...args);
    const theirs = `origin/${branch}`;
    git("clone", "-q", "--branch", "main", this.bare, ".");
    if (how === "rebase") git("cherry-pick", `main..${theirs}`);
    else git("merge", "-q", "--no-commit", how === "squash" ? "--squash" : "--no-ff", theirs);
    if (how !== "rebase") git("commit", "-q", "-m", "Merged on the host");
    const pull = this.#allPullsOf(branch).find(({ state }) => state === "open");
    if (pull) this.current(pull);
    git("push", "-q", "origin", "main", `:${branch}`);
    rmSync(clone, { recursive: true });
    if (!pull) return;
    Object.assign(pull, { state: "closed", merged_at: this.tick(), merge_commit_sha: this.tipOf("main") });
    for (const [, number] of pull.body.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi))
      if (this.issues[number - 1]) this.touchIssue(number).state = "closed";
  }

  /**
   * A job of Actions, or with `app` another App's check run. `state` may also be a conclusion of GitHub's. A job with
   * no log is one whose log has expired. `anew` starts the workflow again, where otherwise only the job is run again.
   */
  check(ref, name, state, log = "", options = {}) {
    const { workflow = "ci.yml", event = "pull_request", app = "github-actions", anew = false } = options;
    const commit = this.#commitOf(ref);
    const path = `.github/workflows/${workflow}`;
    const isSame = (run) => run.head_sha === commit && run.path === path && run.event === event;
    const isJob = app === "github-actions";
    if (isJob && (anew || !this.workflowRuns.some(isSame)))
      this.workflowRuns.push({ id: ++this.#lastId, head_sha: commit, path, event });
    const conclusion = state in CONCLUSIONS ? CONCLUSIONS[state] : state;
    const run = {
      id: ++this.#lastId,
      commit,
      name,
      app,
      suite: isJob ? this.workflowRuns.findLast(isSame).id : 1,
      conclusion,
      completed_at: conclusion && inSeconds(Date.now()),
      log,
      output: options.output ?? {},
      annotations: options.annotations ?? [],
    };
    const isReplaced = (old) => old.commit === commit && old.suite === run.suite && old.name === name;
    for (const old of this.checkRuns.filter(isReplaced)) old.replaced = true;
    this.checkRuns.push(run);
  }

  /** A commit status, in one of GitHub's own states. */
  status(ref, context, state, description = null) {
    const commit = this.#commitOf(ref);
    this.statuses = this.statuses.filter((old) => old.commit !== commit || old.context !== context);
    this.statuses.push({ id: ++this.#lastId, commit, context, state, description, updated_at: this.tick() });
  }

  /** `author` is null for a deleted account. Other fields are `draft`, `minimized` and `outdated`. */
  comment(branch, fields) {
    return this.commentOn(this.#pullOf(branch), fields);
  }

  /** `subject` is an issue or a pull request. As on GitHub, a comment in a thread comes with an empty review. */
  commentOn(subject, { author = "maintainer", file, line = null, thread, ...rest }) {
    const comment = { id: ++this.#lastId, at: this.tick(), author, ...rest };
    if (thread?.thread) comment.thread = thread.thread;
    else if (file) {
      comment.thread = { id: comment.id, file, line, outdated: rest.outdated, resolved: false, comments: [] };
      subject.threads.push(comment.thread);
    }
    (comment.thread ?? subject).comments.push(comment);
    const state = rest.draft ? "PENDING" : "COMMENTED";
    if (comment.thread) subject.reviews.push({ id: ++this.#lastId, at: comment.at, author, body: "", state });
    return comment;
  }

  /** `state` may also be one of GitHub's own. */
  review(branch, { author = "maintainer", body = "", state }) {
    const review = {
      id: ++this.#lastId,
      at: this.tick(),
      author,
      body,
      state: REVIEW_STATES[state] ?? state,
    };
    this.#pullOf(branch).reviews.push(review);
    return review;
  }

  /** Resolves a thread, dismisses a review, or hides a plain comment as resolved. */
  resolve(handle) {
    if (handle.thread) handle.thread.resolved = true;
    else if (handle.state) handle.state = "DISMISSED";
    else handle.minimized = true;
  }

  posted(branch) {
    return this.#allPullsOf(branch)
      .flatMap((pull) => [pull, ...pull.threads].flatMap(({ comments }) => comments))
      .filter(({ posted }) => posted)
      .sort((a, b) => a.id - b.id)
      .map(({ body, thread }) => (thread ? { body, file: thread.file } : { body }));
  }

  #commitOf(ref) {
    return this.tipOf(ref) ?? this.git("rev-parse", "--verify", `${ref}^{commit}`);
  }

  #allPullsOf(branch) {
    return this.pulls.filter(({ head }) => head.ref === branch);
  }

  #pullOf(branch) {
    const pull = this.#allPullsOf(branch).at(-1);
    if (!pull) throw new Error(`${branch} has no pull request`);
    return pull;
  }
}
