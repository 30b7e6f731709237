import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Host, projectWith, states } from "../github/host.ts";
import { slowTest } from "../support/full.ts";
import { Sandbox } from "../support/project.ts";

const namesOn = (repo, branch, folder = "log") =>
  [...repo.git("ls-tree", "-r", "--name-only", branch).matchAll(/^\.lineage\/(\w+)\/\d+-\d+-(.*)\.md$/gm)]
    .filter(([, within]) => within === folder)
    .map(([, , name]) => name);

const setLog = (repo, place) =>
  repo.commit({ "lineage.yaml": `${repo.read("lineage.yaml").replace(/^log:.*\n/m, "")}log: ${place}\n` });

test("a project moves its log to the branch and back, and every keep and park holds in a second clone", async () => {
  const repo = projectWith({
    tasks: ["Old", "Log", "Stuck", "Tidy", "Last"],
    config: { checks: { key: "test -e ../key" } },
    agent: ({ task, n, write, sh, prompt }) => {
      if (task === "stuck")
        return {
          outcome: "blocked",
          why_stopped: "Which provider?",
          waiting_on: [{ what: "A key", check: "key" }],
        };
      if (task === "tidy" && n === 1) {
        write("src/seen.txt", sh(/`(git show .*?)`/.exec(prompt)[1]) + sh("git for-each-ref '**/log'"));
        sh("rm src/old.txt src/log.txt");
      } else if (task === "tidy") sh("git checkout main -- src/old.txt src/log.txt");
      else write(`src/${task}.txt`, "made\n");
      return {
        keep:
          task === "tidy" ? [] : [{ what: `The ${task} file`, why: "In use", paths: [`src/${task}.txt`] }],
      };
    },
  });
  const host = new Host(repo);
  await repo.exits(0, "run", "--task", "old");
  setLog(repo, "branch");
  const before = repo.git("rev-parse", "main");
  await repo.exits(1, "run", "--max-tasks", "3");

  expect(repo.git("rev-list", "--count", `${before}..main`)).toBe("2");
  expect(repo.git("diff", "--name-only", before, "main")).toBe("TODO.md\nsrc/log.txt\nsrc/seen.txt");
  expect(repo.git("status", "--porcelain")).toBe("");
  expect(namesOn(repo, "lineage/log")).toEqual(["log-landed", "stuck-parked", "tidy-landed"]);
  expect(namesOn(repo, "lineage/log", "pending")).toEqual([]);
  expect(repo.git("show", "lineage/log:progress.md")).toMatch(
    /The old file[^]*The log file[^]*Which provider/,
  );
  const [first, second] = repo.turns().filter(({ task }) => task === "tidy");
  expect(first.prompt).toContain("progress.md is out of date");
  expect(second.prompt).toMatch(/src\/old\.txt[^]*src\/log\.txt|src\/log\.txt[^]*src\/old\.txt/);
  expect(repo.read("src/seen.txt")).toMatch(/stuck-parked\.md\n$/);
  expect(host.git("branch", "--list", "lineage/*")).toBe("");

  repo.git("push", "-q");
  const colleague = host.clone();
  expect((await colleague.exits(2, "run")).stderr).toContain("lineage sync");
  expect((await colleague.exits(0, "pickup")).stderr).toContain("that this clone lacks");
  await repo.exits(0, "sync");
  colleague.git("fetch", "-q");
  expect(states(await colleague.json("status"))).toMatchObject({ tidy: "done", stuck: "parked" });
  const pickup = await colleague.json("pickup");
  expect(pickup.drift).toMatchObject({ from: repo.git("rev-parse", "main"), files: [] });
  expect(colleague.git("show", pickup.entry.object)).toContain("Tidy");

  // Both clones write before either has shared, and one of them has the branch checked out.
  colleague.commit({ "src/hand.txt": "hand\n" });
  await colleague.exits(1, "check");
  await colleague.exits(0, "handoff", "--state", "By hand", "--done", "--keep", "The hand file. Why: in use");
  expect((await colleague.json("check")).checks).toMatchObject({
    note: { ok: true },
    committed: { detail: "all work is committed" },
  });
  repo.git("worktree", "add", "-q", "../log", "lineage/log");
  repo.write({ "../key": "" });
  await repo.lineage("run", "--task", "stuck");
  repo.git("-C", "../log", "rm", "-q", ".lineage/log/*-log-landed.md");
  repo.git("-C", "../log", "commit", "-q", "-m", "Remove an entry for good");
  await colleague.exits(0, "sync");
  await repo.exits(0, "sync");
  expect(namesOn(host, "lineage/log")).toEqual(
    expect.arrayContaining(["handoff", "evidence", "tidy-landed"]),
  );
  expect(namesOn(host, "lineage/log")).not.toContain("log-landed");
  expect(repo.read("../log/progress.md")).toContain("The hand file");
  expect(repo.git("-C", "../log", "status", "--porcelain")).toBe("");

  setLog(repo, "base");
  const giveUp = /git commit .*/.exec((await repo.exits(2, "run", "--task", "last")).stderr)[0];
  execFileSync("sh", ["-c", giveUp], { cwd: repo.root, env: repo.env });
  await repo.exits(0, "run", "--task", "last");
  expect(namesOn(repo, "main")).toEqual(["old-landed", "last-landed"]);
  expect(repo.read("progress.md")).toMatch(/The old file[^]*The hand file[^]*The last file/);
});

