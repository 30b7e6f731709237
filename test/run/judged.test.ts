// What a reviewer and a person are shown, and when they are asked again.
import { expect, test } from "vitest";
import { Project } from "../support/project.ts";

const part = (prompt: string, name: string) => new RegExp(`<${name}>\n(.*)</${name}>`, "s").exec(prompt)?.[1];

test("a resolution that drops the base's side is shown to the reviewer, and does not land", async () => {
  const project = new Project({
    agent: ({ step, n, prompt, write, userCommits }) => {
      if (step === "build") write("src/app.txt", n === 1 ? "ours\n" : "theirs\nours\n");
      if (step === "review" && n === 1) userCommits("src/app.txt", "theirs\n");
      if (step === "land") write("src/app.txt", "ours\n");
      const dropped = step === "review" && /<changed>.*\n-theirs\n/s.test(prompt);
      return { findings: dropped ? [{ severity: "blocker", text: "Their line is gone" }] : [] };
    },
  });
  const { stdout, stderr } = await project.exits(0, "run");
  expect(project.turns().map(({ step }) => step)).toEqual([
    "build",
    "review",
    "land",
    "review",
    "build",
    "review",
  ]);
  const [first, second] = project.turns("review").map(({ prompt }) => prompt);
  expect(first).not.toContain("asked again");
  expect(part(second, "changed")).toMatch(
    /"land" settled a conflict with the base in src\/app.txt.*\n-<{7}.*\n-theirs\n-={7}\n ours\n/s,
  );
  expect(part(second, "diff")).toContain("-theirs\n+ours");
  expect(stdout + stderr).toContain("asked again");
  expect(project.turns("build")[1].prompt).toContain("Their line is gone");
  expect(project.read("src/app.txt")).toBe("theirs\nours\n");
});

test("a person approves again what was changed after their approval, and a kill does not skip them", async () => {
  const project = new Project({
    config: { steps: { build: null, review: null, approve: null, land: null } },
    agent: async ({ step, n, write, mark, until }) => {
      if (step !== "review") write("src/app.txt", `${step}\n`);
      if (step !== "review" || n !== 2) return {};
      mark("reviewing");
      await until("never");
      return {};
    },
  });
  await project.lineage("run");
  await project.exits(0, "approve", "one");
  project.commit({ "src/app.txt": "theirs\n" });
  const { child, done } = project.start(["run"]);
  await project.marked("reviewing");
  child.kill("SIGKILL");
  await done;
  await project.lineage("run");
  expect(part(project.turns("review")[2].prompt, "changed")).toContain("+land");
  expect([project.landed(), (await project.task("one")).reason]).toEqual([
    [],
    expect.stringMatching(/approval at "approve" again.*settled a conflict/),
  ]);
  await project.exits(0, "approve", "one");
  await project.exits(0, "run");
  expect(project.read("src/app.txt")).toBe("land\n");
});

test("a proposal that comes to conflict is pushed again only once it is approved again", async () => {
  const project = new Project({
    config: { via: "branch", push: true, steps: { build: null, approve: null, land: null } },
    agent: ({ step, write }) => {
      write("src/app.txt", `${step}\n`);
      return {};
    },
  });
  project.git("init", "-q", "--bare", "../remote.git");
  project.git("remote", "add", "origin", "../remote.git");
  const pushed = () => project.git("-C", "../remote.git", "show", "lineage/one:src/app.txt");
  const approveAndRun = async () => {
    await project.exits(0, "approve", "one");
    await project.exits(3, "run");
  };
  project.git("push", "-q", "origin", "main");
  await project.exits(3, "run");
  await approveAndRun();
  project.commit({ "src/app.txt": "theirs\n" });
  project.git("push", "-q", "origin", "main");
  await project.exits(3, "run");
  expect([pushed(), (await project.task("one")).reason]).toEqual(["build", expect.stringContaining("again")]);
  await approveAndRun();
  expect(pushed()).toBe("land");
  project.git("merge", "-q", "--ff-only", "lineage/one");
  await project.exits(0, "run");
  expect(project.landed()).toEqual(["one"]);
});
