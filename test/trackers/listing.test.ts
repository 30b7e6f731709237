import { expect, test } from "vitest";
import { tasksInOutput } from "../../src/backlog/command-listing.ts";

const read = (given) => tasksInOutput(typeof given === "string" ? given : JSON.stringify(given));

test.each([
  [
    { id: 7, title: " Two\nlines ", url: "unknown" },
    { id: "7", title: "Two lines", description: "", done: false },
  ],
  [
    { description: null, depends_on: null, priority: "", owners: [null], on_hold: null, done: null },
    { owners: [], onHold: undefined },
  ],
  [{ title: "" }, { title: "A-1" }],
  [{ description: "Seen<!-- and not -->" }, { description: "Seen" }],
  [{ dependsOn: "b-2" }, { dependsOn: ["B-2"] }],
  [{ depends_on: [3, "gone"] }, { dependsOn: ["3", "gone"] }],
  [
    { priority: "High", owner: "tester" },
    { priority: 1, owners: ["tester"] },
  ],
  [
    { priority: 0, done: "true" },
    { priority: 0, done: true },
  ],
  [{ on_hold: true }, { onHold: "on hold" }],
  [
    { on_hold: "false", done: 0 },
    { onHold: undefined, done: false },
  ],
  [{ onHold: "needs a design" }, { onHold: "needs a design" }],
])("%j is read", (given, task) => {
  const tasks = [
    { id: "A-1", title: "One", ...given },
    { id: "B-2", title: "Two" },
  ];
  expect(read({ version: 1, tasks })[0]).toMatchObject(task);
});

const one = (fields) => [{ id: "A", title: "One", ...fields }];

test.each([
  ["\n", /printed nothing.*\n.*print \[\]/],
  ["Fetching…\n[]", /not JSON.*Fetching.*\n.*stderr/],
  [{ errors: ["Down"] }, /Down.*not a list of tasks/],
  ["null", /not a list of tasks/],
  [{ version: 2, tickets: [] }, /version 2.*\n.*Upgrade/],
  [[null], /Task number 1 has no `id`/],
  [[{ id: "A" }], /Task A has no `title`.\n.*must be text/],
  [one({ id: "A\nLineage-Task: B" }), /Task number 1 has .* for its `id`/],
  ['[{"id": 12345678901234567890, "title": "One"}]', /for its `id`/],
  [one({ priority: "soonish" }), /Task A has "soonish" for its `priority`/],
  [one({ done: "maybe" }), /for its `done`.\n.*true or false/],
  [one({ depends_on: [{ id: "B" }] }), /for its `depends_on`/],
  [[...one({}), ...one({ id: "a" })], /Two tasks have the id "a"/],
  [[...one({ depends_on: ["b"] }), ...one({ id: "B", depends_on: ["A"] })], /cycle.*A → B → A/],
])("%j is refused", (given, message) => {
  expect(() => read(given)).toThrow(message);
});

test("a list has at most 50,000 tasks", () => {
  expect(() => read(Array.from({ length: 50_001 }, () => 0))).toThrow("over 50000 tasks");
});
