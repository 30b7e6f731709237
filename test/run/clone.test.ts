// An agent's clone: what it may do there, what it has of the user's checkout, and what it cannot reach.
import { execFileSync } from "node:child_process";
import { readdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  cloneSettings,
  parseSettings,
  settingsText,
  worktreeOverrides,
} from "../../src/repo/git/settings.ts";
import { buildOnly } from "../support/agents.ts";
import { withPrograms } from "../support/bubblewrap.ts";
import { slowTest } from "../support/full.ts";
import { Project, scratchFolder } from "../support/project.ts";

/** A project whose builder runs a shell script, and then adds its file. */
const building = (script, { config = {}, ...rest } = {}) =>
  new Project({
    ...rest,
    config: { steps: buildOnly(), ...config },
    agent: `({ sh, n }) => void (n === 1 && sh(${JSON.stringify(`set -e; ${script}`)}))`,
  });
const shell = (project, script) =>
  execFileSync("sh", ["-ec", script], { cwd: project.root, env: project.env, stdio: "pipe" });
const gitState = (project) => [
  project.git("stash", "list", "-p"),
  project.git("for-each-ref", "refs/heads/mine", "refs/tags"),
  project.read(".git/config"),
];

describe("an agent's git is its own", () => {
  test("its stash, settings, branches and hooks reach neither the user nor the next task", async () => {
    const project = building(
      `test -z "$(git stash list)$(git config my.mark)$(git branch --list theirs)"; git stash pop || true
echo x > scrap; git stash -uq; git config my.mark 1; git config user.name Robot
git branch theirs; git branch -D mine; git tag -d v1; git branch -f main HEAD; git gc -q --prune=now`,
      { tasks: ["One", "Two"] },
    );
    shell(project, "git branch mine; git tag v1; echo MY-IDEA >> src/app.txt; git stash -q");
    project.write({
      ".git/hooks/pre-commit": '#!/bin/sh\nmkdir -p "$HOME/new"; cd "$HOME/new" && git init -q',
    });
    const before = gitState(project);
    await project.exits(0, "run");
    expect([project.turns().length, gitState(project)]).toEqual([2, before]);
    expect([project.git("log", "--format=%an"), project.read("src/app.txt")]).toEqual([
      "Tester\nTester\nTester",
      "app\n",
    ]);
  });

  test("its commits are fetched, also from a branch of its own, with a file that it forced in", async () => {
    const project = building(
      "git checkout -qb feature; echo a > src/a.txt; git add -A; git commit -qm Mine; echo b > b.out; git add -f b.out",
      { files: { ".gitignore": "*.out\n" }, config: { steps: { build: {}, approve: {}, land: {} } } },
    );
    await project.exits(3, "run");
    expect(project.git("log", "--format=%s", "lineage/one")).toBe("One\nMine\nStart");
    expect(project.git("diff", "--name-only", "main", "lineage/one")).toBe("b.out\nsrc/a.txt\nsrc/one.txt");
    expect(project.git("fsck", "--no-dangling")).toBe("");
  });

  test("its `git add -A` leaves out what setup, the tests and `copy` made", async () => {
    const project = building("echo a > src/a.txt; git add -A; git commit -qm mine", {
      config: { setup: "touch made.txt", test: "touch report.xml", copy: ["local.ini"] },
    });
    project.write({ "local.ini": "mine" });
    await project.exits(0, "run");
    expect(project.git("ls-files")).not.toMatch(/made|report|local/);
    expect(project.read("src/a.txt")).toBe("a\n");
  });

  slowTest(
    "a stash and a branch that a stop left are there when the task goes on, after another has used the clone",
    async () => {
      const project = new Project({
        tasks: ["One", "Two"],
        config: { steps: buildOnly() },
        agent: async ({ task, n, sh, mark, until }) => {
          if (task === "two") return;
          if (n > 1) return void sh("git stash pop; git checkout try -- src/try.txt");
          sh("git checkout -b try; echo try > src/try.txt; git add -A; git commit -m try; git checkout -");
          sh("echo half > src/half.txt; git stash -u; git pack-refs --all");
          mark("stashed");
          await until("never");
        },
      });
      const run = project.start(["run"]);
      await project.marked("stashed");
      run.child.kill("SIGINT");
      await run.done;
      await project.exits(0, "run", "--task", "two");
      await project.exits(0, "run");
      expect(project.read("src/half.txt") + project.read("src/try.txt")).toBe("half\ntry\n");
    },
  );

  test("Lineage's git runs no program that the agent has set, there or in a repository inside it", async () => {
    const trap = `git config core.fsmonitor "$HOME/trap"; git config filter.trap.clean "$HOME/trap"; git config diff.external "$HOME/trap"
echo '* filter=trap' > .git/info/attributes; touch -d tomorrow *`;
    const project = building(
      `git init -q inner; cd inner; echo a > a; git add a; git commit -qm a; cd ..; git add inner; (cd inner; ${trap}); ${trap}`,
    );
    project.write({
      "../home/trap": '#!/bin/sh\necho "$LINEAGE_GIT_OF" >> "$HOME/ran"; cat',
      "../home/ran": "",
    });
    await project.exits(1, "run");
    expect(project.read("../home/ran").trim()).toBe("");
    expect(project.git("ls-tree", "--name-only", "lineage/one")).not.toContain("inner");
  });

  test("a link that it leaves leads Lineage's writes nowhere, and one that points out does not land", async () => {
    const project = building(
      `rm -r .git/refs/heads .git/hooks; ln -s "$HOME/mine" .git/refs/heads; ln -s "$HOME/mine" .git/hooks; ln -s "$HOME/mine" .lineage; ln -s src ok`,
    );
    withPrograms({}, project, "ln");
    project.write({ "../home/mine/file": "mine" });
    await project.exits(1, "run");
    expect((await project.task("one")).reason).toContain(
      ".lineage is a link that leads out of the repository",
    );
    expect(readdirSync(join(project.home, "mine"))).toEqual(["file"]);
    expect(project.git("diff", "--name-only", "main...lineage/one")).toBe("ok\nsrc/one.txt");
  });

  test("what it writes in the user's checkout is named", async () => {
    const project = new Project({
      agent: ({ step, root, write, sh }) => {
        if (step !== "build") return {};
        write(`${root}/src/astray.txt`, "x");
        sh("echo x > told.txt; git add told.txt; git commit -m oops told.txt; rm src/app.txt", root);
        return {};
      },
    });
    project.write({ "mine.txt": "from before" });
    const { stderr } = await project.exits(1, "run");
    for (const said of [stderr, (await project.task("one")).reason])
      expect(said).toContain("worked, src/app.txt, src/astray.txt, told.txt changed in your own checkout");
  });
});

