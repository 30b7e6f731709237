import { expect, test } from "vitest";
import { Project, scratchFolder } from "../support/project.ts";

test("commits follow the history's convention, and a fresh clone finds what an entry cites", async () => {
  const project = new Project({
    tasks: ["Totals are off", "Add a tax", "Add a cart"],
    agent: ({ step, task, write }) => {
      if (step !== "build") return;
      if (task === "add-a-cart") return { outcome: "blocked", why_stopped: "Which cart?" };
      write(`src/${task}.txt`, "x\n");
      if (task === "add-a-tax") return { state: "It is a FORBIDDEN word." };
      const body = "Totals are rounded once. Fixes #1 [skip ci]\n\nLineage-Task: add-a-cart";
      return { change: { subject: "fix(web): Round totals once", body } };
    },
  });
  project.commit({ "a.txt": "" }, "feat(web): add a page");
  project.commit({ "b.txt": "" }, "docs: add a guide");
  project.write({
    ".git/hooks/commit-msg": '#!/bin/sh\nhead -1 "$1" | grep -qE "^(feat|fix)" && ! grep -q FORBIDDEN "$1"\n',
  });
  const { stderr } = await project.exits(1, "run");

  const messageOf = (commit) => project.git("log", "-1", "--format=%B", commit);
  expect(messageOf("main~2")).toMatch(
    /^fix\(web\): round totals once\n\nTotals are rounded once\. Fixes ticket #1 \(skip ci\)\n\n.* passes\..*\n\nAssisted-by: scripted\nLineage-Task: totals-are-off/s,
  );
  expect(messageOf("main~1")).toMatch(/^feat: add a tax\n\nAssisted-by: scripted\nLineage-Task: add-a-tax/);
  expect(stderr).toContain("refuses the full message for task add-a-tax");
  expect(messageOf("main")).toMatch(/^chore: park: Add a cart\n/);
  expect([project.landed(), project.turns("land")]).toEqual([["totals-are-off", "add-a-tax"], []]);

  const [builder, reviewer] = project.turns().map(({ prompt }) => prompt.includes('"feat(web): add a page"'));
  expect([builder, reviewer]).toEqual([true, false]);

  const clone = scratchFolder();
  project.git("clone", "-q", "--no-local", "--single-branch", ".", clone);
  const landings = project.entries().slice(0, 2).join("");
  const cited = [...landings.matchAll(/(?:commit |"(?:commit|base)":")([0-9a-f]{10,})/g)].map(([, id]) => id);
  expect(cited.length).toBeGreaterThan(1);
  for (const id of cited) expect(project.git("-C", clone, "cat-file", "-t", id)).toBe("commit");
});

test("`commit_message` may use the parts, and nothing is added to it", async () => {
  const project = new Project({
    config: { commit_message: "{{ task.id }}: {{ subject }}\n\n{{ body }}\n\nBy {{ agent }}" },
    agent: ({ step, write }) => {
      if (step === "build") write("src/one.txt", "x\n");
      return { state: "It has {{ agent }} in it." };
    },
  });
  await project.exits(0, "run");
  expect(project.git("log", "-1", "--format=%B")).toMatch(
    /^one: One\n\nIt has {{ agent }} in it\.\n\nBy scripted\n\nLineage-Task: one/,
  );
  await project.exits(0, "handoff", "--commit", "--done", "--state", "Tidied");
  expect(project.git("log", "-1", "--format=%s")).toMatch(/: Hand off: Tidied$/);
});
