import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { slowTest } from "../support/full.ts";
import { Project } from "../support/project.ts";
import { Machine, publish, shownOnFailure, startTemporal } from "./support.ts";

test("a fleet's task is steered, answered and reworded, and lands with all three heard", async (context) => {
  const server = await startTemporal(context);
  const project = new Project({
    agent: async ({ step, n, mark, until, write }) => {
      if (step === "build" && n === 2) return { outcome: "blocked", why_stopped: "Which currency?" };
      if (n > 1) return undefined;
      if (step === "build") write("src/pay.txt", "pay");
      mark(step);
      await until("never");
    },
  });
  const worker = new Machine(publish(project));
  const fleet = ["run", "--temporal", server.address];
  await worker.work(server.address);

  const first = shownOnFailure(project.start(fleet));
  await project.marked("build");
  await project.exits(0, "answer", "one", "Use Adyen");
  expect((await first.done).code).toBe(1);
  await project.exits(0, "answer", "one", "Euros");
  const second = shownOnFailure(project.start(fleet));
  await project.marked("review");
  project.write({ "TODO.md": "- [ ] One\n  - Round to cents\n" });
  expect((await second.done).code).toBe(0);

  const heard = (step) =>
    project.turns(step).map(({ prompt }) => prompt.match(/Use Adyen|Euros|Round to cents/g));
  const all = ["Round to cents", "Use Adyen", "Euros"];
  expect(heard("build")).toEqual([null, ["Use Adyen"], ["Euros"], all]);
  expect(heard("review").at(-1)).toEqual(all);
  expect(project.read("TODO.md")).toBe("- [x] One\n  - Round to cents\n");
  expect(readdirSync(join(project.root, ".git/lineage/inbox"))).toEqual([]);
});

slowTest("work that a person submitted reaches a fleet's worker, with no builder", async (context) => {
  const server = await startTemporal(context);
  const project = new Project();
  const worker = new Machine(publish(project));
  const { folder } = await project.json("take", "one");
  writeFileSync(join(folder, "src/mine.txt"), "mine\n");
  project.git("-C", folder, "add", "-A");
  project.git("-C", folder, "commit", "-qm", "Do it", "--author", "A <a@example.com>");
  await project.exits(0, "submit", "one");
  await worker.work(server.address);

  await project.exits(0, "run", "--temporal", server.address);

  expect(project.turns().map(({ step }) => step)).toEqual(["review"]);
  expect(project.read("src/mine.txt")).toBe("mine\n");
  expect(project.git("log", "-1", "--format=%B")).toContain("Co-authored-by: A <a@example.com>");
});
