// A stand-in for a self-managed GitLab on the loopback address, which the real glab talks to, with a bare repository
// behind it. It imports nothing of vitest's, so that a benchmark can use it.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, STATUS_CODES } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { findProgram } from "../../src/system/process/environment.ts";
import { execute } from "./graphql.ts";
import { rootOf } from "./graphql-schema.ts";
import { answerRest, splitPath } from "./rest.ts";
import { BOT, closedBy, PROJECT, World } from "./world.ts";

export const GLAB = findProgram("glab", "/");
const TOKEN = "dummy";
const REQUESTS_A_MINUTE = 2000;
const STATUSES = { passed: "success", skipped: "canceled" };

export class GitLabServer extends World {
  backlog = { gitlab: { label: "lineage" } };
  bot = BOT;
  /** "METHOD /path" for each request so far, with the path as it is under the project. */
  requests = [];
  /** Sees each request first. A status that it returns is sent in place of the answer. */
  intercept = (_line) => undefined;
  /** Called once a write has taken effect. A status that it returns is sent in place of the answer. */
  onWrite = (_kind) => undefined;
  #limitedUntil = 0;
  #server = createServer((request, response) => {
    this.#serve(request, response).catch((error) => response.destroy(error));
  });

  /** Gives the project's repository a bare `origin`, which has its main. It needs `scratch`, `env` and `git`. */
  constructor(project) {
    super(join(project.scratch, "origin.git"));
    this.project = project;
    project.git("init", "-q", "--bare", this.bare);
    project.git("remote", "add", "origin", this.bare);
    project.git("push", "-q", "-u", "origin", "main");
  }

  /** Listens, and logs the project in. */
  static async start(project) {
    // biome-ignore lint/complexity/noThisInStatic: a subclass must get one of its own
    const host = new this(project);
    await new Promise((resolve) => host.#server.listen(0, "127.0.0.1", resolve));
    host.address = `127.0.0.1:${host.#server.address().port}`;
    host.logIn(project);
    return host;
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  /** It needs `home`, `bin`, `env` and `git`. */
  logIn(sandbox) {
    const folder = join(sandbox.home, ".config/glab-cli");
    const hosts = { [this.address]: { api_protocol: "http", token: TOKEN } };
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "config.yml"), JSON.stringify({ hosts }), { mode: 0o600 });
    symlinkSync(GLAB, join(sandbox.bin, "glab"));
    // Without these, glab would turn to gitlab.com.
    Object.assign(sandbox.env, {
      GITLAB_HOST: this.address,
      GLAB_CHECK_UPDATE: "false",
      GLAB_SEND_TELEMETRY: "false",
    });
    // glab finds the project by this remote's address. Git never uses it.
    sandbox.git("remote", "add", "upstream", `${this.web}.git`);
  }

  git(...args) {
    return this.project.git("--git-dir", this.bare, ...args);
  }

  count(line) {
    return this.requests.filter((each) => each === line).length;
  }

  limit(seconds) {
    this.#limitedUntil = Date.now() + seconds * 1000;
  }

  /** Returns its number. `blockedBy`, `relatesTo` and `subIssues` hold numbers, or references to other projects. */
  issue(title, { labels = ["lineage"], state = "open", ...fields } = {}) {
    const at = this.tick();
    return this.issues.push({
      iid: this.issues.length + 1,
      title,
      body: null,
      author: "maintainer",
      state: state === "open" ? "opened" : state,
      labels,
      labelEvents: labels.map((name) => ({ name, action: "add", at })),
      assignees: [],
      blockedBy: [],
      relatesTo: [],
      subIssues: [],
      notes: [],
      updatedAt: at,
      ...fields,
    });
  }

  editIssue(number, { by = "maintainer", title, body }) {
    const issue = this.issues[number - 1];
    const at = this.tick();
    const record = (text) => this.addNote(issue, { author: by, body: text, system: true, at });
    const code = (text) => `<code class="idiff">${text}</code>`;
    if (title !== undefined) record(`<p>changed title from ${code(issue.title)} to ${code(title)}</p>`);
    if (body !== undefined) record("changed the description");
    Object.assign(issue, { title: title ?? issue.title, body: body ?? issue.body, updatedAt: at });
  }

  /** A writer applies the label again. */
  label(number, name = "lineage") {
    const issue = this.issues[number - 1];
    const at = this.tick();
    if (issue.labels.includes(name)) issue.labelEvents.push({ name, action: "remove", at });
    else issue.labels.push(name);
    issue.labelEvents.push({ name, action: "add", at });
    this.touch(issue, at);
  }

  isOpen(number) {
    return this.issues[number - 1].state === "opened";
  }

  issueComments(number) {
    return this.issues[number - 1].notes.filter(({ system }) => !system).map(({ body }) => body);
  }

  /** Adds a job to the commit's pipeline, or tries it again. */
  check(ref, name, state, log = "") {
    const sha = this.#commitOf(ref);
    const whole =
      this.pipelines.findLast((each) => each.sha === sha && each.source === "push") ?? this.addPipeline(ref);
    return this.addJob(whole, name, STATUSES[state] ?? state, { log });
  }

  /** `fields` are as GitLab names them, with `parents` for the commit of a merged result. */
  addPipeline(ref, fields = {}) {
    const sha = this.#commitOf(ref);
    const branch = this.pulls.find((pull) => this.headOf(pull) === sha)?.source_branch ?? "main";
    const made = {
      id: this.nextId(),
      project_id: PROJECT.id,
      sha,
      source: "push",
      jobs: [],
      updatedAt: Date.now(),
    };
    this.pipelines.push(Object.assign(made, { ref: this.tipOf(ref) ? ref : branch }, fields));
    return made;
  }

  /** `kind` is "job", "bridge" (with `downstream`) or "status" (with `url` and `description`). */
  addJob(whole, name, status, fields = {}) {
    for (const earlier of whole.jobs) if (earlier.name === name) earlier.retried = true;
    const endedAt = ["success", "failed", "canceled"].includes(status) ? Date.now() : null;
    const job = { id: this.nextId(), kind: "job", name, status, endedAt, ...fields };
    whole.jobs.push(job);
    whole.updatedAt = Date.now();
    return job;
  }

  comment(branch, { author = "maintainer", thread, ...fields }) {
    const pull = this.#pullOf(branch);
    if (thread) return this.addReply(pull, thread, { author, ...fields });
    return this.addNote(pull, { author, type: fields.file ? "DiffNote" : null, ...fields });
  }

  /** GitLab posts the summary as a plain note, and then records the verdict in a note of its own. */
  review(branch, { author = "maintainer", body, state }) {
    const at = this.tick();
    const summary = body ? this.comment(branch, { author, body, at }) : undefined;
    const verdict = state === "approved" ? "approved this merge request" : "requested changes";
    const record = this.comment(branch, { author, body: verdict, system: true, at: at + 500 });
    return summary ?? record;
  }

  resolve({ discussion }) {
    for (const note of this.pulls.flatMap(({ notes }) => notes))
      if (note.discussion === discussion)
        Object.assign(note, { resolved: true, type: note.type ?? "DiscussionNote" });
  }

  posted(branch) {
    return this.#pullsFrom(branch)
      .flatMap(({ notes }) => notes.filter(({ isPosted }) => isPosted))
      .map(({ body, file }) => (file ? { body, file } : { body }));
  }

  pullsOf(branch) {
    return this.#pullsFrom(branch).map(({ web_url, state, description }) => ({
      url: web_url,
      state: state === "opened" ? "open" : state,
      body: description,
    }));
  }

  closePull(branch) {
    const pull = this.#pullOf(branch);
    this.headOf(pull);
    pull.state = "closed";
  }

  /** Merges a branch into main as the host's button does, with no merge driver, and deletes it. */
  merge(branch, how = "squash") {
    const pull = this.#pullsFrom(branch).findLast(({ state }) => state === "opened");
    const cwd = mkdtempSync(join(this.project.scratch, "merge-"));
    const git = (...args) =>
      execFileSync("git", args, { cwd, env: this.project.env, encoding: "utf8", stdio: "pipe" }).trim();
    const theirs = `origin/${branch}`;
    git("clone", "-q", "--branch", "main", this.bare, ".");
    const messages = git("log", "--format=%B", `main..${theirs}`);
    if (how === "rebase") git("cherry-pick", `main..${theirs}`);
    else git("merge", "-q", "--no-commit", how === "squash" ? "--squash" : "--no-ff", theirs);
    if (how !== "rebase") git("commit", "-q", "-m", "Merged on the host");
    if (pull) {
      this.headOf(pull);
      // A rebase moves the branch, and main is then fast-forwarded to it.
      pull[{ squash: "squash_commit_sha", merge: "merge_commit_sha", rebase: "sha" }[how]] = git(
        "rev-parse",
        "HEAD",
      );
      pull.state = "merged";
    }
    git("push", "-q", "origin", "main", `:${branch}`);
    rmSync(cwd, { recursive: true });
    for (const number of closedBy([pull?.title, pull?.description, messages].join("\n")))
      Object.assign(this.issues[number - 1] ?? {}, { state: "closed", updatedAt: this.tick() });
  }

  #commitOf(ref) {
    return this.tipOf(ref) ?? (/^[\da-f]{40}$/.test(ref) ? ref : this.git("rev-parse", ref));
  }

  #pullsFrom(branch) {
    return this.pulls.filter(({ source_branch }) => source_branch === branch);
  }

  #pullOf(branch) {
    const pull = this.#pullsFrom(branch).at(-1);
    if (!pull) throw new Error(`No merge request was opened from ${branch}`);
    return pull;
  }

  async #serve(request, response) {
    const url = new URL(request.url, this.web);
    const { project, path } = splitPath(url.pathname);
    const line = `${request.method} ${path}`;
    this.requests.push(line);
    const body = request.method === "GET" ? undefined : await json(request);
    const isLimited = Date.now() < this.#limitedUntil;
    response.setHeaders(new Map(Object.entries(limitHeaders(isLimited ? this.#limitedUntil : undefined))));
    if (isLimited) return response.writeHead(429, { "content-type": "text/plain" }).end("Retry later\n");

    const refusal = request.headers["private-token"] === TOKEN ? await this.intercept(line) : 401;
    if (refusal) return sendRefusal(response, refusal);
    if (line === "POST /graphql")
      return sendJson(response, 200, execute(body.query, body.variables, rootOf(this)));
    const query = Object.fromEntries(url.searchParams);
    const {
      status = 200,
      json: answer,
      log,
      wrote,
    } = answerRest(line, { world: this, project, query, body });
    const loss = wrote && (await this.onWrite(wrote));
    if (loss) return sendRefusal(response, loss);
    if (log) return pipeline(Readable.from(log), response.writeHead(200, { "content-type": "text/plain" }));
    return Array.isArray(answer) ? sendPage(response, url, answer) : sendJson(response, status, answer);
  }
}

function limitHeaders(limitedUntil) {
  const reset = Math.ceil((limitedUntil ?? Date.now() + 60_000) / 1000);
  return {
    "RateLimit-Name": "throttle_authenticated_api",
    "RateLimit-Limit": REQUESTS_A_MINUTE,
    "RateLimit-Observed": limitedUntil ? REQUESTS_A_MINUTE + 1 : 1,
    "RateLimit-Remaining": limitedUntil ? 0 : REQUESTS_A_MINUTE - 1,
    "RateLimit-Reset": reset,
    ...(limitedUntil && {
      "RateLimit-ResetTime": new Date(reset * 1000).toUTCString(),
      "Retry-After": Math.ceil((limitedUntil - Date.now()) / 1000),
    }),
  };
}

function sendJson(response, status, value, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
}

function sendRefusal(response, status) {
  sendJson(response, status, { message: `${status} ${STATUS_CODES[status]}` });
}

function sendPage(response, url, items) {
  const size = Math.min(100, Number(url.searchParams.get("per_page") ?? 20));
  const page = Number(url.searchParams.get("page") ?? 1);
  const last = Math.max(1, Math.ceil(items.length / size));
  const pages = {
    ...(page > 1 && { prev: page - 1 }),
    ...(page < last && { next: page + 1 }),
    first: 1,
    last,
  };
  const links = Object.entries(pages).map(([name, number]) => {
    url.searchParams.set("page", String(number));
    return `<${url}>; rel="${name}"`;
  });
  sendJson(response, 200, items.slice((page - 1) * size, page * size), {
    link: links.join(", "),
    "x-page": page,
    "x-next-page": pages.next ?? "",
    "x-per-page": size,
    "x-total": items.length,
    "x-total-pages": last,
  });
}
