// Who pays, and trouble with the account, which is no task's fault. The real programs, on scripted models.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { claudePayer } from "../../src/agents/claude/payer.ts";
import { codexPayer } from "../../src/agents/codex/login.ts";
import { ExtraUsage } from "../../src/agents/extra-usage.ts";
import { buildOnly, codex, DONE, projectOf, WORK } from "../support/agents.ts";
import { claudeProject } from "../support/claude.ts";
import { report, writeFile } from "../support/model.ts";

const steps = buildOnly();
const BUILD = () => [writeFile("src/one.txt", "one"), report()];

function subscribe(project) {
  const login = {
    accessToken: "dummy",
    expiresAt: 4e12,
    scopes: ["user:inference"],
    subscriptionType: "max",
  };
  mkdirSync(join(project.home, ".claude"));
  writeFileSync(join(project.home, ".claude/.credentials.json"), JSON.stringify({ claudeAiOauth: login }));
}

describe("who pays", () => {
  test("an API key beats a subscription, and doctor and a run's start say so", async () => {
    const { project } = await claudeProject({ config: { steps } }, BUILD);
    subscribe(project);
    const byKey = "paid for by the API key from ANTHROPIC_API_KEY, and not a subscription";
    expect((await project.exits(0, "doctor")).stdout).toContain(byKey);
    expect((await project.exits(0, "run")).stderr).toContain(byKey);

    delete project.env.ANTHROPIC_API_KEY;
    expect((await project.json("doctor")).agents.claude.payer).toBe("your Claude max subscription");

    project.write({
      "../home/.claude/settings.json": JSON.stringify({ env: { ANTHROPIC_AUTH_TOKEN: "dummy" } }),
    });
    expect((await project.json("doctor")).agents.claude.payer).toContain("behind ANTHROPIC_AUTH_TOKEN");
  });

  test.each([
    [{ authMethod: "third_party", apiProvider: "bedrock" }, {}, "your Amazon Bedrock account"],
    [{ authMethod: "oauth_token" }, { ANTHROPIC_AUTH_TOKEN: "x" }, "behind ANTHROPIC_AUTH_TOKEN"],
    [{ authMethod: "oauth_token" }, { CLAUDE_CODE_OAUTH_TOKEN: "x" }, "the subscription behind"],
    [{ authMethod: "oauth_token" }, {}, "a token in Claude Code's settings"],
    [{ authMethod: "claude.ai", apiKeySource: "apiKeyHelper" }, {}, "the API key from apiKeyHelper"],
  ])("Claude Code's %o with %o", (status, env, payer) => {
    expect(claudePayer(`A warning\n${JSON.stringify(status)}`, env)).toContain(payer);
  });

  test.each([
    ["Signed in with your ChatGPT account", {}, undefined, "your ChatGPT subscription"],
    ["Signed in with your ChatGPT account", { CODEX_API_KEY: "x" }, undefined, "from CODEX_API_KEY"],
    ["API key configured - ***", {}, "openai", "from `codex login`"],
    ["API key configured - ***", { CODEX_API_KEY: "x" }, "azure", 'the provider "azure"'],
  ])("Codex's %s with %o and provider %s", (stored, env, provider, payer) => {
    expect(codexPayer(stored, env, provider)).toContain(payer);
  });

  test("nothing is said when the agent does not say", () => {
    expect([claudePayer("unknown command", {}), codexPayer("", {})]).toEqual([undefined, undefined]);
  });
});

describe("an account that cannot be used pauses the run, and parks nothing", () => {
  async function expectPause(project, words) {
    expect((await project.exits(3, "run")).stdout).toMatch(words);
    expect(project.git("log", "--format=%s", "main")).toBe("Start");
  }

  test("the API's spending limit", async () => {
    const message = "You have reached your specified API usage limits. You will regain access on 2099-01-01.";
    const error = { status: 400, type: "invalid_request_error", message };
    const { project } = await claudeProject({ tasks: ["One", "Two"] }, () => Array(20).fill({ error }));
    await expectPause(project, /cannot be billed.*usage limits/s);
  });

  test("missing credentials for Bedrock", async () => {
    const { project } = await claudeProject({}, () => []);
    const loopback = project.env.ANTHROPIC_BASE_URL;
    Object.assign(project.env, {
      CLAUDE_CODE_USE_BEDROCK: "1",
      AWS_REGION: "us-east-1",
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_ENDPOINT_URL: loopback,
      ANTHROPIC_BEDROCK_BASE_URL: loopback,
    });
    await expectPause(project, /has no cloud credentials/);
  });

  test.each([
    ["402", { status: 402 }, /cannot be billed.*402/s],
    [
      "model is not supported",
      {
        status: 400,
        error: { message: "The 'x' model is not supported when using Codex with a ChatGPT account." },
      },
      /is refused.*not supported/s,
    ],
    [
      "out of credits",
      {
        status: 429,
        error: { type: "usage_limit_reached" },
        headers: { "x-codex-rate-limit-reached-type": "workspace_owner_credits_depleted" },
      },
      /cannot be billed.*out of credits/s,
    ],
  ])("Codex's %s", async (_, refuse, words) => {
    await expectPause((await projectOf(codex, {}, () => [{ refuse }])).project, words);
  });
});

