// A simulated day of `run --watch` over 50 open pull requests, with the real gh and glab against the tests' mocks.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "rolldown";
import { instantProject } from "../instant.mjs";
import { MAIN, withScratch } from "../scratch.mjs";

const PULLS = 50;
const HOURS = 24;
const TARGET = { requests: 1000, growth: 1.1 };

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** The mocks are TypeScript, which Node 20 does not load. */
async function load(file, { home }) {
  const dir = mkdtempSync(join(home, "mock-"));
  await build({
    input: { mock: here(file) },
    platform: "node",
    output: { dir, entryFileNames: "[name].mjs", chunkFileNames: "[name]-[hash].mjs" },
  });
  return import(pathToFileURL(join(dir, "mock.mjs")));
}

const HOSTS = {
  async GitHub(project) {
    const host = new (await load("../../test/github/mock/server.ts", project)).MockGitHub(project);
    await host.listen();
    host.logIn(project);
    return host;
  },
  GitLab: async (project) => (await load("../../test/gitlab/server.ts", project)).GitLabServer.start(project),
};

/** A check ends every ten minutes, a stranger comments every half hour, and the base moves every hour. */
function live(minute, host) {
  const branch = `lineage/${1 + (Math.floor(minute / 10) % PULLS)}`;
  if (minute % 10 === 0) host.check(branch, "test", "passed");
  if (minute % 30 === 5) host.comment(branch, { author: "reader", body: "When will this be merged?" });
  if (minute % 60 !== 15) return;
  host.git(
    "update-ref",
    "refs/heads/main",
    host.git("commit-tree", "main^{tree}", "-p", "main", "-m", "Other work"),
  );
}

async function watchADay(name, scratch) {
  const { home, env } = scratch;
  const { root, run } = instantProject(scratch, 0);
  const bin = mkdtempSync(join(home, "bin-"));
  env.PATH = bin + delimiter + env.PATH;
  const project = { scratch: home, home, bin, env, git: (...args) => run("git", args).trimEnd() };
  project.git("branch", "-M", "main");
  const host = await HOSTS[name](project);
  const file = join(root, "lineage.yaml");
  writeFileSync(
    file,
    JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), backlog: host.backlog, via: "pr" }),
  );
  for (let number = 1; number <= PULLS; number++) host.issue(`Item ${number}`);

  const start = (args, execArgv) =>
    fork(MAIN, args, { cwd: root, env, execArgv, stdio: ["ignore", "ignore", "ignore", "ipc"] });
  await once(start(["run", "--jobs", "2"], []), "exit");
  assert.equal(host.pullsOf(`lineage/${PULLS}`).length, 1);
  const journal = () => readFileSync(join(root, ".git/lineage/journal.jsonl"), "utf8");
  const turns = () => journal().split('"turn-started"').length;
  const turnsBefore = turns();

  const hours = [];
  host.requests.length = 0;
  const watch = start(
    ["run", "--watch"],
    ["--expose-gc", "--import", pathToFileURL(here("../idle-clock.mjs")).href],
  );
  watch.on("message", ({ minute, heapUsed, rss }) => {
    live(minute, host);
    if (minute % 60 === 0) hours.push({ requests: host.requests.splice(0).length, heapUsed, rss });
    if (minute === 60 * HOURS) watch.kill("SIGINT");
  });
  await once(watch, "exit");
  await host.close();
  assert.equal(hours.length, HOURS);
  assert.equal(turns(), turnsBefore);
  assert.match(journal(), /Comments by reader were not passed on/);

  const [first, ...later] = hours.map(({ requests }) => requests);
  const [early, last] = [hours[2], hours.at(-1)];
  const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
  const growth = last.heapUsed / early.heapUsed;
  return [
    {
      text: `${name}, ${PULLS} pull requests: ${first} requests in the first hour, and at most ${Math.max(...later)} in a later one (target ${TARGET.requests})`,
      met: Math.max(first, ...later) <= TARGET.requests,
    },
    {
      text: `${name}, the heap after ${HOURS} hours against 3: ${megabytes(last.heapUsed)} against ${megabytes(early.heapUsed)}, ${growth.toFixed(2)}× (target ${TARGET.growth}×); resident ${megabytes(last.rss)} against ${megabytes(early.rss)}`,
      met: growth <= TARGET.growth,
    },
  ];
}

export async function measure() {
  const days = Object.keys(HOSTS).map((name) => withScratch((scratch) => watchADay(name, scratch)));
  return (await Promise.all(days)).flat();
}
