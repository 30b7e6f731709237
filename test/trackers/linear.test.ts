import { expect, test } from "vitest";
import { mockLinear } from "./linear-mock.ts";
import { exampleSource, ticket } from "./support.ts";

const sourceFor = (env) => exampleSource("linear.mjs", env, "--team eng --label agent");

test("the team's open, labelled issues are listed from every page, with what orders them", async () => {
  const { env } = await mockLinear({
    "ENG-1": { description: "In full", priority: 2, assignee: { displayName: "tester" } },
    "ENG-2": {
      inverse: [
        ["blocks", "ENG-1"],
        ["related", "ENG-6"],
        ["blocks", "ENG-7"],
      ],
    },
    "ENG-3": { inverse: [["blocks", "OPS-1"]] },
    "ENG-4": { parent: "ENG-1" },
    "ENG-5": { inverse: Array.from({ length: 26 }, () => ["related", "ENG-6"]) },
    "ENG-6": { labels: [] },
    "ENG-7": { state: "Canceled", parent: "ENG-1" },
    "ENG-8": { state: "Triage" },
    "OPS-1": { team: "OPS" },
  });
  expect(await sourceFor(env).list()).toMatchObject([
    {
      id: "ENG-1",
      title: "Do ENG-1",
      description: "In full",
      priority: 2,
      owners: ["tester"],
      dependsOn: ["ENG-4"],
    },
    { id: "ENG-2", priority: undefined, dependsOn: ["ENG-1"], onHold: undefined },
    { id: "ENG-3", onHold: "blocked by OPS-1" },
    { id: "ENG-4", dependsOn: [] },
    { id: "ENG-5", onHold: "linked to too many issues" },
  ]);
});

test("a landing whose response is lost is commented on once, and a revert opens the issue again", async () => {
  const { env, find, faults } = await mockLinear({ "ENG-1": { comments: ["`lineage:landed.10`"] } });
  const [source, issue] = [sourceFor(env), find("ENG-1")];
  const landed = { key: "landed.1", event: "landed", text: "It has landed." };
  faults.lose = "Comment";
  await expect(source.tell(ticket("ENG-1"), landed)).rejects.toThrow("Linear could not be reached");
  await source.tell(ticket("ENG-1"), landed);
  expect([issue.state, issue.comments.slice(1)]).toEqual(["Done", ["It has landed.\n\n`lineage:landed.1`"]]);

  await source.tell(ticket("ENG-1"), { key: "other", event: "unheard-of", text: "?" });
  await source.reopen(ticket("ENG-1"), { key: "reverted.1", event: "reverted", text: "It broke." });
  expect([issue.state, issue.comments.length]).toEqual(["Todo", 3]);
});

test("a wrong key, a deleted issue and a rate limit are each named", async () => {
  const { env, faults } = await mockLinear({});
  await expect(sourceFor({ ...env, LINEAR_API_KEY: "wrong" }).list()).rejects.toThrow(
    "Authentication required",
  );
  await expect(sourceFor(env).tell(ticket("ENG-9"), { key: "k", event: "parked", text: "" })).rejects.toThrow(
    "Entity not found",
  );
  faults.limitedUntil = Date.parse("2030-01-01T15:00:00Z");
  await expect(sourceFor(env).list()).rejects.toThrow("rate limit is reached. It resets at 2030-01-01T15:00");
});
