import { expect, test } from "vitest";
import { hasMarker, withMarker } from "../../src/core/proposal/marker.ts";
import { slowTest } from "../support/full.ts";
import { openAdapter, passSeconds, times } from "./adapter.ts";

function bodiesOf(threads) {
  return threads.map(({ comments }) => comments.map(({ body }) => body));
}

test("threads, reviews and comments come oldest first, without drafts, approvals or hidden comments", async (context) => {
  const { host, github, pull } = await openAdapter(context);
  const marked = withMarker("Done", "k");
  host.comment("work", { body: "Plain" });
  const thread = host.comment("work", { body: "On a line", file: "a.ts", line: 3 });
  host.review("work", { body: "Summary", state: "changes" });
  host.resolve(host.comment("work", { body: "Outdated", file: "b.ts", line: 9, outdated: true }));
  host.resolve(host.review("work", { body: "Dismissed", state: "changes" }));
  host.comment("work", { body: "On a file", file: "c.ts" });
  host.comment("work", { body: "Reply", thread });
  host.comment("work", { author: "tester", body: marked, minimized: true });

  host.review("work", { body: "Approved", state: "approved" });
  host.review("work", { author: "tester", body: "Draft", state: "PENDING" });
  host.comment("work", { author: "tester", body: "Draft", thread, draft: true });
  host.comment("work", { author: "tester", body: "Draft", file: "a.ts", line: 1, draft: true });
  host.comment("work", { body: marked, minimized: true });
  host.comment("work", { author: "tester", body: "Hidden", thread, minimized: true });

  const threads = await github.listThreads(pull);
  expect(
    threads.map((each, index) => [...bodiesOf(threads)[index], each.file, each.line, each.resolved]),
  ).toEqual([
    ["Plain", undefined, undefined, false],
    ["On a line", "Reply", "a.ts", 3, false],
    ["Summary", undefined, undefined, false],
    ["Outdated", "b.ts", 9, true],
    ["Dismissed", undefined, undefined, true],
    ["On a file", "c.ts", undefined, false],
    [marked, undefined, undefined, false],
  ]);
  await expect(github.listThreads({ ...pull, number: 7 })).rejects.toThrow("Could not resolve");
});

slowTest("every page is read, of each kind and within a thread", async (context) => {
  const { host, github, pull } = await openAdapter(context);
  const thread = times(101, (n) => host.comment("work", { body: `T${n}`, file: "a.ts", line: n })).at(-1);
  times(100, (n) => host.comment("work", { body: `R${n}`, thread }));
  times(101, (n) => host.comment("work", { body: `C${n}` }));
  host.review("work", { body: "Last", state: "COMMENTED" });
  expect(bodiesOf(await github.listThreads(pull))).toEqual([
    ...times(100, (n) => [`T${n}`]),
    ["T101", ...times(100, (n) => `R${n}`)],
    ...times(101, (n) => [`C${n}`]),
    ["Last"],
  ]);
});

slowTest("a page of long comments is read, though it is one line of many megabytes", async (context) => {
  const { host, github, pull } = await openAdapter(context);
  times(100, () => host.comment("work", { author: "visitor", body: "x".repeat(65_536) }));
  expect(await github.listThreads(pull)).toHaveLength(100);
});

test("a role is real access, asked once an hour for each person, and is never guessed", async (context) => {
  const { host, github, pull } = await openAdapter(context);
  for (const author of ["maintainer", "maintainer", "tester", "reader", "visitor", host.bot, null])
    host.comment("work", { author, body: "Text" });
  const people = async () =>
    (await github.listThreads(pull)).map(({ comments: [{ author, role, own }] }) => [author, role, own]);
  expect((await people()).slice(1)).toEqual([
    ["maintainer", "writer", false],
    ["tester", "writer", true],
    ["reader", "stranger", false],
    ["visitor", "stranger", false],
    [host.bot, "bot", false],
    ["ghost", "stranger", false],
  ]);
  host.permissions.maintainer = "read";
  expect((await people())[0][1]).toBe("writer");
  expect(host.requests.filter((line) => line.includes("/collaborators/"))).toHaveLength(4);

  passSeconds(3601);
  host.intercept = (line) => (line.includes("/collaborators/") ? 500 : undefined);
  await expect(people()).rejects.toThrow("HTTP 500");
  host.intercept = () => undefined;
  host.lacks.add("push");
  await expect(people()).rejects.toThrow("whether maintainer has write access");
  host.lacks.clear();
  expect((await people())[0][1]).toBe("stranger");
});

test("the token of Actions knows its own comments, and not those of a person with its name", async (context) => {
  const { host, github, pull } = await openAdapter(context);
  host.login = "github-actions[bot]";
  host.comment("work", { author: "github-actions", body: withMarker("Forged", "forged") });
  await github.reply(pull, null, withMarker("Done", "done"));
  const comments = (await github.listThreads(pull)).flatMap((thread) => thread.comments);
  expect([hasMarker(comments, "forged"), hasMarker(comments, "done")]).toEqual([false, true]);
});

test("a reply goes in its thread if it can, and is not sent again when its answer is lost", async (context) => {
  const { host, github, pull } = await openAdapter(context);
  host.comment("work", { body: "On a line", file: "a.ts", line: 3 });
  host.review("work", { body: "Summary", state: "changes" });
  const [thread, summary] = await github.listThreads(pull);
  await github.reply(pull, summary, "To a summary");
  host.onWrite = () => 502;
  await expect(github.reply(pull, thread, "Lost")).rejects.toThrow("HTTP 502");
  host.onWrite = () => undefined;
  host.review("work", { author: "tester", state: "PENDING" });
  await github.reply(pull, thread, "During a draft");
  host.pulls[0].threads.push({ ...host.pulls[0].threads.pop(), id: 1 });
  await github.reply(pull, thread, "To a thread that is gone");
  expect(host.posted("work")).toEqual([
    { body: "To a summary" },
    { body: "Lost", file: "a.ts" },
    { body: "During a draft" },
    { body: "To a thread that is gone" },
  ]);
});
