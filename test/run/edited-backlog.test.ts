import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, Sandbox } from "../support/project.ts";

const QUICK = { steps: { build: {}, land: {} } };
const states = async (project) =>
  (await project.json("status")).tasks.map(({ id, state }) => `${id} ${state}`);

test("a parked task keeps its id and work through an edit, and so does every command and another clone", async () => {
  const project = new Project({
    config: QUICK,
    tasks: ["Take paymnets", 'Ship\n  - Depends on: "Take paymnets"'],
    agent: ({ task, n, write }) => {
      if (task === "ship" || n > 1) return;
      write("src/half.txt", "half\n");
      return { outcome: "blocked", why_stopped: "Stripe or Adyen?" };
    },
  });
  await project.exits(1, "run");
  const edited = (mark) =>
    `- [${mark}] Take payments\n  Use Adyen\n- [ ] Ship\n  - Depends on: "Take payments"\n`;
  project.write({ "TODO.md": edited(" ") });
  expect((await project.json("tasks")).tasks).toMatchObject([
    { id: "take-paymnets", title: "Take payments", description: "Use Adyen" },
    { id: "ship", depends_on: ["take-paymnets"] },
  ]);

  await project.exits(0, "retry", "take");
  await project.exits(0, "run", "--task", "take-p");
  expect(project.turns().at(-1).prompt).toContain("Use Adyen");
  expect(project.git("log", "-1", "--format=%s")).toBe("Take payments");
  expect([project.landed(), project.has("src/half.txt")]).toEqual([["take-paymnets"], true]);
  expect(project.read("TODO.md")).toBe(edited("x"));
  expect(project.git("show", "main:TODO.md")).toMatch(/^- \[x\] Take paymnets\n- \[ \] Ship/);

  const commit = project.git("rev-parse", "main");
  project.commit({ "TODO.md": edited("x") });
  const clone = new Sandbox();
  clone.git("clone", "-q", join(project.root), ".");
  expect((await clone.json("status")).tasks[0]).toMatchObject({ id: "take-paymnets", state: "done", commit });

  await clone.exits(0, "revert", "take", "--why", "Wrong provider");
  expect(clone.read("TODO.md")).toBe(edited(" "));
  expect(await states(clone)).toEqual(["take-paymnets parked", "ship waiting"]);
});

test("a title corrected after a missed tick is done, and a like title in a ticked task's place is not", async () => {
  const project = new Project({
    config: QUICK,
    tasks: ["Add a contact page"],
    // The user's copy lacks the second task as it lands, so no tick can be made.
    agent: ({ task, root, write }) => {
      if (task === "shpi-it") write(`${root}/TODO.md`, "- [x] Add a contact page\n");
    },
  });
  project.write({ "TODO.md": "- [ ] Add a contact page\n- [ ] Shpi it\n" });
  await project.exits(0, "run");
  project.write({ "TODO.md": "- [ ] Add a contract page\n- [ ] Ship it\n" });
  expect(await states(project)).toEqual(["add-a-contract-page open", "shpi-it done"]);

  await project.exits(0, "run", "--task", "ship");
  expect(project.read("TODO.md")).toBe("- [ ] Add a contract page\n- [x] Ship it\n");
  expect(project.turns()).toHaveLength(2);
  expect((await project.exits(2, "logs", "add-a-cont")).stderr).toContain(
    '"add-a-cont" fits 2 tasks: add-a-contact-page (Add a contact page), add-a-contract-page (Add a contract page).',
  );
});

test("a typo fixed and a line added during the build reach the task, which lands once", async () => {
  const project = new Project({
    config: QUICK,
    tasks: ["Take paymnets"],
    agent: ({ n, root, write }) => {
      write(`${root}/TODO.md`, `- [ ] Take payments\n${n > 1 ? "  Use Adyen\n" : ""}`);
    },
  });
  const { stderr } = await project.exits(0, "run", "--jobs", "2");
  expect(stderr).not.toContain("renamed or removed");
  expect(project.turns().map(({ task }) => task)).toEqual(Array(3).fill("take-paymnets"));
  expect(project.turns().at(-1).prompt).toContain("Use Adyen");
  expect(project.landed()).toEqual(["take-paymnets"]);
  expect(project.read("TODO.md")).toBe("- [x] Take payments\n  Use Adyen\n");
  expect(project.git("show", "main:TODO.md")).toBe("- [x] Take paymnets");
  expect(await states(project)).toEqual(["take-paymnets done"]);
});

test("words added to a numbered task's title reach it, and it lands once", async () => {
  const project = new Project({
    config: QUICK,
    tasks: ["T001 Add paging"],
    agent: ({ n, userCommits }) => {
      if (n === 1) userCommits("TODO.md", "- [ ] T001 Add paging, from page one\n");
    },
  });
  await project.exits(0, "run");
  expect(project.turns().map(({ prompt }) => prompt.includes("from page one"))).toEqual([false, true]);
  expect(project.landed()).toEqual(["T001"]);
  expect(project.git("show", "main:TODO.md")).toBe("- [x] T001 Add paging, from page one");
});

test("a line that only the base has under a task reaches it before it is ticked", async () => {
  const project = new Project({
    config: { ...QUICK, base: "main" },
    agent: ({ n, root, sh, userCommits }) => {
      if (n > 1) return;
      userCommits("TODO.md", "- [ ] One\n  - Lock after five tries\n");
      sh("git switch -qc older HEAD~", root);
    },
  });
  await project.exits(0, "run");
  expect(project.turns().map(({ prompt }) => prompt.includes("Lock after five tries"))).toEqual([
    false,
    true,
  ]);
  expect(project.git("show", "main:TODO.md")).toBe("- [x] One\n  - Lock after five tries");
});