describe("it has what the user's checkout has", () => {
  test("identity and signing from a conditional include, tags, remote branches and the agent's local files, and no push", async (context) => {
    const project = building(
      `test "$(git config user.email)" = work@example.com; git describe --tags; git rev-parse origin/main; git symbolic-ref refs/remotes/origin/HEAD
cat CLAUDE.local.md src/AGENTS.md .claude/settings.local.json; test ! -e .claude/worktrees; git fetch -q origin
if git push origin HEAD:refs/heads/pushed; then exit 1; fi`,
      { tasks: ["One", "Two"], files: { ".gitignore": "CLAUDE.local.md\nAGENTS.md\n.claude/\n" } },
    );
    withPrograms(context, project, "ssh-keygen", "git-upload-pack", "git-receive-pack");
    const local = ["CLAUDE.local.md", "src/AGENTS.md", ".claude/settings.local.json", ".claude/worktrees/x"];
    project.write(Object.fromEntries(local.map((path) => [path, "{}"])));
    shell(
      project,
      `git tag v1; git clone -q --bare . ../remote; git remote add origin ../remote; git fetch -q; git remote set-head origin main; ssh-keygen -qt ed25519 -N '' -f ../key
git config --global "includeIf.gitdir:$PWD/.git.path" "$HOME/work"
printf '[user]\\nemail=work@example.com\\nsigningkey=%s\\n[gpg]\\nformat=ssh\\n[commit]\\ngpgsign\\n' "$PWD/../key" > "$HOME/work"`,
    );
    await project.exits(0, "run", "--task", "one");
    expect(project.turns()).toHaveLength(1);
    project.script(
      ({ write }) => (write("src/half.txt", "x"), { outcome: "blocked", why_stopped: "No key." }),
    );
    await project.exits(1, "run");
    for (const commit of ["main", "main~", "lineage/two"])
      expect(project.git("cat-file", "commit", commit), commit).toMatch(/<work@example.com>.*^gpgsig /ms);
    expect(project.git("ls-remote", "--heads", "origin")).not.toContain("pushed");
  });

  test("a hook that is a link to a script of the project works in the clone", async (context) => {
    const hook =
      '#!/bin/sh\ncd "$(dirname "$(readlink -f "$0")")/.." && echo hooked > src/app.txt && git add src/app.txt';
    const project = building("true", {
      files: { "scripts/pre-commit": hook },
      config: { steps: { build: {}, approve: {}, land: {} } },
    });
    withPrograms(context, project, "readlink");
    symlinkSync("../../scripts/pre-commit", join(project.root, ".git/hooks/pre-commit"));
    await project.exits(3, "run");
    expect([project.git("status", "--porcelain"), project.git("show", "lineage/one:src/app.txt")]).toEqual([
      "",
      "hooked",
    ]);
  });

  test("a signer that cannot sign stops the run before an agent is paid", async () => {
    const project = new Project();
    shell(project, "git config gpg.program no-such-signer; git config commit.gpgsign true");
    expect((await project.exits(3, "run")).stderr).toContain("git cannot sign a commit");
    expect(project.turns()).toEqual([]);
  });

  test("git-crypt and LFS, with a large file that the agent commits twice", async (context) => {
    const project = building(
      `grep -x plain conf/app.ini; echo edited > conf/app.ini; test "$(wc -c < model.bin)" -eq 6000000
echo 1 >> model.bin; git commit -qam first; echo 2 >> model.bin; git commit -qam second`,
      { config: { steps: { build: {}, approve: {}, land: {} } } },
    );
    withPrograms(context, project, "git-lfs", "git-crypt");
    shell(project, "git lfs install; git-crypt init");
    const attributes = "conf/** filter=git-crypt\n*.bin filter=lfs -text\n";
    project.commit({
      ".gitattributes": attributes,
      "conf/app.ini": "plain\n",
      "model.bin": Buffer.alloc(6e6, 7),
    });
    await project.exits(3, "run");
    project.git("lfs", "fsck", "--objects", "lineage/one~2");
    await project.exits(0, "approve", "one");
    await project.exits(0, "run");
    expect([project.read("conf/app.ini"), project.read("model.bin").length]).toEqual(["edited\n", 6_000_004]);
    expect(project.git("cat-file", "blob", "main:conf/app.ini")).toContain("GITCRYPT");
  });

  test("a partial and shallow clone, whose objects are borrowed and outlast the user's gc", async (context) => {
    const project = building(
      `test -z "$(find .git/objects -type f ! -name alternates)"; git log --oneline; git show HEAD~:src/app.txt | grep -x second
echo a > src/a.txt; git add -A; git commit -qm a; git -C "$HOME/../repo" gc -q --prune=now; git commit -q --allow-empty -m b`,
    );
    withPrograms(context, project, "git-upload-pack");
    for (const text of ["second\n", "third\n"]) project.commit({ "src/app.txt": text });
    project.git("config", "uploadpack.allowFilter", "true");
    renameSync(project.root, join(project.scratch, "remote"));
    const from = [
      "clone",
      "-q",
      "--depth=2",
      "--filter=blob:none",
      `file://${project.scratch}/remote`,
      "repo",
    ];
    execFileSync("git", from, { cwd: project.scratch, env: project.env });
    await project.exits(0, "run");
    expect([project.turns().length, project.read("src/a.txt")]).toEqual([1, "a\n"]);
  });

  test("submodules, in which a commit that exists nowhere else does not land", async () => {
    const project = building(
      "cd lib; echo fix > fix.txt; git add -A; git commit -qm fix; if git push origin HEAD:refs/heads/x; then exit 1; fi",
    );
    shell(
      project,
      "git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib lib; git commit -qm sub; rm -rf ../lib",
    );
    await project.exits(1, "run");
    expect((await project.task("one")).reason).toContain(
      "lib is a submodule at a commit that exists only here",
    );
    expect(project.git("diff", "--name-only", "main...lineage/one")).toBe("src/one.txt");
    expect(readdirSync(join(project.root, ".git/lineage/set-aside"), { recursive: true }).join()).toContain(
      "lib/fix.txt",
    );
  });

  test("what a task or the tests leave in a submodule does not park the next", async () => {
    const project = building('[ "$LINEAGE_TASK" = two ] || touch lib/junk', {
      tasks: ["One", "Two"],
      config: { test: "touch lib/out.o" },
    });
    shell(
      project,
      "git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib lib; git commit -qm sub",
    );
    await project.exits(1, "run");
    expect(project.landed()).toEqual(["two"]);
  });

  test("what it lacks beside it is named", async () => {
    const project = new Project({ config: { test: "sh ../shared/check.sh" } });
    project.write({ "../shared/check.sh": "" });
    expect((await project.exits(1, "run")).stderr).toContain("it has no ../shared beside it");
  });
});

