import { expect, test } from "vitest";
import { tasksOf } from "../../src/backlog/issue-tasks.ts";

/** A link that begins with "-" is closed. */
function issue(id, blockedBy = "", subIssues = "") {
  const links = (ids) =>
    (ids.match(/\S+/g) ?? []).map((each) => ({ id: each.replace(/^-/, ""), open: !each.startsWith("-") }));
  return {
    id,
    title: "Title",
    body: "Body",
    assignees: [],
    blockedBy: links(blockedBy),
    subIssues: links(subIssues),
  };
}

test.each([
  [
    "blockers and sub-issues come first, closed or not",
    [["1", "2 -8", "3 -9"], ["2"], ["3"]],
    ["2 8 3 9", "", "2 8"],
  ],
  [
    "a blocker holds every level below it",
    [["1", "4", "2"], ["2", "", "3"], ["3"], ["4"]],
    ["4 2", "3 4", "4", ""],
  ],
  [
    "parts that block their parent do not wait for each other",
    [["1", "2 3", "2 3"], ["2"], ["3"]],
    ["2 3", "", ""],
  ],
  [
    "an open issue outside the list holds it",
    [
      ["1", "12"],
      ["2", "", "13"],
    ],
    ["12: blocked by #12", "13: blocked by #13"],
  ],
  [
    "so does one that blocks its parent",
    [["1", "12", "2"], ["2"]],
    ["12 2: blocked by #12", "12: blocked by #12"],
  ],
  ["another repository's issue is no dependency", [["1", "a/b#2 -a/b#3"], ["2"]], [": blocked by a/b#2", ""]],
  [
    "only the issues in a cycle are on hold",
    [
      ["1", "2"],
      ["2", "3"],
      ["3", "1"],
      ["4", "1"],
    ],
    [
      "2: in a dependency cycle with #2, #3",
      "3: in a dependency cycle with #3, #1",
      "1: in a dependency cycle with #1, #2",
      "1",
    ],
  ],
  [
    "a part that its parent blocks is a cycle",
    [
      ["1", "", "2"],
      ["2", "1"],
    ],
    ["2: in a dependency cycle with #2", "1: in a dependency cycle with #1"],
  ],
  ["an issue that two pages repeat is one task", [["1"], ["1"]], [""]],
])("%s", (_, issues, expected) => {
  const tasks = tasksOf(
    issues.map((each) => issue(...each)),
    { labels: ["lineage"] },
  );
  const orders = tasks.map(
    ({ dependsOn = [], onHold }) => dependsOn.join(" ") + (onHold ? `: ${onHold}` : ""),
  );
  expect(orders).toEqual(expected);
});

test.each([
  [{ labels: ["lineage"] }, "apply its label again"],
  [{ labels: [], assignee: "@me" }, "assign it again"],
])("a stranger's edit leaves none of the text in the task, for %j", (filter, advice) => {
  const [task] = tasksOf([{ ...issue("7"), editedBy: "reader" }], filter);
  expect(task).toMatchObject({
    title: "Issue 7",
    description: "",
    unvetted: expect.stringMatching(/^reader/),
  });
  expect(task.unvetted).toContain(advice);
  expect(JSON.stringify(task)).not.toMatch(/Title|Body/);
});
