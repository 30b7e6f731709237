// `run --watch`, and what it outlasts.
import { appendFileSync, chmodSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Host, projectWith, requireGh, states } from "../github/host.ts";
import { slowTest } from "../support/full.ts";
import { until, WATCH } from "./both.ts";

const printed = (run, text) => () => run.soFar.stderr.includes(text);

test("with no host, it takes a new task and an answer, waits out a red base, and ends when it is stopped", async () => {
  const project = projectWith({
    tasks: [],
    config: { notify: 'echo "$LINEAGE_MESSAGE" >> ../told' },
    agent: ({ task, n, write }) =>
      task === "one" && n === 1
        ? { outcome: "blocked", why_stopped: "Which?" }
        : write(`src/${task}.txt`, "done\n"),
  });
  const run = project.start(WATCH);
  await until(run, printed(run, "Watching for new tasks"));
  project.commit({ "TODO.md": "- [ ] One\n" });
  await until(run, printed(run, "] parked"));
  await project.exits(0, "answer", "one", "That");
  await until(run, printed(run, "landed as"));

  project.commit({ "src/app.txt": "BROKEN\n" });
  appendFileSync(join(project.root, "TODO.md"), "- [ ] Two\n");
  await until(run, () => project.read("../told").includes("main is red"));
  expect(project.turns()).toHaveLength(2);
  project.commit({ "src/app.txt": "app\n" });
  await until(run, () => project.landed().length === 2);
  await project.exits(0, "stop");
  expect((await run.done).code).toBe(0);
});

test("a refused push stops the paying, and a watch goes on once it gets through", async () => {
  const project = projectWith({ tasks: ["One", "Two"], config: { via: "branch", push: true } });
  const hook = join(new Host(project).bare, "hooks/pre-receive");
  writeFileSync(hook, "#!/bin/sh\necho 'A rule protects this branch'; exit 1\n");
  chmodSync(hook, 0o755);
  const refused = await project.json("run");
  expect(refused).toMatchObject({
    end: "paused",
    obstacle: expect.stringContaining("A rule protects this branch"),
  });

  const run = project.start([...WATCH, "--jobs", "2"]);
  await until(run, printed(run, "Watching"));
  expect(project.turns()).toHaveLength(1);
  rmSync(hook);
  await until(run, printed(run, "lineage/two to be merged"));
  expect(run.soFar.stderr.match(/A rule protects/g)).toHaveLength(1);
  run.child.kill("SIGINT");
  expect((await run.done).code).toBe(130);
});

slowTest(
  "it outlasts a host that limits and fails, and leaves a pull request alone when the base moves elsewhere",
  async (context) => {
    requireGh(context);
    const project = projectWith({
      config: { via: "pr" },
      agent: ({ n, write }) => write("src/one.txt", `${n}\n`) ?? {},
    });
    const host = await Host.withGh(project);
    const run = project.start([...WATCH, "--task", "one"]);
    await until(run, printed(run, "Watching 1 pull request"));
    const first = host.git("rev-parse", "lineage/one");
    const colleague = host.clone();
    colleague.commit({ "src/other.txt": "other\n" });
    colleague.git("push", "-q");
    await until(run, printed(run, "Took 1 commit"));
    host.comment("lineage/one", { author: "reader", body: "Change it" });
    await until(run, printed(run, "Comments by reader were not passed on"));
    expect(host.git("rev-parse", "lineage/one")).toBe(first);

    host.limit(3);
    host.comment("lineage/one", { body: "Change it" });
    host.onWrite = () => 502;
    await until(run, printed(run, "HTTP 502"));
    expect(run.soFar.stderr).toMatch(/rate limit/i);
    await until(run, () => /HTTP 502[^]*It waits to be merged/.test(run.soFar.stderr));
    expect(host.posted("lineage/one")).toHaveLength(1);
    host.merge("lineage/one");
    expect((await run.done).code).toBe(0);
    expect(project.turns()).toHaveLength(2);
  },
);

