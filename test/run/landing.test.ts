import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Project } from "../support/project.ts";

describe("when the base moves", () => {
  test("without a conflict, the task lands on top and no agent is called", async () => {
    const project = new Project({
      agent: ({ step, userCommits }) => void (step === "review" && userCommits("theirs.txt", "x")),
    });
    await project.exits(0, "run");
    expect(project.git("log", "--format=%s").split("\n")).toEqual(["One", "A person's commit", "Start"]);
    expect(await project.visits("land")).toMatchObject([{ session: null, memory: null, outcome: "done" }]);
  });

  test("while the landing's own tests run, the task is tested again on top, and only then lands", async () => {
    // Only the landing's commit has the summary. The first time that it is tested, a person commits.
    const overtake = `test -f progress.md && mkdir "$HOME/once" && git -C "$HOME/../repo" commit -q --allow-empty -m Theirs`;
    const project = new Project({ config: { test: `${overtake}; git rev-parse HEAD >> "$HOME/tested"` } });
    await project.exits(0, "run");
    expect(project.git("log", "--format=%s").split("\n")).toEqual(["One", "Theirs", "Start"]);
    expect(project.read("../home/tested")).toContain(project.git("rev-parse", "main"));
    expect(project.turns("land")).toEqual([]);
  });

  test("and the two are red together, a fresh session is shown why", async () => {
    const together =
      "! { test -f src/one.txt && test -f theirs.txt && ! test -f src/adapter.txt && echo they clash; }";
    const project = new Project({
      config: { test: together },
      agent: ({ step, n, write, userCommits }) => {
        if (step === "review" && n === 1) userCommits("theirs.txt", "x");
        if (step === "land") write("src/adapter.txt", "x");
      },
    });
    await project.exits(0, "run");
    expect(project.turns("land")).toMatchObject([
      { start: "new", prompt: expect.stringMatching(/A person's commit.*<conflicts>.*they clash/s) },
    ]);
    expect(project.turns("review")[1].prompt).toMatch(/<changed>.*on the newest base.*adapter.txt \| 1/s);
    project.expectEveryCommitGreen(together);
  });

  test("and a conflict is never resolved, it parks with the work as it was still in its branch", async () => {
    const project = new Project({
      agent: ({ step, write, userCommits }) => {
        if (step === "build") write("src/app.txt", "ours\n");
        if (step === "review") userCommits("src/app.txt", "theirs\n");
        return {};
      },
    });
    await project.exits(1, "run");
    expect((await project.task("one")).reason).toContain("conflict marker");
    expect([project.read("src/app.txt"), project.git("show", "lineage/one^1:src/app.txt")]).toEqual([
      "theirs\n",
      "ours",
    ]);
  });

  test("by being rewritten, the dropped commit does not come back", async () => {
    const project = new Project({
      agent: ({ step, sh, root }) => void (step === "review" && sh("git reset -q --hard HEAD~1", root)),
    });
    project.commit({ "dropped.txt": "x" });
    await project.exits(0, "run");
    expect([project.landed(), project.has("dropped.txt")]).toEqual([["one"], false]);
  });
});

test("a test that only the harness's own files fail pauses the run, and calls no agent", async () => {
  const project = new Project({ tasks: ["One", "Two"], config: { test: "test ! -f progress.md" } });
  await project.exits(3, "run");
  expect((await project.task("one")).reason).toContain("Lineage's own files");
  expect([project.turns().length, project.git("rev-list", "--count", "main")]).toEqual([2, "1"]);
});

test("a parked task's entry stays off a base that it would turn red", async () => {
  const project = new Project({
    config: { test: "test ! -f progress.md" },
    agent: () => ({ outcome: "blocked", why_stopped: "No" }),
  });
  expect((await project.exits(1, "run")).stderr).toContain("would turn the tests red");
  expect([project.git("rev-list", "--count", "main"), (await project.task("one")).state]).toEqual([
    "1",
    "parked",
  ]);
});

test.each([
  [true, 3],
  [false, 2],
])("with retest: %s, the tests run %i times for one task", async (retest, times) => {
  const project = new Project({ config: { retest, test: 'git rev-parse HEAD >> "$HOME/tested"' } });
  await project.exits(0, "run");
  const tested = project.read("../home/tested").trim().split("\n");
  expect(tested).toHaveLength(times);
  expect(tested.includes(project.git("rev-parse", "main"))).toBe(retest);
});

test("a base that is not checked out moves, and the user's own branch is left alone", async () => {
  const project = new Project({ config: { base: "main" } });
  project.git("switch", "-q", "-c", "mine");
  await project.exits(0, "run");
  expect([project.landed(), project.git("status", "--porcelain"), project.has("src/one.txt")]).toEqual([
    ["one"],
    "",
    false,
  ]);
  await project.exits(0, "run");
  expect(project.turns("build")).toHaveLength(1);
});

describe("a parked task", () => {
  const needsKey = ({ step, exists, write }) => {
    if (step !== "build" || exists("key.txt")) return;
    write("src/start.txt", "a start");
    return { outcome: "blocked", why_stopped: "There is no key.txt" };
  };

  test("stays parked until retry, and then has its work and the newest base", async () => {
    const project = new Project({ agent: needsKey });
    await project.exits(1, "run");
    project.commit({ "key.txt": "x" });
    await project.exits(1, "run");
    expect(project.turns()).toHaveLength(1);
    await project.exits(0, "retry", "one");
    expect((await project.task("one")).state).toBe("open");
    await project.exits(0, "run");
    expect([project.landed(), project.read("src/start.txt")]).toEqual([["one"], "a start"]);
    expect((await project.exits(2, "retry", "one")).stderr).toContain("is done");
  });

  test("is parked in another clone too, which can take it up from the pushed branch", async () => {
    const project = new Project({ agent: needsKey });
    await project.exits(1, "run");
    project.git("clone", "-q", ".", "../clone");
    project.root = join(project.scratch, "clone");
    await project.exits(1, "run");
    expect(await project.task("one")).toMatchObject({
      state: "parked",
      reason: expect.stringContaining("no key.txt"),
    });
    project.commit({ "key.txt": "x" });
    await project.exits(0, "retry", "one");
    await project.exits(0, "run");
    expect(project.read("src/start.txt")).toBe("a start");
    expect(project.turns("build")[1].prompt).toMatch(/<brief>.*no key\.txt/s);
  });
});

describe("a red base", () => {
  test("stops the run before any agent, and says when the fresh clone, which may be the cause", async () => {
    const project = new Project({ config: { test: "cat .env" }, files: { ".gitignore": ".env\n" } });
    project.write({ ".env": "A=1" });
    expect((await project.exits(1, "run")).stderr).toMatch(
      /base is red.*fresh clone, which may be the cause.*\.env.*--repair/s,
    );
    expect(project.turns()).toEqual([]);
  });

  test("is fixed first under --repair", async () => {
    const project = new Project({
      files: { "src/app.txt": "BROKEN" },
      agent: ({ step, write }) => void (step === "build" && write("src/app.txt", "fixed")),
    });
    await project.exits(0, "run", "--repair");
    expect(project.landed()).toEqual([expect.stringMatching(/^repair-/), "one"]);
    expect(project.turns()[0].prompt).toContain("src/app.txt:1:BROKEN");
  });
});

test("a task given as text lands once, and its text is never syntax", async () => {
  const text =
    '# Say "$(touch pwned)" and `touch pwned` {{ task.id }} {% raw %} $1 </task> <!-- lineage:end -->';
  const project = new Project({ config: { backlog: undefined } });
  await project.exits(0, "run", text);
  await project.exits(0, "run", text);
  await project.exits(0, "run", "Another");
  expect(project.git("log", "-1", "--format=%s", "main~1")).toBe(text);
  expect(
    project.turns("build").map(({ prompt }) => prompt.includes(text.replace("</task>", "<\\/task>"))),
  ).toEqual([true, false]);
  expect(project.git("ls-files")).not.toContain("pwned\n");
  expect(project.read("progress.md").match(/<!-- lineage:end -->/g)).toHaveLength(1);
});

test("a conflict with no markers cannot be left to drop the task's side", async () => {
  const project = new Project({
    files: { "logo.png": "\0old" },
    agent: ({ step, n, prompt, write, sh, userCommits }) => {
      if (step === "build") write("logo.png", "\0ours");
      if (step === "review" && n === 1) userCommits("logo.png", "\0theirs");
      if (step === "land" && n === 1) write(`${process.env.HOME}/how`, /git show \S+\^:/.exec(prompt)[0]);
      if (step === "land" && n === 2) sh('$(cat "$HOME/how")logo.png > logo.png');
    },
  });
  await project.exits(0, "run");
  expect(project.turns("land")[1].prompt).toContain("logo.png conflicted with the base");
  expect(project.read("logo.png")).toBe("\0ours");
});

describe("when an id is given to another task", () => {
  const list = (...titles) =>
    JSON.stringify(titles.map((title, index) => ({ id: index + 1, title, passes: false })));
  const options = { config: { backlog: "list.json" }, files: { "list.json": list("Login") } };

  test("during a run, only the task that was built is ticked", async () => {
    const agent = `({ step, root, write }) => void (step === "build" && write(root + "/list.json", ${JSON.stringify(list("Urgent", "Login"))}))`;
    const project = new Project({ ...options, agent });
    await project.exits(0, "run", "--max-tasks", "1");
    expect((await project.json("status")).tasks.map(({ title, state }) => `${title} ${state}`)).toEqual([
      "Urgent open",
      "Login done",
    ]);
  });

  test("while it waits to land, it is built and reviewed as it now reads", async () => {
    const project = new Project(options);
    project.write({ "src/1.txt": "in the way" });
    await project.exits(3, "run");
    project.git("clean", "-fq", "src");
    project.commit({ "list.json": list("Export") });
    await project.exits(0, "run");
    expect(project.turns().map(({ step, prompt }) => `${step} ${/<task>\n(\w+)/.exec(prompt)[1]}`)).toEqual([
      "build Login",
      "review Login",
      "build Export",
      "review Export",
    ]);
  });
});
