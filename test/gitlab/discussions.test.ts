import { expect, test } from "vitest";
import { slowTest } from "../support/full.ts";
import { connect, passSeconds } from "./adapter.ts";

test("threads come with their place, and without what is not a remark", async (context) => {
  const { host, gitlab, open } = await connect(context);
  const pull = await open();
  for (let n = 0; n < 100; n++) host.comment("work", { body: "added 1 commit", system: true });
  const onLine = host.comment("work", { body: "Rename it", file: "src/app.txt", line: 2 });
  host.resolve(host.comment("work", { body: "Settled", file: "src/app.txt" }));
  // GitLab allows a million characters in a note, and a page of them is one line.
  for (let n = 0; n < 5; n++) host.comment("work", { body: "x".repeat(1_000_000), internal: true });
  host.comment("work", { body: "Between us", internal: true });
  host.review("work", { body: "Not yet", state: "changes" });
  host.comment("work", { body: "Add a test" });
  host.review("work", { state: "approved" });
  host.review("work", { body: "Looks good", state: "approved" });

  const [first, , summary] = await gitlab.listThreads(pull);
  await gitlab.reply(pull, first, "Renamed");
  await gitlab.reply(pull, summary, "Now it is");
  await gitlab.reply(pull, { ...first, id: "deleted" }, "On the whole");
  const threads = await gitlab.listThreads(pull);
  expect(
    threads.map(({ comments }) => comments.map(({ own, body }) => (own ? `Own: ${body}` : body))),
  ).toEqual([
    ["Rename it", "Own: Renamed"],
    ["Settled"],
    ["Not yet", "Own: Now it is"],
    ["Add a test"],
    ["Own: On the whole"],
  ]);
  expect(threads.slice(0, 3)).toMatchObject([
    { id: first.id, url: `${pull.url}#note_${onLine.id}`, file: "src/app.txt", line: 2, resolved: false },
    { file: "src/app.txt", line: undefined, resolved: true },
    { id: summary.id, file: undefined, resolved: false },
  ]);
});

slowTest("a role is kept for an hour, and a failed look-up makes nobody a stranger", async (context) => {
  const { host, gitlab, open, requestsOf } = await connect(context);
  const pull = await open();
  host.bots.add("releases");
  host.members.releases = 30;
  for (const author of ["tester", "reader", "outsider", "releases"])
    host.comment("work", { author, body: "Hm" });
  const roles = async () => (await gitlab.listThreads(pull)).map(({ comments }) => comments[0].role);

  host.intercept = (line) => (line.includes("/members/") ? 403 : undefined);
  await expect(roles()).rejects.toThrow("HTTP 403");
  host.intercept = () => undefined;
  expect(await roles()).toEqual(["writer", "stranger", "stranger", "bot"]);
  host.members.reader = 30;
  expect(await requestsOf(roles)).toHaveLength(1);
  passSeconds(3601);
  expect(await roles()).toEqual(["writer", "writer", "stranger", "bot"]);
});
