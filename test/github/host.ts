// A stand-in for GitHub that the real gh talks to, with a bare repository behind it. gh sends every request
// to this socket, and its host is github.localhost, so nothing can reach the real one.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { findProgram } from "../../src/system/process/environment.ts";
import { Project, Sandbox } from "../support/project.ts";

const GH = findProgram("gh", "/");
const API = "http://api.github.localhost";
const WEB = "http://github.localhost/acme/shop";

export function requireGh({ skip }) {
  if (!GH && process.env.CI) throw new Error("gh is not installed, and in CI these tests may not be skipped");
  skip(!GH, "gh is not installed");
}

export class Host {
  issues = [];
  pulls = [];
  /** "METHOD /path", for each request so far. */
  requests = [];
  /** Sees each request first. A status that it returns is sent in place of the answer. */
  intercept = (_request) => undefined;

  /** Gives the project's repository a bare `origin`, which has its main. */
  constructor(project) {
    this.project = project;
    this.bare = join(project.scratch, "origin.git");
    this.socket = join(project.scratch, "gh.sock");
    project.git("init", "-q", "--bare", this.bare);
    project.git("remote", "add", "origin", this.bare);
    project.git("push", "-q", "-u", "origin", "main");
  }

  static async withGh(project) {
    const host = new Host(project);
    const server = createServer((request, response) => void host.#serve(request, response));
    await new Promise((resolve) => server.listen(host.socket, resolve));
    onTestFinished(() => void server.close());
    host.logIn(project);
    return host;
  }

  logIn(sandbox) {
    mkdirSync(join(sandbox.home, ".config/gh"), { recursive: true });
    writeFileSync(join(sandbox.home, ".config/gh/config.yml"), `http_unix_socket: ${this.socket}\n`);
    symlinkSync(GH, join(sandbox.bin, "gh"));
    Object.assign(sandbox.env, { GH_HOST: "github.localhost", GH_TOKEN: "dummy", GH_TELEMETRY: "0" });
    // gh finds the repository by this remote's address. Git never uses it.
    sandbox.git("remote", "add", "upstream", `${WEB}.git`);
  }

  git(...args) {
    return this.project.git("--git-dir", this.bare, ...args);
  }

  /** A colleague's clone. It has the project's scripted agent, and its turns count with the project's. */
  clone() {
    const clone = new Sandbox();
    clone.git("clone", "-q", this.bare, ".");
    return clone;
  }

  issue(title, fields = {}) {
    const number = this.issues.length + 1;
    const labels = [{ name: "lineage" }];
    this.issues.push({ number, title, body: null, state: "open", labels, assignees: [], ...fields });
  }

  /** Merges a branch into main as the host's button does, with no merge driver, and deletes it. */
  merge(branch, how = "squash") {
    const clone = this.clone();
    const theirs = `origin/${branch}`;
    if (how === "rebase") clone.git("cherry-pick", `main..${theirs}`);
    else clone.git("merge", "-q", "--no-commit", how === "squash" ? "--squash" : "--no-ff", theirs);
    if (how !== "rebase") clone.git("commit", "-q", "-m", "Merged on the host");
    const pull = this.pulls.find(({ head, state }) => head.ref === branch && state === "open");
    if (pull) Object.assign(this.#current(pull), { state: "closed", merged_at: "2026-01-01T00:00:00Z" });
    clone.git("push", "-q", "origin", "main", `:${branch}`);
  }

  count(request) {
    return this.requests.filter((each) => each === request).length;
  }

  /** An open pull request follows its branch. */
  #current(pull) {
    if (pull.state === "open") pull.head.sha = this.git("rev-parse", pull.head.ref);
    return pull;
  }

  async #serve(request, response) {
    const url = new URL(request.url, API);
    const line = `${request.method} ${url.pathname.replace("/repos/acme/shop", "")}`;
    this.requests.push(line);
    const body = request.method === "GET" ? undefined : await json(request);
    const refusal = request.headers.authorization === "token dummy" ? this.intercept(line) : 401;
    const [status, answer] = refusal ? [refusal, { message: "Refused" }] : this.#answer(line, url, body);
    const headers = { "content-type": "application/json" };
    if (!Array.isArray(answer)) return response.writeHead(status, headers).end(JSON.stringify(answer));

    const size = Math.min(100, Number(url.searchParams.get("per_page") ?? 30));
    const page = Number(url.searchParams.get("page") ?? 1);
    url.searchParams.set("page", String(page + 1));
    if (page * size < answer.length) headers.link = `<${url}>; rel="next"`;
    response.writeHead(status, headers).end(JSON.stringify(answer.slice((page - 1) * size, page * size)));
  }

  #answer(line, { searchParams: query }, body) {
    const inState = ({ state }) => ["all", state].includes(query.get("state") ?? "open");
    const inOrder = (items) => (query.get("direction") === "asc" ? items : items.toReversed());
    if (line === "POST /graphql") return [200, { data: { repository: { url: WEB } } }];
    if (line === "GET /user") return [200, { login: "tester" }];
    if (line === "GET /issues") {
      const wanted = ({ labels, assignees }) =>
        (query.get("labels")?.split(",") ?? []).every((label) => labels.some(({ name }) => name === label)) &&
        (!query.has("assignee") || assignees.some(({ login }) => login === query.get("assignee")));
      return [200, inOrder(this.issues.filter(inState).filter(wanted))];
    }
    if (line === "GET /pulls") {
      const pulls = this.pulls.filter(inState).filter(({ head }) => head.label === query.get("head"));
      return [200, inOrder(pulls.map((pull) => this.#current(pull)))];
    }
    if (line === "POST /pulls") return this.#open(body);
    const [, kind, number] = /^(?:GET|PATCH) \/(issues|pulls)\/(\d+)$/.exec(line) ?? [];
    const item = this[kind]?.find((each) => each.number === Number(number));
    return item ? [200, Object.assign(item, body)] : [404, { message: "Not Found" }];
  }

  /** Unlike GitHub, it would open a second pull request for a branch, so that a test can see one. */
  #open({ head: label, base, title, body }) {
    const ref = label.split(":").at(-1);
    if (!this.git("branch", "--list", ref) || body.length > 65_536)
      return [422, { message: "Validation Failed", errors: [{ message: "head or body is invalid" }] }];
    const number = 1000 + this.pulls.length + 1;
    const pull = {
      number,
      html_url: `${WEB}/pull/${number}`,
      state: "open",
      head: { label, ref },
      base,
      title,
      body,
    };
    this.pulls.push(pull);
    return [201, this.#current(pull)];
  }
}

/** A project whose line has no review, since these tests are about what follows it. */
export function projectWith({ config = {}, ...rest } = {}) {
  return new Project({ ...rest, config: { steps: { build: {}, land: {} }, ...config } });
}

export function states({ tasks }) {
  return Object.fromEntries(tasks.map(({ id, state }) => [id, state]));
}
