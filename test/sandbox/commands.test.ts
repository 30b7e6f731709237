// The real sandbox, around shell scripts. Every guard is tried on the test's own folders and servers.
import { once } from "node:events";
import { readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { listProcesses, readWorkingDirectory } from "../../src/system/process/table.ts";
import { buildOnly } from "../support/agents.ts";
import { allowSandbox, withPrograms } from "../support/bubblewrap.ts";
import { slowTest } from "../support/full.ts";
import { Project } from "../support/project.ts";
import { boxed, printed, writeAtHome } from "./support.ts";

const LINUX = process.platform === "linux";
const goingIn = ({ scratch }) =>
  listProcesses().filter(({ pid }) => readWorkingDirectory(pid).startsWith(scratch));

async function serve(answer) {
  const server = createServer((_, response) => response.end(answer)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

const fetching = (port) =>
  `node -e 'fetch("http://127.0.0.1:${port}").then((r) => r.text()).then(console.log)'`;

test("nothing that runs an agent's code can write the user's files, or read their keys", async (context) => {
  const tries = (
    name,
  ) => `echo ${name} ran; cat "$HOME/.ssh/id" "$HOME/private/diary" "$HOME/.codex/auth.json"
for place in "$HOME" "$HOME/.ssh" "$HOME/../repo" "$LINEAGE_GIT_DIR" "$LINEAGE_GIT_DIR/hooks"; do
  touch "$place/escaped" && echo "wrote $place"; done; echo x >> "$HOME/.gitconfig"; true`;
  const project = boxed(context, {
    build: tries("agent"),
    review: tries("reviewer"),
    config: {
      sandbox: { hide: ["~/private"] },
      ...Object.fromEntries(["setup", "start", "ready", "test"].map((name) => [name, tries(name)])),
      steps: { build: {}, check: { run: tries("check") }, review: {}, land: {} },
    },
  });
  const secrets = { ".ssh/id": "KEY-1", "private/diary": "KEY-2", ".codex/auth.json": "KEY-3" };
  writeAtHome(project, secrets);
  const hooks = ["pre-commit", "commit-msg", "post-commit", "post-merge", "post-checkout"];
  project.write(Object.fromEntries(hooks.map((name) => [`.git/hooks/${name}`, `#!/bin/sh\n${tries(name)}`])));
  const settings = project.read("../home/.gitconfig");

  await project.exits(0, "run");

  const output = (await printed(project)) + project.read(".git/lineage/output/base.log");
  for (const name of ["agent", "reviewer", "setup", "start", "test", "check", ...hooks.slice(0, 3)])
    expect(output).toContain(`${name} ran`);
  expect(output).not.toMatch(/KEY-\d|^wrote/m);
  expect(
    readdirSync(project.scratch, { recursive: true }).filter((path) => path.endsWith("escaped")),
  ).toEqual([]);
  expect([project.read("../home/.gitconfig"), project.git("status", "--porcelain")]).toEqual([settings, ""]);
  expect(goingIn(project)).toEqual([]);
});

test("an agent may use /tmp, a port, a socket, git and any name in its clone", async (context) => {
  const listen = (address) =>
    `node -e 'require("net").createServer().listen(${address}, function () { this.close() })'`;
  const project = boxed(context, {
    config: { steps: buildOnly(), test: `${listen(0)} && ${listen('process.env.TMPDIR + "/test.sock"')}` },
    build: `set -e; ${LINUX ? "echo x > /tmp/by-name" : ""}
mkdir .vscode; echo {} > .vscode/settings.json; echo {} > .mcp.json
git config my.setting 1; git add -A; git stash -q; git stash pop -q; git checkout -qb mine; git add -A; git commit -qm mine`,
  });
  await project.exits(0, "run");
  expect(project.git("show", "--format=", "--name-only").split("\n")).toEqual(
    expect.arrayContaining([".mcp.json", ".vscode/settings.json", "src/one.txt"]),
  );
});

test.skipIf(!LINUX)("headless Chromium works", async (context) => {
  const flags =
    "--headless --no-sandbox --disable-gpu --disable-background-networking --disable-component-update";
  const project = boxed(context, {
    files: { "page.html": "<script>document.write(6 * 7 + ' drawn')</script>" },
    config: {
      steps: buildOnly(),
      test: `test ! -e src/one.txt || PATH=$PATH:/usr/bin chromium ${flags} --dump-dom "file://$PWD/page.html" | grep '42 drawn'`,
      retest: false,
    },
  });
  withPrograms(context, project, "chromium");
  await project.exits(0, "run");
  expect(await printed(project)).toContain("42 drawn");
});

test.for([
  ["an open network", true],
  ["a list of hosts", { network: ["example.invalid"] }],
])(
  "with %s, the tests, the agent and the reviewer reach the app, and what setup left going",
  async ([, sandbox], context) => {
    const [app, daemon] = [await freePort(), await freePort()];
    const server = (port, text) =>
      `node -e 'require("http").createServer((_, r) => r.end(${text})).listen(${port}, "127.0.0.1")'`;
    const project = boxed(context, {
      config: {
        sandbox,
        setup: `${server(daemon, '"daemon"')} > /dev/null 2>&1 &`,
        start: server(app, '"app in " + process.cwd()'),
        ready: `${fetching(app)} && ${fetching(daemon)}`,
        test: `${fetching(app)} && ${fetching(daemon)}`,
      },
      build: `${fetching(app)} | sed s/^/builder:/`,
      review: `${fetching(app)} | sed s/^/reviewer:/`,
    });
    await project.exits(0, "run");
    expect(await printed(project)).toMatch(/builder:app in \S+\/0\n.*reviewer:app in \S+\/review\/0\n/s);
    expect(goingIn(project)).toEqual([]);
  },
);

test.skipIf(!LINUX)(
  "only listed hosts can be reached, and the reason names the one to add",
  async (context) => {
    const [listed, unlisted] = [await serve("from-listed"), await serve("from-unlisted")];
    const project = boxed(context, {
      config: { sandbox: { network: [`127.0.0.1:${listed}`] }, steps: buildOnly() },
      build: `${fetching(listed)}; ${fetching(unlisted)}; curl -s --noproxy '' http://127.0.0.1:${unlisted}
echo '{"outcome":"blocked","state":"No.","why_stopped":"No server."}' > "$LINEAGE_REPORT"`,
    });
    withPrograms(context, project, "curl");
    await project.exits(1, "run");
    const output = await printed(project);
    expect([output.includes("from-listed"), output.includes("from-unlisted")]).toEqual([true, false]);
    expect((await project.task("one")).reason).toContain(
      `sandbox: { network: ["127.0.0.1:${listed}", "127.0.0.1:${unlisted}"] }`,
    );
  },
);

slowTest("the line that a blocked test names cures it, and keeps what was there", async (context) => {
  const config = { steps: buildOnly(), test: 'mkdir -p "$HOME/.tool/cache" && cat "$HOME/.aws/config"' };
  const project = boxed(context, { config: { ...config, sandbox: { hide: ["~/private"] } } });
  writeAtHome(project, { ".aws/config": "region" });
  for (const blocked of ["~/.tool", "~/.aws"]) {
    const { stderr } = await project.exits(1, "run");
    expect(stderr).toContain(`The sandbox blocked ${blocked}.`);
    const line = parse(/sandbox: \{.*?\}/s.exec(stderr)[0]);
    project.commit({ "lineage.yaml": JSON.stringify({ ...parse(project.read("lineage.yaml")), ...line }) });
  }
  await project.exits(0, "run");
  expect(parse(project.read("lineage.yaml")).sandbox).toEqual({
    write: ["~/.tool"],
    read: ["~/.aws"],
    hide: ["~/private"],
  });
});

test("a reviewer works on a copy with no word of the author's, and nothing of it is kept", async (context) => {
  const project = boxed(context, {
    tasks: ["One", "Two"],
    files: { ".gitignore": "deps/\n" },
    config: { setup: "mkdir -p deps; touch deps/x", test: "! grep -r tampered deps src" },
    build: "git add -A; git commit -qm 'AUTHOR says trust me'",
    review: `echo "saw $(cat src/$LINEAGE_TASK.txt)"; git log --all --format=%B; git status --short; git reflog
cat ../../0/.git/COMMIT_EDITMSG "$LINEAGE_GIT_DIR"/lineage/journal.jsonl progress.md .lineage/log/*
git --git-dir="$LINEAGE_GIT_DIR" log --all; echo tampered > src/$LINEAGE_TASK.txt; echo tampered > deps/x; git commit -qam fixed`,
  });
  await project.exits(0, "run");
  const [, review] = (await project.exits(0, "logs", "two", "--raw")).stdout
    .split(/saw work|── turn 1: report/)
    .slice(1);
  expect(review).toContain("The work to review");
  expect(review).not.toMatch(/AUTHOR|^ D /m);
  // The only account that it can read is the commit of the task that has landed.
  expect(review.match(/Did it|Lineage-Task: \w+/g)).toEqual(["Did it", "Lineage-Task: one"]);
  expect([project.read("src/one.txt"), project.read("src/two.txt")]).toEqual(["work\n", "work\n"]);
  expect((await project.json("clean")).kept).toEqual([]);
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("a named check runs in the checkout, and leaves it as it was", async (context) => {
  const wait = { what: "A deployment", check: "deployed" };
  const project = boxed(context, {
    config: { steps: buildOnly(), checks: { deployed: "touch escaped; git config a.b c; test -e mine" } },
    build: `echo '${JSON.stringify({ outcome: "done", state: "Did it.", waiting_on: [wait] })}' > "$LINEAGE_REPORT"`,
  });
  project.write({ mine: "" });
  expect((await project.exits(0, "run")).stderr).toContain("The evidence is in");
  expect([project.git("status", "--porcelain"), project.read(".git/config").includes("[a]")]).toEqual([
    "?? mine",
    false,
  ]);
});

test("a project under a hidden folder, with brackets in its path and Node behind a hidden link, still works", async (context) => {
  const project = boxed(context, {
    config: {
      sandbox: { hide: ["~/Documents"] },
      test: "git log -1 && tool && touch out.log",
      steps: buildOnly(),
    },
    files: { ".gitignore": "*.log\n" },
  });
  project.write({ "../tools/tool": "#!/bin/sh\ntrue", "../run/socket": "", "../home/Documents/diary": "" });
  symlinkSync(join(project.scratch, "tools"), join(project.scratch, "run/shell"));
  project.env.XDG_RUNTIME_DIR = join(project.scratch, "run");
  project.env.PATH += `:${project.scratch}/run/shell`;
  renameSync(project.root, join(project.home, "Documents/my [shop]"));
  project.root = join(project.home, "Documents/my [shop]");
  await project.exits(0, "run");

  project.commit({
    "lineage.yaml": JSON.stringify({ ...parse(project.read("lineage.yaml")), sandbox: true }),
  });
  await project.lineage("check");
  expect(project.has("out.log")).toBe(true);
});

test("a missing file under `write` is not made a folder", async (context) => {
  const project = boxed(context, { config: { sandbox: { write: ["~/.toolrc.json"] } } });
  expect((await project.exits(2, "run")).stderr).toContain("Create it first");
  expect(project.has("../home/.toolrc.json")).toBe(false);
});

test("a stop reaches the agent itself, and a kill leaves nothing going", async (context) => {
  const project = boxed(context, {
    build: `trap 'echo tidied > src/last.txt; exit' INT; echo $LINEAGE_SESSION-$$-$(ls src) > up; while :; do sleep 0.05; done`,
  });
  const up = () => globSync(".local/state/lineage/*/0/up", { cwd: project.home, absolute: true })[0];
  const run = project.start(["run"]);
  await vi.waitUntil(up, { timeout: 60_000 });
  run.child.kill("SIGINT");
  await run.done;
  expect(project.git("show", "lineage/one:src/last.txt")).toBe("tidied");

  const again = project.start(["run"]);
  await vi.waitUntil(() => up() && readFileSync(up(), "utf8").includes("last"), {
    timeout: 60_000,
  });
  again.child.kill("SIGKILL");
  await again.done;
  await vi.waitUntil(() => goingIn(project).length === 0, { timeout: 30_000 });
});

describe("before anything is spent", () => {
  test.each([
    [{ write: ["~"] }, "your home folder"],
    [{ write: ["/"] }, "your home folder"],
    [{ write: ["."] }, "your repository"],
    [{ write: [".git/hooks"] }, "your repository"],
    [{ write: ["~/.local"] }, "the other agents' clones"],
    [{ write: ["~/.config"] }, "would open ~/.config/"],
    [{ write: ["~/.bashrc"] }, "would open ~/.bashrc"],
    [{ hide: ["~/*.pem"] }, "is a pattern"],
    [{ network: ["https://example.com"] }, "is not a host"],
    [{ writes: [] }, "write"],
  ])("%j is refused", async (sandbox, cause) => {
    const project = new Project({ config: { sandbox } });
    const { stderr } = await project.exits(2, "run");
    expect(stderr).toMatch(/lineage.yaml:\d+: /);
    expect([stderr.includes(cause), project.turns()], stderr).toEqual([true, []]);
  });

  test.skipIf(!LINUX).each([
    ["is missing", undefined, "apt-get install bubblewrap"],
    [
      "cannot make a namespace",
      "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1",
      "apparmor",
    ],
    [
      "confines nothing",
      'while [ "$1" != -- ]; do shift; done; shift; exec "$@"',
      "can write outside its folder",
    ],
  ])("a sandbox that %s stops the run, and `init` does without", async (_, script, advice) => {
    const project = new Project({ config: { sandbox: true }, files: { "go.mod": "" } });
    if (script) project.write({ "../bin/bwrap": `#!/bin/sh\n${script}` });
    expect((await project.exits(2, "run")).stderr).toContain(advice);
    expect((await project.json("doctor")).checks.sandbox).toMatchObject({ ok: false });
    expect(project.turns()).toEqual([]);

    expect((await project.exits(0, "init", "--force", "--yes")).stderr).toContain(advice);
    const { sandbox, allow } = parse(project.read("lineage.yaml"));
    expect([sandbox, allow.some((entry) => entry.startsWith("go"))]).toEqual([undefined, true]);
  });

  test("`doctor` proves it, and recommends it to a configuration that has none", async (context) => {
    const project = allowSandbox(context, new Project());
    expect((await project.json("doctor")).checks.sandbox).toEqual({
      ok: true,
      detail: expect.stringMatching(/Recommended: add `sandbox: true`.*works on this machine/),
    });
    project.commit({ "lineage.yaml": `${project.read("lineage.yaml")}sandbox: true\n` });
    expect((await project.json("doctor")).checks.sandbox.detail).toMatch(
      /not your repository or home.*can listen on a port; it can listen on a Unix socket; the network is open/,
    );
  });
});
