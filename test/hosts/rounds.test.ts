// What follows a pull request's checks and comments, where both hosts are alike.
import { beforeEach, expect, test } from "vitest";
import { Host, projectWith, requireGh, states } from "../github/host.ts";
import { slowTest } from "../support/full.ts";

beforeEach(requireGh);

const agent = ({ n, write, prompt }) => {
  if (prompt.includes("Why this?")) return { replies: [{ id: "F1", text: "The task asks for it." }] };
  write(`src/part-${n}.txt`, "part\n");
  return {};
};

async function opened(config) {
  const project = projectWith({ config: { via: "pr", proof: "off", ...config }, agent });
  const host = await Host.withGh(project);
  await project.exits(3, "run");
  const moveBase = (name) => {
    const colleague = host.clone();
    colleague.commit({ [name]: "other\n" });
    colleague.git("push", "-q");
  };
  return { project, host, moveBase, tip: () => host.git("rev-parse", "lineage/one") };
}

test("a question is answered with no push, and a task whose rounds are spent parks and may still be merged", async () => {
  const { project, host, tip } = await opened({ feedback: { rounds: 1 } });
  const first = tip();
  const thread = host.comment("lineage/one", { body: "Why this?", file: "src/part-1.txt", line: 1 });
  await project.exits(3, "run");
  expect(host.posted("lineage/one")[0].body).toMatch(/^The task asks for it\.[^]*Nothing was changed/);
  expect(tip()).toBe(first);

  host.comment("lineage/one", { body: "Then change it", thread });
  expect((await project.json("run")).needs_you).toMatchObject([
    { kind: "parked", text: expect.stringContaining("has had 1 round of fixes") },
  ]);
  expect(host.posted("lineage/one")[1].body).toContain("needs a person");
  host.merge("lineage/one");
  const merged = await project.json("run");
  expect([merged.end, states(merged)]).toEqual(["done", { one: "done" }]);
  expect(merged.needs_you).toMatchObject([
    { kind: "unheard", text: expect.stringContaining("1 comment unanswered") },
  ]);
  expect([project.turns().length, project.git("status", "--short")]).toEqual([2, ""]);
});

slowTest(
  "a check that is red on the base is not sent back, and runs again once the base is mended",
  async () => {
    const { project, host, moveBase } = await opened({ feedback: true });
    for (const ref of ["main", "lineage/one"]) host.check(ref, "lint", "failed", "error: no");
    expect((await project.json("run")).tasks[0].reason).toContain(
      'Red on the base too, and so not sent back: "ci.yml / lint"',
    );
    moveBase("src/mended.txt");
    host.check("main", "lint", "passed");
    await project.exits(3, "run");
    expect(host.git("rev-parse", "lineage/one~")).toBe(host.git("rev-parse", "main"));
    expect(project.turns()).toHaveLength(1);
  },
);

slowTest("without `feedback`, a run that does not watch reads no check and no comment", async () => {
  const { project, host } = await opened({});
  host.check("lineage/one", "lint", "failed", "error: no");
  host.comment("lineage/one", { body: "Change it" });
  await project.exits(3, "run");
  expect([project.turns().length, host.posted("lineage/one")]).toEqual([1, []]);
  expect((await project.json("doctor")).checks.feedback.detail).toContain("add `feedback: true`");
});

for (const [how, log, run] of [
  ["merge", "base", slowTest],
  ["rebase", "base", slowTest],
  ["squash", "branch", slowTest],
  ["merge", "branch", slowTest],
])
  run(
    `a fix is added to the pull request, and after a ${how} with log: ${log} the whole task can be reverted`,
    async () => {
      const { project, host, moveBase, tip } = await opened({ feedback: true, log });
      const first = tip();
      host.check("lineage/one", "lint", "failed", "error: no");
      if (how !== "rebase") moveBase("src/other.txt");
      await project.exits(3, "run");
      expect(host.git("show", "--format=%s", "--name-only", "lineage/one", "--", "src")).toBe(
        "Fix the failed checks\n\nsrc/part-2.txt",
      );
      if (how !== "rebase") {
        moveBase("src/more.txt");
        await project.exits(3, "run");
      }
      expect(host.git("rev-list", "--first-parent", "main..lineage/one").split("\n").at(-1)).toBe(first);

      const head = tip();
      host.merge("lineage/one", how);
      const { tasks } = await project.json("run");
      expect(tasks).toMatchObject([{ state: "done", ...(how === "merge" && { commit: head }) }]);
      expect(
        project
          .git("ls-tree", "--name-only", `${log === "base" ? "main" : "lineage/log"}:.lineage/log`)
          .split("\n"),
      ).toHaveLength(1);
      await project.lineage("revert", "one", "--why", "It is not wanted");
      expect(host.git("diff", "--name-status", "main", "lineage/one--revert", "src")).toBe(
        "D\tsrc/part-1.txt\nD\tsrc/part-2.txt",
      );
    },
  );

slowTest("no round is paid for on a branch that somebody else has pushed to", async () => {
  const { project, host } = await opened({ feedback: true });
  project.script(() => ({ outcome: "blocked", why_stopped: "Which?" }));
  host.comment("lineage/one", { body: "Change it" });
  await project.exits(1, "run");
  const colleague = host.clone();
  colleague.git("switch", "-q", "lineage/one");
  colleague.commit({ "src/polish.txt": "polish\n" });
  colleague.git("push", "-q");
  await project.exits(0, "retry", "one");
  expect((await project.json("run")).tasks[0].reason).toContain("its round is not begun");
  host.merge("lineage/one");
  await project.exits(0, "run");
  expect(project.turns()).toHaveLength(2);
});

slowTest("a task is not sent back because an older release left its issue's hidden text in", async () => {
  const project = projectWith({ config: { backlog: { github: { label: "lineage" } }, via: "pr" }, agent });
  const host = await Host.withGh(project);
  host.issue("One", { body: "Like ![a screenshot](shot.png)" });
  await project.exits(3, "run");
  const journal = project.read(".git/lineage/journal.jsonl");
  expect(journal).toContain("![](shot.png)");
  project.write({ ".git/lineage/journal.jsonl": journal.replaceAll("![](", "![a screenshot](") });
  await project.exits(3, "run");
  expect(project.turns()).toHaveLength(1);
});

slowTest("a fix that the remote refused is not in the history of the one that it takes", async () => {
  const { project, host, tip } = await opened({ feedback: true });
  const first = tip();
  project.script(({ n, write }) => write("src/fix.txt", n === 2 ? "FORBIDDEN\n" : "fine\n") ?? {});
  project.write({
    "../origin.git/hooks/pre-receive":
      "#!/bin/sh\nread old new ref; ! git log -p $old..$new | grep -q FORBIDDEN\n",
  });
  host.comment("lineage/one", { body: "Change it" });
  expect((await project.json("run")).obstacle).toContain("lineage answer");
  await project.exits(0, "answer", "one", "Leave that word out");
  expect((await project.json("run")).obstacle).toBeNull();
  expect([host.git("rev-parse", "lineage/one~"), host.posted("lineage/one").length]).toEqual([first, 1]);
});
