import { expect, test } from "vitest";
import { cloneOf, migrating } from "./support.ts";

const alwaysWaits = () => ({
  outcome: "blocked",
  why_stopped: "It needs the deploy.",
  waiting_on: [{ what: "The deploy", check: "deployed" }],
});

test("a task that parks again on a wait that has closed is taken up only once", async () => {
  const project = migrating({ agent: alwaysWaits });
  const turnsAfterRun = async () => {
    await project.exits(1, "run");
    return project.turns().length;
  };
  expect([await turnsAfterRun(), await turnsAfterRun()]).toEqual([1, 1]);
  project.write({ deployed: "" });
  expect([await turnsAfterRun(), await turnsAfterRun()]).toEqual([2, 2]);
});

test("a check that passed all along frees nothing", async () => {
  const project = migrating({ agent: alwaysWaits });
  project.write({ deployed: "" });
  await project.exits(1, "run");
  await project.exits(1, "run");
  expect(project.turns()).toHaveLength(1);
});

test("a wait with no check holds the task until a person closes it, in any clone", async () => {
  const project = migrating({
    agent: ({ step, n }) =>
      step === "build" && n === 1
        ? {
            outcome: "blocked",
            why_stopped: "Two things.",
            waiting_on: [{ what: "The deploy", check: "deployed" }, { what: "A yes from legal" }],
          }
        : undefined,
  });
  await project.exits(1, "run");
  const clone = cloneOf(project);
  clone.write({ deployed: "" });
  await clone.exits(1, "run");

  const { waiting_on } = await clone.json("pickup");
  expect(waiting_on).toMatchObject([{ what: "A yes from legal" }]);
  await clone.exits(0, "handoff", "--resolves", `${waiting_on[0].id}: they wrote today`, "--commit");
  await clone.exits(0, "run");
  expect(clone.read("TODO.md")).toBe("- [x] One\n");
});

test("a task that lands does not open again the wait that held it", async () => {
  const project = migrating({
    agent: ({ step, n, write }) => {
      if (step !== "build") return;
      write("src/one.txt", "x");
      return n === 1
        ? {
            outcome: "blocked",
            why_stopped: "Not yet.",
            waiting_on: [{ what: "The deploy", check: "deployed" }],
          }
        : {};
    },
  });
  await project.exits(1, "run");
  project.write({ deployed: "" });
  await project.exits(0, "run");
  expect(project.entries().map((text) => /^# (\w+)/.exec(text)[1])).toEqual(["Parked", "Evidence", "Landed"]);
});

test("an item whose check has left the configuration cannot be closed on a person's word", async () => {
  const project = migrating({});
  await project.exits(
    0,
    "handoff",
    "--state",
    "Both are read",
    "--why",
    "Not yet",
    "--waiting-on",
    "The deploy (check: renamed)",
  );
  const [{ id }] = (await project.json("pickup")).waiting_on;
  expect((await project.exits(1, "handoff", "--resolves", `${id}: trust me`)).stderr).toContain(
    "is not under `checks`",
  );
});
