// The sources in this process, each with a sandbox's environment in place of its own.
import { expect, onTestFinished, test, vi } from "vitest";
import { createIssueSource } from "../../src/backlog/issues.ts";
import { GitHub } from "../../src/hosts/github/github.ts";
import { Host, projectWith, requireGh } from "./host.ts";

function enter({ env }) {
  for (const name of Object.keys({ ...process.env, ...env })) vi.stubEnv(name, env[name]);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    vi.useRealTimers();
  });
}

test("issues are read from every page, once a minute, with no pull request among them", async (context) => {
  requireGh(context);
  const repo = projectWith();
  const host = await Host.withGh(repo);
  enter(repo);
  for (let n = 1; n <= 230; n++) host.issue(`Issue ${n}`, n % 10 === 0 ? { pull_request: { url: "" } } : {});
  host.issue("Closed", { state: "closed" });
  host.issue("Mine ✓", {
    labels: [{ name: "good first issue" }, { name: "a&b" }],
    assignees: [{ login: "tester" }],
    body: "Seen<!-- hidden\r\ntext -->\r\n```html\r\n<!-- code -->\r\n```\r\n`<!-- span -->`",
  });

  const source = createIssueSource(async () => new GitHub(repo.root), {
    host: "github",
    labels: ["lineage"],
  });
  const numbers = Array.from({ length: 230 }, (_, index) => index + 1).filter((n) => n % 10 !== 0);
  expect((await source.list()).map(({ id }) => id)).toEqual(numbers.map(String));
  host.intercept = () => 503;
  expect(await source.list()).toHaveLength(207);
  expect(host.count("GET /issues")).toBe(3);
  vi.setSystemTime(Date.now() + 61_000);
  await expect(source.list()).rejects.toThrow("HTTP 503");
  host.intercept = () => undefined;
  vi.setSystemTime(Date.now() + 61_000);
  expect(await source.list()).toHaveLength(207);

  const mine = {
    id: "232",
    title: "Mine ✓",
    description: "Seen\n```html\n<!-- code -->\n```\n`<!-- span -->`",
    owners: ["tester"],
  };
  for (const filter of [{ labels: [], assignee: "@me" }, { labels: ["good first issue", "a&b"] }])
    expect(
      await createIssueSource(async () => new GitHub(repo.root), { host: "github", ...filter }).list(),
    ).toMatchObject([mine]);
});
