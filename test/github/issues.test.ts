import { expect, test } from "vitest";
import { createIssueSource } from "../../src/backlog/issues.ts";
import { withMarker } from "../../src/core/proposal/marker.ts";
import { slowTest } from "../support/full.ts";
import { openAdapter, passSeconds, times } from "./adapter.ts";

const LABELLED = { labels: ["Lineage"] };

function linksOf({ blockedBy, subIssues }) {
  return [blockedBy, subIssues].map((links) => links.map(({ id, open }) => (open ? id : `${id} closed`)));
}

test("blockers and sub-issues are listed, with closed ones and those elsewhere", async (context) => {
  const { host, github } = await openAdapter(context);
  const elsewhere = { number: 2, state: "open", repository: "acme/parts" };
  host.issue("One", { blockedBy: [2, 3, elsewhere], subIssues: [3] });
  host.issue("Two", { subIssues: [{ ...elsewhere, hidden: true }] });
  host.issue("Three", { state: "closed" });
  const links = async () => (await github.listIssues(LABELLED)).map(linksOf);
  expect(await links()).toEqual([
    [["2", "3 closed", "acme/parts#2"], ["3 closed"]],
    [[], ["an issue that this login cannot see"]],
  ]);

  // Closing a blocker leaves the `updated_at` of what it blocks as it was.
  host.issues[1].state = "closed";
  expect(await links()).toEqual([[["2 closed", "3 closed", "acme/parts#2"], ["3 closed"]]]);
  host.issues[0].blockedBy = [3, 2, elsewhere];
  passSeconds(3601);
  expect((await links())[0][0][0]).toBe("3 closed");
});

slowTest("a server that has no links still lists its issues", async (context) => {
  const { host, github } = await openAdapter(context);
  host.issue("One");
  host.issue("Two", { blockedBy: [1] });
  host.lacks = new Set(["link summaries", "link fields"]);
  expect((await github.listIssues(LABELLED)).map(linksOf)).toEqual(times(2, () => [[], []]));
  expect(host.requests).toEqual(["GET /issues"]);

  host.lacks.delete("link summaries");
  expect((await github.listIssues(LABELLED))[1].blockedBy).toMatchObject([{ open: true }]);
});

test("an edit by somebody without write access counts until the issue is labelled again", async (context) => {
  const { host, github } = await openAdapter(context);
  const edit = (fields) => (n) => host.editIssue(n, { by: "reader", ...fields });
  const [body, title] = [edit({ body: "New" }), edit({ title: "New" })];
  const cases = [
    ["reader", body],
    ["reader", title],
    [undefined, edit({ by: "maintainer", title: "New", body: "New" })],
    [undefined, body, title, (n) => host.label(n)],
    ["reader", body, edit({ by: "maintainer", body: "A box is ticked" })],
    ["reader", body, edit({ by: "maintainer", title: "Mended" })],
    ["reader", body, (n) => host.label(n, "bug"), (n) => host.assign(n, "tester")],
    ["reader", body, (n) => host.label(n), (n) => (host.issues[n - 1].events = [])],
    ["reader", body, (n) => (host.issues[n - 1].events[0].at = host.issues[n - 1].edit.at)],
    [host.bot, edit({ by: host.bot, body: "New" })],
    ["ghost", edit({ by: null, body: "New" })],
  ];
  for (const [, ...steps] of cases) {
    const number = host.issue("Old", { author: "reader" });
    for (const step of steps) step(number);
  }
  const editors = async (filter) => (await github.listIssues(filter)).map(({ editedBy }) => editedBy);
  expect(await editors(LABELLED)).toEqual(cases.map(([editor]) => editor));
  host.label(1);
  expect((await editors(LABELLED)).slice(0, 2)).toEqual([undefined, "reader"]);
  expect(await editors({ labels: [], assignee: "@me" })).toEqual([undefined]);

  passSeconds(3601);
  host.lacks.add("push");
  expect((await editors(LABELLED)).slice(2, 4)).toEqual(["maintainer", undefined]);
});

slowTest("an issue's text is the one that its history is of", async (context) => {
  const { host, github } = await openAdapter(context);
  host.editIssue(host.issue("One"), { by: "reader", title: "Planted" });
  host.intercept = (line) => {
    if (line === "POST /graphql") host.editIssue(1, { by: "maintainer", title: "Mended" });
  };
  expect(await github.listIssues(LABELLED)).toMatchObject([{ title: "Mended", editedBy: undefined }]);
});

slowTest(
  "a listing asks about fifty issues at a time, and only about those that have changed",
  async (context) => {
    const { host, github } = await openAdapter(context);
    times(120, (n) =>
      host.editIssue(host.issue("Old", { blockedBy: n > 110 ? [1] : [] }), { by: "tester", body: "New" }),
    );
    times(30, () => host.touchIssue(host.issue("The owner's", { author_association: "OWNER" })));
    times(30, () => host.issue("Untouched"));
    const cost = async () => {
      host.requests = [];
      expect(await github.listIssues(LABELLED)).toHaveLength(180);
      return [host.count("GET /issues"), host.count("POST /graphql"), host.requests.length];
    };
    expect(await cost()).toEqual([2, 4, 7]);
    expect(await cost()).toEqual([2, 0, 2]);
    host.label(5);
    expect(await cost()).toEqual([2, 1, 3]);
  },
);

slowTest(
  "an issue is told its news once, though an answer is lost and somebody forges the marker",
  async (context) => {
    const { host, github } = await openAdapter(context);
    host.issue("One");
    times(100, () => host.commentOn(host.issues[0], { body: withMarker("Forged", "k") }));
    const source = createIssueSource(async () => github, { host: "github", ...LABELLED });
    const tell = () => source.tell({ id: "1" }, { key: "k", event: "landed", text: "Landed" });
    host.onWrite = () => 502;
    await expect(tell()).rejects.toThrow("HTTP 502");
    await tell();
    expect(host.issueComments(1).slice(100)).toEqual([withMarker("Landed", "k")]);
  },
);
