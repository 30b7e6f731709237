// A stand-in for GitHub that the real gh talks to. gh sends every request to this socket, and its host is
// github.localhost, so nothing can reach the real one. It imports nothing of vitest's, so a benchmark can use it.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { findProgram } from "../../../src/system/process/environment.ts";
import { Repository, WEB } from "./repository.ts";
import { answerRest, LOGS } from "./rest.ts";

/** LINEAGE_TEST_GH is the path of another version to try. */
export const GH = process.env.LINEAGE_TEST_GH ?? findProgram("gh", "/");

const HOURLY_LIMIT = 5000;

function refusal(status) {
  return { status, json: { message: "Refused" } };
}

export class MockGitHub extends Repository {
  /** "METHOD /path", for each request to the API so far. */
  requests = [];
  /** Sees each request first. A status that it returns is sent in place of the answer. */
  intercept = (_request) => undefined;
  /** Sees each write once it has taken effect. A status that it returns is sent in place of the answer. */
  onWrite = (_kind) => undefined;
  /** What the login lacks ("checks", "statuses", "actions", "push"), or the server ("link summaries", "link fields"). */
  lacks = new Set();
  socket = join(this.project.scratch, "gh.sock");
  #limit = { until: 0, kind: "primary" };
  #server = createServer((request, response) => {
    this.#serve(request, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(500).end(`The mock failed: ${error.stack}`);
    });
  });

  async listen() {
    await new Promise((resolve) => this.#server.listen(this.socket, resolve));
  }

  async close() {
    this.#server.closeAllConnections();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  /** It uses the sandbox's `home`, `bin`, `env` and `git`. */
  logIn(sandbox) {
    mkdirSync(join(sandbox.home, ".config/gh"), { recursive: true });
    writeFileSync(join(sandbox.home, ".config/gh/config.yml"), `http_unix_socket: ${this.socket}\n`);
    symlinkSync(GH, join(sandbox.bin, "gh"));
    Object.assign(sandbox.env, { GH_HOST: "github.localhost", GH_TOKEN: "dummy", GH_TELEMETRY: "0" });
    // gh finds the repository by this remote's address. Git never uses it.
    sandbox.git("remote", "add", "upstream", `${WEB}.git`);
  }

  count(request) {
    return this.requests.filter((each) => each === request).length;
  }

  /** A "secondary" limit has `retry-after`, and a "silent" one has only its message. */
  limit(seconds, kind = "primary") {
    this.#limit = { until: Date.now() + seconds * 1000, kind };
  }

  async #serve(request, response) {
    const url = new URL(request.url, `http://${request.headers.host}`);
    if (url.origin === LOGS) return this.#sendLog(Number(url.pathname.slice(1)), response);
    const line = `${request.method} ${url.pathname.replace("/repos/acme/shop", "")}`;
    this.requests.push(line);
    const body = request.method === "GET" ? undefined : await json(request);
    const refused = request.headers.authorization === "token dummy" ? this.intercept(line) : 401;
    const answer = refused ? refusal(refused) : await this.#answer(line, url, body);
    const lost = answer.wrote && this.onWrite(answer.wrote);
    const { status = 200, headers, json: sent } = lost ? refusal(lost) : answer;
    const usual = {
      "content-type": "application/json; charset=utf-8",
      "x-ratelimit-limit": HOURLY_LIMIT,
      "x-ratelimit-remaining": HOURLY_LIMIT - 1,
      "x-ratelimit-used": 1,
      "x-ratelimit-reset": Math.ceil(Date.now() / 1000) + 3600,
      "x-ratelimit-resource": line === "POST /graphql" ? "graphql" : "core",
    };
    response.writeHead(status, { ...usual, ...headers }).end(JSON.stringify(sent));
  }

  async #answer(line, url, body) {
    const isQuery = line === "POST /graphql";
    if (Date.now() < this.#limit.until) return this.#limited(isQuery);
    // Tests that need only the bare repository are spared loading the `graphql` package.
    return isQuery
      ? (await import("./graphql.ts")).answerGraphql(this, body)
      : answerRest(this, line, url, body);
  }

  /** GraphQL tells of a limit in an answer whose status is 200. */
  #limited(isQuery) {
    const { until, kind } = this.#limit;
    const message =
      kind === "primary" ? "API rate limit exceeded." : "You have exceeded a secondary rate limit.";
    const headers = {
      primary: {
        "x-ratelimit-remaining": 0,
        "x-ratelimit-used": HOURLY_LIMIT,
        "x-ratelimit-reset": Math.ceil(until / 1000),
      },
      secondary: { "retry-after": Math.ceil((until - Date.now()) / 1000) },
    }[kind];
    return isQuery
      ? { headers, json: { errors: [{ type: "RATE_LIMITED", message }] } }
      : { status: 403, headers, json: { message } };
  }

  /** Logs come from a store of files, which is no part of the API or its limits. */
  async #sendLog(id, response) {
    const { log } = this.checkRuns.find((run) => run.id === id);
    await pipeline(
      typeof log === "function" ? log() : [log],
      response.writeHead(200, { "content-type": "text/plain" }),
    );
  }
}