describe("paid extra usage", () => {
  const reset = String(Math.floor(Date.now() / 1000) + 3600);
  const prefixed = (prefix, fields) =>
    Object.fromEntries(Object.entries(fields).map(([name, value]) => [prefix + name, value]));
  const anthropic = prefixed("anthropic-ratelimit-unified-", {
    status: "rejected",
    reset,
    "representative-claim": "five_hour",
    "overage-status": "allowed",
    "overage-in-use": "true",
  });
  const openai = prefixed("x-codex-", {
    "primary-used-percent": "100",
    "primary-window-minutes": "300",
    "primary-reset-at": reset,
    "credits-has-credits": "true",
    "credits-unlimited": "false",
  });
  /** The second answer is late, so that a turn cannot finish before it is stopped. */
  const late = { before: () => new Promise((resolve) => setTimeout(resolve, 1000)) };
  const atLimit = {
    async claude(config) {
      const made = await claudeProject({ config }, () => [
        { ...writeFile("src/one.txt", "one"), headers: anthropic },
        { ...report(), ...late },
      ]);
      delete made.project.env.ANTHROPIC_API_KEY;
      made.project.env.CLAUDE_CODE_OAUTH_TOKEN = "dummy";
      return made;
    },
    codex: (config) =>
      projectOf(codex, config, () => [
        { ...WORK, headers: openai },
        { shell: "ls", headers: openai },
        { ...DONE, ...late },
      ]),
  };

  test.each(["claude", "codex"])("%s waits for the limit to reset, and says why", async (agent) => {
    const { project } = await atLimit[agent]({ steps });
    const run = project.start(["run"]);
    await vi.waitUntil(
      () => /until .*extra usage is not allowed/.test(run.soFar.stderr) || run.child.exitCode !== null,
      {
        timeout: 60_000,
      },
    );
    await project.exits(0, "stop");

    expect(await run.done).toMatchObject({ code: 3, stderr: expect.stringContaining("`extra_usage: true`") });
    expect(project.landed()).toEqual([]);
  });

  test("later turns wait too, until the reset", () => {
    const extraUsage = new ExtraUsage("The agent");
    expect(extraUsage.wait).toBeUndefined();
    extraUsage.handleLimit({}, Number(reset));
    expect(extraUsage.wait).toMatchObject({ kind: "limited" });

    vi.setSystemTime(Number(reset) * 1000);
    onTestFinished(() => void vi.useRealTimers());
    expect(extraUsage.wait).toBeUndefined();
  });

  test.each(["claude", "codex"])("%s goes on where that is allowed, and says so", async (agent) => {
    const { project } = await atLimit[agent]({ steps, extra_usage: true });
    expect((await project.exits(0, "run")).stderr).toContain("goes on with paid extra usage");
  });
});

describe("a model with no price", () => {
  const endless = () => Array.from({ length: 30 }, () => ({ shell: "sleep 0.2" }));

  test("is refused under --budget before anything is spent", async () => {
    const { project, model } = await projectOf(codex, { steps: buildOnly({ model: "unlisted" }) }, endless);
    const { stderr } = await project.exits(2, "run", "--budget", "1");
    expect(stderr).toMatch(/no price is known for unlisted.*`prices`.*--budget-tokens/s);
    expect(model.requests).toEqual([]);
  });

  test("pauses --budget at once when it is the agent's default, and is capped by --budget-tokens", async () => {
    const { project, model } = await projectOf(codex, { steps }, endless);

    const { stdout } = await project.exits(3, "run", "--budget", "1");
    expect(stdout).toContain(`no price is known for ${model.requests[0].model}`);
    expect(model.requests.splice(0).length).toBeLessThan(5);

    // Each answer is a little over 5,000 tokens.
    const capped = await project.exits(3, "run", "--budget", "1", "--budget-tokens", "20k");
    expect(capped.stdout).toMatch(/spent \S+ tokens, and its budget is 20k/);
    expect(model.requests.length).toBeLessThan(9);
    expect(await project.visits("build")).toHaveLength(1);
  });
});
