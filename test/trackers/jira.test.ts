import { expect, test } from "vitest";
import { slowTest } from "../support/full.ts";
import { documentOf, mockJira } from "./jira-mock.ts";
import { exampleSource, ticket } from "./support.ts";

const sourceFor = (env, flags = "") =>
  exampleSource("jira.mjs", env, `--jql 'labels = a OR labels = b' ${flags}`);

const node = (type, content, attrs = undefined) => ({ type, content, attrs });
const text = (words, ...marks) => ({ type: "text", text: words, marks });
const paragraph = (words) => node("paragraph", [text(words)]);
const LANDED = { key: "landed.1", event: "landed", text: "It has landed.\n\nAll is well." };

test("open issues are listed from every page, as Markdown, with what orders them", async () => {
  const description = documentOf(
    node("heading", [text("Steps")], { level: 2 }),
    node("orderedList", [
      node("listItem", [paragraph("Open"), node("bulletList", [node("listItem", [paragraph("twice")])])]),
    ]),
    node("paragraph", [
      text("npm test", { type: "code" }),
      node("hardBreak", undefined),
      text("Delete it", { type: "strike" }),
      node("mention", undefined, { id: "1", text: "@tester" }),
      text("spec", { type: "link", attrs: { href: "https://example.com" } }),
    ]),
    node("panel", [node("codeBlock", [text("a\nb")], { language: "js" })]),
  );
  const { env, searches } = await mockJira({
    "ENG-1": {
      fields: { description, priority: { name: "High" }, assignee: { displayName: "Tester" } },
      blocks: ["ENG-2"],
    },
    "ENG-2": {
      blockedBy: ["ENG-1", "ENG-4"],
      clonedBy: ["OPS-1"],
      fields: { priority: { name: "Our own" } },
    },
    "ENG-3": { subtasks: ["ENG-2", "ENG-4", "OPS-1"] },
    "ENG-4": { status: "Done" },
    "OPS-1": { elsewhere: true },
  });
  const markdown =
    "## Steps\n\n1. Open\n   - twice\n\n`npm test`\n~~Delete it~~@tester[spec](https://example.com)\n\n```js\na\nb\n```";
  expect(await sourceFor(env).list()).toMatchObject([
    { id: "ENG-1", title: "Do ENG-1", description: markdown, priority: 2, owners: ["Tester"], dependsOn: [] },
    { id: "ENG-2", priority: undefined, dependsOn: ["ENG-1"], onHold: undefined },
    { id: "ENG-3", dependsOn: ["ENG-2", "OPS-1"], onHold: "blocked by OPS-1" },
  ]);
  expect(searches[0]).toMatch(/^\(labels = a OR labels = b\) AND /);
});

test("a landing whose response is lost is commented on once, and a revert opens the issue again", async () => {
  const comments = ["One", "Two", "(lineage:landed.10)"].map((words) => documentOf(paragraph(words)));
  const { env, find, faults } = await mockJira({ "ENG-1": { comments } });
  const source = sourceFor(env);
  faults.loseComment = true;
  await expect(source.tell(ticket("ENG-1"), LANDED)).rejects.toThrow("Jira could not be reached");
  faults.loseComment = false;
  await source.tell(ticket("ENG-1"), LANDED);
  expect([find("ENG-1").status, comments.length]).toEqual(["Done", 4]);
  expect(JSON.stringify(comments[3])).toContain("All is well.");

  await source.tell(ticket("ENG-1"), { key: "other", event: "unheard-of", text: "?" });
  await source.reopen(ticket("ENG-1"), { key: "reverted.1", event: "reverted", text: "It broke." });
  expect([find("ENG-1").status, comments.length]).toEqual(["To Do", 5]);
});

slowTest("with no way to Done, it takes the status that is named or the only fitting one", async () => {
  const { env, find } = await mockJira({
    "ENG-1": { leadsTo: ["Doing", "Won't Do"] },
    "ENG-2": { leadsTo: ["Doing", "Won't Do", "Shipped"] },
  });
  await expect(sourceFor(env).tell(ticket("ENG-1"), LANDED)).rejects.toThrow(
    "--done one of: Doing, Won't Do",
  );
  await sourceFor(env, "--done doing").tell(ticket("ENG-1"), LANDED);
  await sourceFor(env).tell(ticket("ENG-2"), LANDED);
  expect([find("ENG-1").status, find("ENG-2").status]).toEqual(["Doing", "Shipped"]);
});

test("a short limit is waited out, a long one is named, and a bad token is no empty backlog", async () => {
  const { env, faults } = await mockJira({ "ENG-1": {} });
  faults.limits = [1];
  const began = Date.now();
  expect(await sourceFor(env).list()).toHaveLength(1);
  expect(Date.now() - began).toBeGreaterThan(1000);
  faults.limits = [600];
  await expect(sourceFor(env).list()).rejects.toThrow("rate limit is reached. Try again in 600 seconds");
  await expect(sourceFor({ ...env, JIRA_API_TOKEN: "expired" }).list()).rejects.toThrow("refused the login");
});