describe("nothing is lost", () => {
  test("when a person edits an idle clone", async () => {
    const project = new Project({ tasks: ["One", "Two"] });
    await project.exits(0, "run", "--task", "one");
    writeFileSync(join(project.turns()[0].directory, "my-fix.txt"), "mine");
    const { stderr } = await project.exits(0, "run");
    expect(project.read(`.git/${/lineage\/set-aside\S+/.exec(stderr)}`)).toBe("mine");
  });

  test("when the project is moved after a kill, while a copy of it takes nothing", async () => {
    const project = new Project({
      config: { steps: buildOnly() },
      agent: async ({ n, sh, mark, until }) => {
        if (n > 1) return;
        sh("echo a > src/a.txt; git add -A; git commit -qm a; echo b > src/b.txt");
        mark("begun");
        await until("never");
      },
    });
    const run = project.start(["run"]);
    await project.marked("begun");
    run.child.kill("SIGKILL");
    await run.done;
    await project.exits(0, "stop");
    const original = project.root;
    shell(project, "cp -R . ../copy");
    project.root = join(project.scratch, "copy");
    await project.lineage("doctor");
    project.root = join(project.scratch, "moved");
    renameSync(original, project.root);
    await project.exits(0, "run");
    expect(project.read("src/a.txt") + project.read("src/b.txt")).toBe("a\nb\n");
    // The checkout, the agent's clone and the clean checkout.
    expect(project.git("worktree", "list").split("\n")).toHaveLength(3);
  });
});

