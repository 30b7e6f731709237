import { expect, test } from "vitest";
import { openAdapter, passSeconds, times } from "./adapter.ts";

test("a stamp changes with each push, comment and end of a check, and with nothing else", async (context) => {
  const { repo, host, github, pull } = await openAdapter(context);
  const stamp = async () => (await github.readStamps([pull.url])).get(pull.url);
  let thread;
  const changes = {
    comment: () => host.comment("work", { body: "One" }),
    thread: () => (thread = host.comment("work", { body: "Two", file: "a.ts", line: 1 })),
    reply: () => host.comment("work", { body: "Three", thread }),
    review: () => host.review("work", { state: "changes" }),
    push: () => {
      repo.commit({ "a.ts": "" });
      repo.git("push", "-q", "origin", "main:work");
    },
    "a check's end": () => host.check("work", "test", "failed"),
    "the same end again": () => host.check("work", "test", "failed"),
    status: () => host.status("work", "deploy", "failure"),
  };
  const seen = [await stamp()];
  for (const [name, change] of Object.entries(changes)) {
    change();
    const next = await stamp();
    expect(seen, name).not.toContain(next);
    seen.push(next);
  }
  host.comment("work", { author: "tester", body: "Draft", file: "a.ts", draft: true });
  expect(await stamp()).toBe(seen.at(-1));
});

test("fifty pull requests take one request, and only open ones have a stamp", async (context) => {
  const { host, github, pull } = await openAdapter(context);
  const urls = [pull.url, ...times(50, () => host.openPull("work").html_url)];
  host.check("work", "test", "failed");
  host.lacks.add("checks");
  expect((await github.readStamps(urls.slice(0, 50))).size).toBe(50);
  expect(host.requests).toHaveLength(1);

  host.pulls[0].state = "closed";
  const stamps = await github.readStamps([...urls, pull.url.replace(/\d+$/, "7")]);
  expect([...stamps.keys()]).toEqual(urls.slice(1));
  expect(await github.readStamps([])).toEqual(new Map());
  expect(host.requests).toHaveLength(3);
});

test("nothing is sent during a rate limit, which GraphQL tells of with the status 200", async (context) => {
  const { host, github, pull } = await openAdapter(context);
  const query = () => github.readStamps([pull.url]);
  const list = () => github.listIssues({ labels: [] });
  for (const [kind, seconds, request] of [
    ["primary", 600, query],
    ["primary", 600, list],
    ["secondary", 300, query],
    ["silent", 60, query],
  ]) {
    host.requests = [];
    host.limit(seconds, kind);
    await expect(request()).rejects.toThrow("rate limit");
    passSeconds(seconds - 20);
    for (const next of [query, list]) await expect(next()).rejects.toThrow("limits requests until");
    expect(host.requests).toHaveLength(1);
    passSeconds(22);
  }
  expect((await query()).size).toBe(1);

  for (const [status, message] of [
    [502, "HTTP 502"],
    [200, "Refused"],
  ]) {
    host.intercept = () => status;
    await expect(query()).rejects.toThrow(message);
  }
});
