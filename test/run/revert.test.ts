import { expect, test } from "vitest";
import { Host, projectWith, requireGh, states } from "../github/host.ts";
import { slowTest } from "../support/full.ts";
import { Sandbox } from "../support/project.ts";

test.for(["base", "branch"])(
  "with log: %s, a reverted task is parked in every clone, and is built again only on a retry that is told why",
  async (log) => {
    const repo = projectWith({
      tasks: ["One", "Two"],
      config: { log },
      agent: ({ task, write }) => {
        write(`src/${task}.txt`, "work\n");
        if (task === "two") return {};
        write("src/app.txt", "app, with one\n");
        return { keep: [{ what: "The first file", why: "It is read", paths: ["src/one.txt"] }] };
      },
    });
    await repo.exits(0, "run");
    const [first, before] = repo.git("rev-parse", "main~", "main").split("\n");
    repo.write({ "TODO.md": `${repo.read("TODO.md")}\nA note.\n`, "src/two.txt": "mine\n" });

    const why = "It slowed the start by `$(date)` {{ seconds }}";
    const result = await repo.json("revert", "One", "--why", why);
    expect(result).toMatchObject({ reverted: first, files: ["src/app.txt", "src/one.txt"], branch: null });
    expect(repo.git("rev-parse", "main", "main~").split("\n")).toEqual([result.commit, before]);
    expect(repo.git("log", "-1", "--format=%B")).toMatch(
      `Revert "One"\n\nThis reverts commit ${first}.\n\n${why}\n\nLineage-Reverted: one`,
    );
    expect(repo.git("diff", "--name-only", `${first}~`, "main", "--", "src")).toBe("src/two.txt");
    expect(repo.git("show", "main:TODO.md")).toBe("- [ ] One\n- [x] Two");
    expect(repo.read("TODO.md")).toBe("- [ ] One\n- [x] Two\n\nA note.\n");
    expect(repo.read("src/two.txt")).toBe("mine\n");

    const clone = new Sandbox();
    clone.git("clone", "-q", repo.root, ".");
    const parked = [{ state: "parked", reason: `Reverted: ${why}.` }, { state: "done" }];
    expect((await clone.json("status")).tasks).toMatchObject(parked);
    expect(await clone.json("pickup", "one")).toMatchObject({
      summary: expect.stringContaining(why),
      keep: [],
    });
    expect((await repo.json("run")).tasks).toMatchObject(parked);

    // As a kill leaves it when the base has moved, and the user's copy has yet to follow.
    repo.write({ "TODO.md": "- [x] One\n- [x] Two\n" });
    expect(await repo.json("revert", "one", "--why", why)).toMatchObject({
      commit: null,
      entry: result.entry,
    });
    expect((await repo.exits(2, "revert", "one", "--why", why)).stderr).toContain("already reverted");

    await repo.exits(0, "retry", "one");
    await repo.exits(0, "run");
    expect(repo.turns().map(({ task }) => task)).toEqual(["one", "two", "one"]);
    expect(repo.turns().at(-1).prompt).toContain(`Why it stopped: Reverted: ${why}`);
    expect(repo.turns().at(-1).prompt).toContain(`git show ${first.slice(0, 10)}`);
    await repo.exits(0, "revert", "one", "--why", "Still slow");
    expect([repo.has("src/one.txt"), repo.landed()]).toEqual([false, ["one", "two", "one"]]);
  },
);

test("a revert that conflicts, breaks a keep, turns the tests red or meets an edit changes nothing", async () => {
  const repo = projectWith({
    tasks: ["One", "Two", "Three", "Four"],
    config: { test: "test -e src/two.txt || ! grep -l two.txt src/*" },
    agent: ({ task, write }) => {
      write(`src/${task}.txt`, task === "four" ? "needs two.txt\n" : "work\n");
      if (task !== "four") return {};
      write("src/one.txt", "reworked\n");
      return { keep: [{ what: "The third file", why: "Four reads it", paths: ["src/three.txt"] }] };
    },
  });
  await repo.exits(0, "run");
  const tip = repo.git("rev-parse", "main");
  repo.write({ "TODO.md": `${repo.read("TODO.md")}- [ ] Five\n`, "src/four.txt": "mine\n" });
  const changes = repo.git("diff");
  for (const [task, why, error] of [
    ["one", "No", /conflicts with later work, in src\/one.txt.*Revert four first/s],
    ["two", "No", /without its work.*src\/four.txt/s],
    ["three", "No", /src\/three.txt: The third file.*--resolves "k-/s],
    ["four", "No", /uncommitted src\/four.txt/],
    ["five", "No", /is open, and has not landed/],
    ["for", "No", /no task "for".*four/s],
    ["one", " ", /--why is empty/],
  ])
    expect((await repo.exits(2, "revert", task, "--why", why)).stderr).toMatch(error);
  expect([repo.git("rev-parse", "main"), repo.git("diff")]).toEqual([tip, changes]);
  expect(repo.git("status", "--porcelain").split("\n")).toHaveLength(2);
});

slowTest(
  "via: pr, a squashed task's revert is a pull request, and its issue is reopened after the merge",
  async (context) => {
    requireGh(context);
    const repo = projectWith({ config: { via: "pr", backlog: { github: { label: "lineage" } } } });
    const host = await Host.withGh(repo);
    host.issue("Add a cache");
    await repo.exits(3, "run");
    host.merge("lineage/1");

    const revert = () => repo.json("revert", "1", "--why", "It fixes #7 badly, @ana");
    await revert();
    expect(await revert()).toMatchObject({ branch: "lineage/1--revert", url: host.pulls[1].html_url });
    expect(host.pulls).toHaveLength(2);
    expect(host.pulls[1].body).not.toMatch(/fixes #7|@ana/);
    expect([repo.git("rev-parse", "main"), host.issues[0].state]).toEqual([
      host.git("rev-parse", "main"),
      "closed",
    ]);

    host.merge("lineage/1--revert");
    expect(await revert()).toMatchObject({ commit: null, files: ["src/1.txt"] });
    expect([repo.has("src/1.txt"), host.issues[0].state]).toEqual([false, "open"]);
    expect(states(await repo.json("run"))).toEqual({ 1: "parked" });
  },
);

slowTest("a clone that learns of its task's merge only after the revert leaves it parked", async () => {
  const repo = projectWith({ config: { via: "branch", push: true, log: "branch" } });
  const host = new Host(repo);
  await repo.exits(3, "run");
  host.merge("lineage/one");
  const colleague = host.clone();
  await colleague.exits(0, "revert", "one", "--why", "Too slow");
  expect(states(await colleague.json("status"))).toEqual({ one: "done" });
  host.merge("lineage/one--revert");
  // The run brings in the untick itself, and must not take it for a hook's doing.
  expect([states(await colleague.json("run")), colleague.read("TODO.md")]).toEqual([
    { one: "parked" },
    "- [ ] One\n",
  ]);

  repo.git("pull", "-q");
  expect(states(await repo.json("status"))).toEqual({ one: "parked" });
  expect(states(await repo.json("run"))).toEqual({ one: "parked" });
  expect([repo.has("src/one.txt"), repo.git("status", "--porcelain")]).toEqual([false, ""]);
});
