import { expect, test, vi } from "vitest";
import { parseConfig } from "../../src/project/config/config.ts";
import { buildOnly, claude, codex, DONE, faultyAcp, projectWith, WORK } from "../support/agents.ts";
import { REVIEWING } from "../support/claude.ts";
import { billed } from "../support/openai-model.ts";
import { PACKAGE } from "../support/project.ts";

const RESET = Date.UTC(2100, 5, 15) / 1000;
const LIMITED = {
  refuse: {
    status: 429,
    error: { type: "usage_limit_reached", resets_at: RESET },
    headers: { "x-codex-primary-used-percent": "100", "x-codex-primary-reset-at": String(RESET) },
  },
};

test("the fallback takes over part-way with the work so far, and keeps the task while the limit lasts", async () => {
  const project = projectWith({
    agent: "codex",
    fallback: { agent: "claude", model: "claude-haiku-4-5" },
    agents: { claude: claude.settings, codex: codex.settings },
    steps: { build: { model: "gpt-6-sol" }, review: {}, land: {} },
  });
  const own = await codex.connect(project, () => [WORK, LIMITED]);
  const standby = await claude.connect(project, ({ prompt }) =>
    prompt.includes(REVIEWING) ? [DONE] : [{ write: ["src/two.txt", "two\n"] }, DONE],
  );

  const { stderr } = await project.exits(0, "run");

  expect(stderr).toContain('claude takes over: agent "codex" is at its usage limit');
  expect(project.git("ls-files", "src")).toBe("src/app.txt\nsrc/one.txt\nsrc/two.txt");
  expect(own.requests).toHaveLength(2);
  expect(standby.requests[0]).toMatchObject({
    model: "claude-haiku-4-5",
    prompt: expect.stringContaining("<brief>"),
  });
  expect(await project.visits()).toMatchObject([
    { step: "build", agent: "claude", memory: { used: "brief", reasons: [{ code: "unavailable" }] } },
    { step: "review", agent: "claude", memory: { used: "cold" } },
    { step: "land" },
  ]);
  expect((await project.json("status")).usage).toMatchObject(billed([...own.requests, ...standby.requests]));
});

test("when both are limited the run waits, and goes on with whichever limit lifts first", async () => {
  const project = projectWith({
    agents: { own: faultyAcp("limited"), codex: codex.settings },
    agent: "own",
    steps: buildOnly({ fallback: "codex" }),
  });
  const standby = await codex.connect(project, () => [LIMITED]);
  const { child, done, soFar } = project.start(["run"]);
  await vi.waitUntil(() => soFar.stderr.includes("waiting until"), { timeout: 90_000 });
  child.kill("SIGINT");
  expect((await done).stderr).not.toMatch(/waiting until \S*2100/);

  project.commit({ "lineage.yaml": project.read("lineage.yaml").replace("- limited", "- none") });
  project.secondsAhead = 600;
  const { stderr } = await project.exits(0, "run");

  expect(stderr).toContain("own takes over");
  expect(standby.requests).toHaveLength(2);
  expect(project.landed()).toEqual(["one"]);
});

test.each(["fallback: codx", "steps: { build: { fallback: codx }, land: {} }"])(
  "%s is refused",
  (setting) => {
    expect(() => parseConfig(`test: a\n${setting}`, PACKAGE)).toThrow(/:2: .*Did you mean "codex"/s);
  },
);

test("an agent that is defined only as a fallback does not become the default", () => {
  const { line } = parseConfig("test: a\nfallback: spare\nagents: { spare: { type: codex } }", PACKAGE);
  expect(line[0]).toMatchObject({ agent: "claude", fallback: { agent: "spare" } });
});
