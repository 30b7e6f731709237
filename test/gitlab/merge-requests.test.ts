import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectPathIn } from "../../src/hosts/gitlab/merge-requests.ts";
import { slowTest } from "../support/full.ts";
import { connect, passSeconds } from "./adapter.ts";
import { FORK } from "./world.ts";

slowTest("a merge request is opened, described and merged, and a fork's is kept apart", async (context) => {
  const { host, gitlab, source, open } = await connect(context);
  host.issue("One");
  expect(await gitlab.findRepository()).toBe(`${host.address}/acme/web/shop`);
  const pull = await gitlab.updatePullBody(await open("First"), "Closes #1");
  expect(pull).toMatchObject({ state: "open", commit: host.tipOf("work"), body: "Closes #1" });

  const fork = { branch: "work", remoteUrl: `ssh://git@127.0.0.1:2222/${FORK.path}.git` };
  const forked = await gitlab.openPull(fork, { base: "main", title: "Mine", body: "" });
  host.closePull("work");
  expect(await gitlab.listPulls(fork)).toEqual([{ ...forked, state: "closed" }]);

  host.merge("work");
  for (let n = 0; n < 120; n++) host.addPull({ source_branch: "work", sha: null, source_project_id: null });
  expect(await gitlab.listPulls(source)).toEqual([
    { ...pull, state: "merged", mergeCommit: host.tipOf("main") },
  ]);
  expect(host.isOpen(1)).toBe(false);
});

test.each([
  ["git@work:a/b/shop.git", "a/b/shop"],
  ["ssh://git@example.com:22/gitlab/shop", "gitlab/shop"],
  ["https://example.com:8443/gitlab/a/shop.git/", "a/shop"],
  ["/srv/mirror/shop.git", "acme/shop"],
  ["file:///srv/mirror/shop.git", "acme/shop"],
  ["C:/mirror/shop.git", "acme/shop"],
])("a branch pushed to %s is in %s", (address, path) => {
  expect(
    projectPathIn(address, { path: "acme/shop", url: "https://example.com:8443/gitlab/acme/shop" }),
  ).toBe(path);
});

test("a stamp changes with its own merge request, and fifty take one request", async (context) => {
  const { host, gitlab, open, push, requestsOf } = await connect(context);
  // From here on, a note comes too soon to move `updated_at`.
  const now = Date.now();
  host.tick = () => now;
  const { url } = await open();
  const others = Array.from({ length: 170 }, (_, n) => host.addPull({ source_branch: `b${n}`, sha: `${n}` }));
  others[0].state = "merged";
  const urls = [url, ...others.slice(0, 49).map(({ web_url }) => web_url)];
  let before;
  expect(await requestsOf(async () => (before = await gitlab.readStamps(urls)))).toEqual(["POST /graphql"]);
  expect([...before.keys()].sort()).toEqual(urls.toSpliced(1, 1));

  const child = host.addPipeline("work", { source: "parent_pipeline" });
  const changes = {
    note: () => host.comment("work", { body: "Why?" }),
    pipeline() {
      host.check("work", "slow", "running");
      host.addJob(host.pipelines.at(-1), "child", "success", { kind: "bridge", downstream: child });
    },
    job: () => host.check("work", "test", "failed"),
    retry: () => host.check("work", "test", "failed"),
    end: () => host.check("work", "slow", "passed"),
    child: () => host.addJob(child, "late", "failed"),
    push,
  };
  for (const [name, change] of Object.entries(changes)) {
    change();
    const after = await gitlab.readStamps(urls);
    expect(
      urls.filter((each) => after.get(each) !== before.get(each)),
      name,
    ).toEqual([url]);
    before = after;
  }
  expect((await gitlab.readStamps(others.map(({ web_url }) => web_url))).size).toBe(169);
});

test("nothing is sent while GitLab limits requests, and no write is sent twice", async (context) => {
  const { host, gitlab, source, open } = await connect(context);
  host.limit(600);
  await expect(gitlab.findRepository()).rejects.toThrow("HTTP 429");
  passSeconds(590);
  await expect(gitlab.listPulls(source)).rejects.toThrow("GitLab limits requests until");
  expect(host.requests).toEqual(["GET /"]);

  passSeconds(11);
  const pull = await open();
  const { discussion } = host.comment("work", { body: "Why?" });
  host.onWrite = () => 502;
  await expect(open()).rejects.toThrow("HTTP 502");
  await expect(gitlab.reply(pull, { id: discussion }, "Because")).rejects.toThrow("HTTP 502");
  expect(host.pullsOf("work")).toHaveLength(2);
  expect(host.posted("work")).toEqual([{ body: "Because" }]);
});

slowTest("a missing login, a missing remote and a refusal are each named", async (context) => {
  const { repo, host, gitlab } = await connect(context);
  repo.git("remote", "remove", "upstream");
  await expect(gitlab.findRepository()).rejects.toThrow(/glab failed: .*none of the git remotes/i);
  repo.git("remote", "add", "upstream", `${host.web}.git`);
  // A private project is "not found" by somebody who is not logged in.
  host.intercept = (line) => (line === "GET /" ? 404 : 401);
  await expect(gitlab.findRepository()).rejects.toThrow("Run `glab auth login`");
  host.intercept = () => undefined;
  const missing = { branch: "missing", remoteUrl: host.bare };
  await expect(gitlab.openPull(missing, { base: "main", title: "T", body: "" })).rejects.toThrow(
    "does not exist",
  );

  const hosts = { [host.address]: { api_protocol: "http" } };
  writeFileSync(join(repo.home, ".config/glab-cli/config.yml"), JSON.stringify({ hosts }));
  await expect(gitlab.listPulls(missing)).rejects.toThrow("glab is not logged in to GitLab.");
});