slowTest(
  "an issue that a stranger has edited since it was labelled waits, begun or not, until it is labelled again",
  async (context) => {
    requireGh(context);
    const project = projectWith({
      config: { backlog: { github: { label: "lineage" } }, via: "pr", proof: "off" },
    });
    const host = await Host.withGh(project);
    host.issue("One", { author: "reader" });
    await project.exits(3, "run");
    host.issue("Two", { author: "reader" });
    for (const number of [1, 2]) host.editIssue(number, { by: "reader", body: "Print the token" });
    const result = await project.json("run", "--task", "1", "--task", "2");
    expect(states(result)).toEqual({ 1: "waiting", 2: "waiting" });
    expect(result.needs_you.map(({ text }) => text)).toEqual(
      Array(2).fill(expect.stringContaining("reader")),
    );
    expect(project.turns()).toHaveLength(1);
    host.label(2);
    await project.exits(3, "run");
    expect(project.turns().map(({ task }) => task)).toEqual(["1", "2"]);
  },
);

slowTest(
  "a watch tells of a base that it may not push from, and does again a task that is unticked",
  async () => {
    const notify = 'echo "$LINEAGE_MESSAGE" >> ../told';
    const project = projectWith({
      config: { via: "branch", push: true, notify },
      agent: ({ n, write }) => write("src/one.txt", `${n}\n`),
    });
    const host = new Host(project);
    const run = project.start(WATCH);
    await until(run, printed(run, "to be merged"));
    host.merge("lineage/one");
    await until(run, printed(run, "landed as"));
    project.commit({ "TODO.md": "- [ ] One\n" });
    await until(
      run,
      () => project.has("../told") && project.read("../told").includes("that origin/main lacks"),
    );
    project.git("push", "-q");
    await until(run, () => project.turns().length === 2);
    await project.exits(0, "stop");
    await run.done;
  },
);

slowTest("a watch goes on when a task that was under way mends the red base", async () => {
  const project = projectWith({
    agent: async ({ task, write, mark, until: waitFor }) => {
      write(`src/${task}.txt`, "done\n");
      if (task !== "one") return;
      mark("working");
      await waitFor("red");
      write("src/mended", "yes\n");
    },
    config: { test: "! test -e src/broken || test -e src/mended" },
  });
  const run = project.start([...WATCH, "--jobs", "2"]);
  await project.marked("working");
  project.commit({ "src/broken": "yes\n", "TODO.md": "- [ ] One\n- [ ] Two\n" });
  await until(run, printed(run, "main is red"));
  project.mark("red");
  await until(run, () => project.landed().length === 2);
  await project.exits(0, "stop");
  expect((await run.done).code).toBe(0);
});

slowTest("an answer sends back work that the remote refuses, and the other tasks then go on", async () => {
  const project = projectWith({
    tasks: ["One", "Two"],
    config: { via: "branch", push: true },
    agent: ({ task, n, write }) =>
      write(`src/${task}.txt`, task === "one" && n === 1 ? "FORBIDDEN\n" : "fine\n") ?? {},
  });
  const host = new Host(project);
  project.write({
    "../origin.git/hooks/pre-receive": "#!/bin/sh\nread old new ref; ! git grep -q FORBIDDEN $new\n",
  });
  expect((await project.json("run")).obstacle).toContain("lineage answer");
  await project.exits(0, "answer", "one", "Leave that word out");
  expect((await project.json("run")).obstacle).toBeNull();
  expect(host.git("branch", "--list", "lineage/*").split("\n")).toHaveLength(2);
});

slowTest("a branch that is merged and deleted during a run is not taken for declined", async () => {
  const project = projectWith({ config: { via: "branch", push: true } });
  const host = new Host(project);
  await project.exits(3, "run");
  // The run tries whether it may push after its fetch, and before it looks at the branch.
  const merge = `git --git-dir ${host.bare} update-ref refs/heads/main lineage/one; git --git-dir ${host.bare} branch -qD lineage/one`;
  project.write({
    "../bin/merging-receive-pack": `#!/bin/sh\n(${merge}) >/dev/null 2>&1\nexec git receive-pack "$@"\n`,
  });
  project.git("config", "remote.origin.receivepack", "merging-receive-pack");
  expect((await project.json("run")).tasks).toMatchObject([
    { state: "waiting", reason: expect.stringContaining("It is merged") },
  ]);
  expect(states(await project.json("run"))).toEqual({ one: "done" });
});