slowTest(
  "the branch's keeps hold in a shallow clone and against a fork, bind no branch that never had the file, and move to the base",
  async () => {
    const repo = projectWith({
      config: { log: "branch", via: "branch", steps: { build: {}, land: {} } },
      agent: ({ write }) => {
        write("src/one.txt", "one\n");
        return { keep: [{ what: "The one file", why: "In use", paths: ["src/one.txt"] }] };
      },
    });
    const keepsOf = async (clone) => (await clone.json("pickup")).keep.map(({ what }) => what);
    const host = new Host(repo);
    await repo.exits(3, "run");
    repo.git("merge", "-q", "lineage/one");
    repo.commit({ "README.md": "Later\n" });
    repo.git("push", "-q");
    await repo.exits(0, "run");
    await repo.exits(0, "sync");
    expect(namesOn(host, "lineage/log")).toEqual(["one-landed"]);

    const shallow = new Sandbox();
    shallow.git("config", "--global", "grep.patternType", "fixed");
    shallow.git("clone", "-q", "--depth", "1", `file://${host.bare}`, ".");
    await shallow.exits(0, "run");
    const [{ id }] = (await shallow.json("pickup")).keep;
    await shallow.exits(0, "handoff", "--resolves", `${id}: not in my fork`);
    repo.git("remote", "add", "fork", shallow.root);
    repo.git("fetch", "-q", "fork", "refs/heads/lineage/log:refs/remotes/fork/lineage/log");
    repo.git("checkout", "-q", "-b", "feature");
    repo.git("config", "branch.feature.remote", "fork");
    expect(await keepsOf(repo)).toEqual(["The one file"]);

    repo.commit({ "src/shim.txt": "shim\n" });
    const keep = [{ what: "The shim", why: "Old clients", paths: ["src/shim.txt"] }];
    await repo.start(["handoff", "--file", "-"], JSON.stringify({ outcome: "done", state: "Shim", keep }))
      .done;
    repo.git("checkout", "-q", "main");
    expect((await repo.lineage("check")).stdout).not.toContain("deleted");
    repo.git("merge", "-q", "--squash", "feature");
    repo.git("commit", "-q", "-m", "Add the shim");
    repo.git("rm", "-q", "src/shim.txt");
    expect((await repo.exits(1, "check")).stdout).toContain("deleted while its keep is open: src/shim.txt");
    repo.git("reset", "-q", "--hard");

    setLog(repo, "base");
    await repo.exits(0, "sync");
    repo.git("checkout", "lineage/log", "--", ".lineage/log");
    repo.git("commit", "-q", "-m", "Move the work log to the base");
    repo.git("branch", "-q", "-D", "lineage/log");
    repo.git("push", "-q", "origin", "HEAD", ":lineage/log");
    await repo.exits(0, "run");
    expect(await keepsOf(repo)).toEqual(["The one file", "The shim"]);
  },
);

test("a kill on either side of the base's move lands the task once, with its keep, though the journal is lost, and an experiment only reads the branch", async () => {
  const repo = projectWith({
    config: { log: "branch" },
    agent: ({ task, write, n }) => {
      write(`src/${task}.txt`, `${n}\n`);
      return { keep: [{ what: `Try ${n}`, why: "In use", paths: [`src/${task}.txt`] }] };
    },
  });
  /** Kills the run as git moves main. In the state `prepared`, the move is refused too. */
  async function killAt(state) {
    const run = repo.start(["run"]);
    const kill = `grep -q refs/heads/main && [ "$1" = ${state} ] && kill -9 ${run.child.pid} && exit 1`;
    repo.write({
      ".git/hooks/reference-transaction": `#!/bin/sh\n[ "$PWD" = ${repo.root} ] && ${kill}\nexit 0\n`,
    });
    await run.done;
    for (const name of ["hooks/reference-transaction", "lineage/journal.jsonl"])
      rmSync(join(repo.root, ".git", name));
    return (await repo.json("pickup")).keep.map(({ what }) => what);
  }

  expect(await killAt("prepared")).toEqual([]);
  expect(repo.landed()).toEqual([]);
  expect(await killAt("committed")).toEqual(["Try 2"]);
  expect(namesOn(repo, "lineage/log", "pending")).toEqual(["one-landed", "one-landed"]);

  await repo.exits(0, "run");
  expect([repo.landed(), repo.turns().length]).toEqual([["one"], 2]);
  expect([namesOn(repo, "lineage/log"), namesOn(repo, "lineage/log", "pending")]).toEqual([
    ["one-landed"],
    [],
  ]);
  const { entry } = await repo.json("pickup");
  expect(repo.git("show", entry.object)).toContain(repo.git("rev-parse", "main"));

  const tip = repo.git("rev-parse", "lineage/log");
  repo.commit({ "TODO.md": "- [x] One\n- [ ] Two\n" });
  await repo.exits(0, "experiment", "--vary", "build.memory=fresh,brief");
  expect(repo.turns().at(-1)).toMatchObject({ task: "two", prompt: expect.stringContaining("Try 2") });
  expect(repo.git("rev-parse", "lineage/log")).toBe(tip);

  repo.git("worktree", "add", "-q", "../log", "lineage/log");
  repo.write({ "../log/.lineage/branch.json": '{"version":99}' });
  repo.git("-C", "../log", "commit", "-q", "-a", "-m", "Work with a newer Lineage");
  expect((await repo.exits(2, "status")).stderr).toContain("format version 99");
});
