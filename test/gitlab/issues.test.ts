import { expect, test } from "vitest";
import { slowTest } from "../support/full.ts";
import { connect, passSeconds } from "./adapter.ts";

const LABELLED = { labels: ["lineage"] };

async function editorsIn(gitlab, filter = LABELLED) {
  const issues = await gitlab.listIssues(filter);
  return Object.fromEntries(issues.flatMap(({ id, editedBy }) => (editedBy ? [[id, editedBy]] : [])));
}

slowTest("issues come with their links, at one request a hundred while none changes", async (context) => {
  const { host, gitlab, requestsOf } = await connect(context);
  host.issue("Unlabelled", { labels: [] });
  host.issue("Done", { state: "closed" });
  host.issue("Whole ✓", { body: "Text", blockedBy: [1, 2, "acme/api#5"], relatesTo: [5], subIssues: [4] });
  host.issue("Part", { blockedBy: [3], assignees: ["tester"], labels: ["lineage", "a, b"] });
  for (let n = 5; n <= 230; n++) host.issue(`Issue ${n}`);

  const issues = await gitlab.listIssues(LABELLED);
  expect(host.count("POST /graphql")).toBe(6);
  expect(issues.map(({ id }) => Number(id))).toEqual(Array.from({ length: 228 }, (_, n) => n + 3));
  expect(issues[0]).toEqual({
    id: "3",
    title: "Whole ✓",
    body: "Text",
    assignees: [],
    blockedBy: [
      { id: "1", open: true },
      { id: "2", open: false },
      { id: "acme/api#5", open: true },
    ],
    subIssues: [{ id: "4", open: true }],
  });

  await gitlab.setIssueState("1", "closed");
  await gitlab.setIssueState("1", "closed");
  expect(host.count("PUT /issues/1")).toBe(1);
  await gitlab.setIssueState("2", "open");
  let blockedBy;
  expect(
    await requestsOf(async () => ([{ blockedBy }] = (await gitlab.listIssues(LABELLED)).slice(1))),
  ).toHaveLength(4);
  expect(blockedBy.map(({ open }) => open)).toEqual([false, true, true]);
  expect(await requestsOf(() => gitlab.listIssues(LABELLED))).toHaveLength(3);
  expect(await gitlab.listIssues({ labels: ["a, b"], assignee: "@me" })).toMatchObject([
    { id: "4", assignees: ["tester"] },
  ]);
});

slowTest("every page of an issue's children is read", async (context) => {
  const { host, gitlab } = await connect(context);
  const subIssues = Array.from({ length: 201 }, (_, n) =>
    host.issue("Part", { labels: [], state: n < 200 ? "closed" : "open" }),
  );
  host.issue("Whole", { subIssues });
  const [whole] = await gitlab.listIssues(LABELLED);
  expect(whole.subIssues).toEqual(subIssues.map((n) => ({ id: String(n), open: n === 201 })));
});

test("an issue names a non-writer who edited it after it was labelled", async (context) => {
  const { host, gitlab, requestsOf } = await connect(context);
  const record = (n, author, body) => host.addNote(host.issues[n - 1], { author, body, system: true });
  for (let n = 1; n <= 8; n++) host.issue(`Issue ${n}`, n === 7 ? { labelEvents: [] } : {});
  for (const n of [1, 2, 3, 4, 5, 7]) host.editIssue(n, { by: "reader", body: "Do otherwise" });
  host.label(1, "bug");
  host.label(2);
  record(3, "maintainer", "marked the checklist item **One** as completed");
  host.editIssue(4, { title: "A new title leaves the body as it was" });
  for (let n = 0; n < 100; n++) record(5, "reader", "mentioned in issue #1");
  host.editIssue(5, { body: "Put right" });
  host.editIssue(5, { by: "reader", title: "After a hundred notes" });
  record(6, "reader", "marked the checklist item **One** as completed");
  host.addNote(host.issues[7], { author: "reader", body: "changed the description" });
  expect(await editorsIn(gitlab)).toEqual({
    1: "reader",
    3: "reader",
    4: "reader",
    5: "reader",
    6: "reader",
    7: "reader",
  });
  expect(await requestsOf(() => editorsIn(gitlab))).toHaveLength(1);

  for (const n of [1, 4]) host.issues[n - 1].assignees = ["tester"];
  record(1, "maintainer", "assigned to @maintainer and @tester");
  record(4, "maintainer", "assigned to @tester2 and unassigned @tester");
  expect(await editorsIn(gitlab, { labels: [], assignee: "@tester" })).toEqual({ 4: "reader" });
});

slowTest(
  "a label that comes too soon after an edit to change the issue's time is still seen",
  async (context) => {
    const { host, gitlab } = await connect(context);
    host.issue("One");
    host.tick = () => Date.now();
    host.editIssue(1, { by: "outsider", title: "Two" });
    expect(await editorsIn(gitlab)).toEqual({ 1: "outsider" });
    passSeconds(30);
    host.label(1);
    expect(await editorsIn(gitlab)).toEqual({});
  },
);