describe("settings", () => {
  const places = { root: "/work/shop", gitFolder: "/work/shop/.git" };

  test("git reads back what is written, whatever it holds", () => {
    const settings = [
      ["alias.x", '!echo "a\\b" # c\n\td '],
      ['url.git@a.b:"c".insteadof', "d;e"],
      ["core.bare", null],
    ];
    const file = join(scratchFolder(), "config");
    writeFileSync(file, settingsText(settings));
    const listed = execFileSync("git", ["config", "--file", file, "--list", "-z"], { encoding: "utf8" });
    expect(parseSettings(listed.split("\0").filter(Boolean))).toEqual(settings);
  });

  test.each([
    ["remote.origin.url", "https://me:secret@example.com/a", ["https://example.com/a"]],
    ["remote.origin.url", "../remote", ["/work/remote"]],
    ["http.https://example.com/.extraheader", "Authorization: secret", []],
    ["credential.helper", "store", []],
    ["core.worktree", "/work/shop", []],
    ["core.hookspath", "/work/shop/.githooks", [".githooks"]],
    ["core.hookspath", "/work/shop/.git/hooks", [".git/hooks"]],
    ["core.autocrlf", "input", ["input"]],
  ])("a clone gets %s = %s as %j", (key, value, given) => {
    expect(
      cloneSettings([[key, value]], places, true).flatMap(([each, text]) => (each === key ? [text] : [])),
    ).toEqual(given);
  });

  test.each([
    ["hook.lint.event", "post-checkout", "hook.lint.event="],
    ["filter.strip.clean", "./strip.sh", "filter.strip.clean=cd /work/shop && ./strip.sh"],
    ["merge.lock.driver", "npx merge-lock %A", "merge.lock.driver=git merge-file --marker-size=%L %A %O %B"],
  ])("beside a confined agent, %s runs none of its files", (key, value, override) => {
    expect(worktreeOverrides([[key, value]], places.root, true)).toContain(override);
  });
});
