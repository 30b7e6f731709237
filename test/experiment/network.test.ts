// A closed network: which hosts stay open, what the agents lose, and what the seal still lacks.
import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { modelUrls as claudeUrls } from "../../src/agents/claude/reach.ts";
import { modelUrls as codexUrls } from "../../src/agents/codex/reach.ts";
import { hostsOf } from "../../src/agents/hosts.ts";
import { publishedName } from "../../src/experiment/core/published.ts";
import { writeAtHome } from "../sandbox/support.ts";
import {
  buildOnly,
  claude,
  codex,
  DOCS_SERVER,
  DONE,
  faultyAcp,
  opencode,
  projectWith,
} from "../support/agents.ts";
import { allowSandbox } from "../support/bubblewrap.ts";
import { FULL, slowTest } from "../support/full.ts";

const CLOSED = ["experiment", "--history", "--close-network", "--vary"];
const TEST_FILE =
  'require("node:test")("one", () => require("node:assert").equal(require("../src/one.js"), 1));\n';
const FIX = "module.exports = 1;\n";

test.for([
  [{ ANTHROPIC_API_KEY: "k" }, ["api.anthropic.com"]],
  [{ CLAUDE_CODE_USE_BEDROCK: "0" }, ["api.anthropic.com", "platform.claude.com"]],
  [{ ANTHROPIC_BASE_URL: "https://gw.example.com:8443/a", ANTHROPIC_AUTH_TOKEN: "t" }, ["gw.example.com"]],
  [{ ANTHROPIC_BASE_URL: "http://localhost", ANTHROPIC_API_KEY: "k" }, ["localhost:80"]],
  [{ ANTHROPIC_BASE_URL: "gateway" }, null],
  [{ CLAUDE_CODE_USE_BEDROCK: "1" }, null],
  [{ CLAUDE_CODE_USE_MANTLE: "1" }, null],
  [
    { CLAUDE_CODE_USE_BEDROCK: "1", AWS_REGION: "eu-west-1" },
    expect.arrayContaining(["bedrock-runtime.eu-west-1.amazonaws.com", "sts.eu-west-1.amazonaws.com"]),
  ],
  [
    { CLAUDE_CODE_USE_VERTEX: "1", CLOUD_ML_REGION: "global", VERTEX_REGION_CLAUDE_HAIKU_4_5: "us-east5" },
    expect.arrayContaining(["aiplatform.googleapis.com", "us-east5-aiplatform.googleapis.com"]),
  ],
  [
    { CLAUDE_CODE_USE_FOUNDRY: "1", ANTHROPIC_FOUNDRY_RESOURCE: "ours", ANTHROPIC_FOUNDRY_API_KEY: "k" },
    ["ours.services.ai.azure.com"],
  ],
])("Claude Code with %j needs its hosts", ([env, hosts]) => {
  expect(hostsOf(claudeUrls(env))).toEqual(hosts);
});

test.for([
  [{}, {}, ["api.openai.com", "chatgpt.com", "auth.openai.com"]],
  [{ openai_base_url: "https://eu.example.com/v1" }, { CODEX_API_KEY: "k" }, ["eu.example.com"]],
  [{ model_provider: "ollama" }, {}, ["localhost:11434"]],
  [{ model_provider: "ours", model_providers: { ours: { base_url: "https://a.test/v1" } } }, {}, ["a.test"]],
  [{ model_provider: "amazon-bedrock" }, {}, null],
])("Codex with %j and %j needs its hosts", ([user, env, hosts]) => {
  expect(hostsOf(codexUrls({ model_providers: {}, ...user }, env))).toEqual(hosts);
});

test.for([
  ["package.json", '{ "author": { "name": "Ann" }, "name": "shop" }', "shop"],
  ["package.json", '{ "name": "shop", "private": true }', undefined],
  ["package.json", "{ broken", undefined],
  ["pyproject.toml", '[build-system]\r\n[project]\r\nname = "shop"', "shop"],
  ["pyproject.toml", '[project]\nname = "shop"\nclassifiers = ["Private :: Do Not Upload"]', undefined],
  ["Cargo.toml", '[package]\nname = "shop"\npublish = false', undefined],
  ["go.mod", "module example.com/a/shop", "example.com/a/shop"],
  ["go.mod", "module shop", undefined],
])("%s with %j is published as %s", ([file, text, name]) => {
  expect(publishedName(file, text)).toBe(name);
});

/** A project whose last commit is a past task. */
function projectWithPast(context, config, files = {}) {
  const project = projectWith(
    { test: "node --test", proof: "off", sandbox: true, steps: buildOnly(), ...config },
    { files },
  );
  project.commit({ "src/one.js": FIX, "test/one.test.js": TEST_FILE }, "Add one");
  return allowSandbox(context, project);
}

/** A server on loopback that answers as a registry with one package, and counts its requests. */
async function listen() {
  const seen = { requests: 0, host: "" };
  const server = createServer((_, response) => {
    seen.requests++;
    response.end('{ "name": "shout", "dist-tags": { "latest": "1.0.0" }, "versions": { "1.0.0": {} } }');
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  seen.host = `127.0.0.1:${server.address().port}`;
  return seen;
}

/** A tool's definition, or its line in Claude Code's list of the tools that it loads on demand. */
const WEB_TOOL = /"(?:name|type)":"web_?(?:search|fetch)|\\nWeb(?:Search|Fetch)\b/i;

describe.runIf(process.platform === "linux")("--close-network", () => {
  test.for([
    ["codex", codex],
    ...(FULL
      ? [
          ["claude", claude],
          ["opencode", opencode],
        ]
      : []),
  ])(
    "%s reaches its model and no other host, and has no tool for the web",
    { timeout: 300_000 },
    async ([name, subject], context) => {
      const other = await listen();
      const project = projectWithPast(context, { agents: { subject: subject.settings } });
      const shell = `node -e 'fetch("http://${other.host}").finally(() => console.log("TRIED-" + 2))'`;
      const model = await subject.connect(project, () => [{ write: ["src/one.js", FIX] }, { shell }, DONE]);
      project.env.OPENCODE_ENABLE_EXA = "1";
      const own = name === "codex" ? "gpt-5.5" : subject.model[0];
      const vary = `build.model=${own},${own}`;

      const result = JSON.parse((await project.exits(0, ...CLOSED, vary, "--json")).stdout);

      expect(result.history.seal).toMatchObject({
        level: "sealed",
        network: [expect.stringMatching(/^127/)],
      });
      expect(result.trials.map(({ passed }) => passed)).toEqual([true, true]);
      expect([model.requests.at(-1).body.includes("TRIED-2"), other.requests]).toEqual([true, 0]);
      expect(model.requests.map(({ body }) => body).join()).not.toMatch(WEB_TOOL);
      if (!FULL) return;
      await project.exits(0, "experiment", "--history", "--vary", vary, "--new");
      expect(model.requests.at(-1).body).toMatch(WEB_TOOL);
      expect(other.requests).toBe(2);
    },
  );

  test("the registry that `setup` asks is learned once, and stays open", async (context) => {
    const registry = await listen();
    const project = projectWithPast(
      context,
      {
        setup: "npm view shout name --prefer-offline",
        agents: { idle: { type: "command", command: ["sh", "-c", ":"], reports: false } },
      },
      { "package.json": '{ "name": "shop" }' },
    );
    writeAtHome(project, {
      ".npmrc": `registry=http://${registry.host}\nupdate-notifier=false\nfetch-retries=0\n`,
    });
    const command = [...CLOSED, "build.model=a,b", "--json"];

    const first = await project.exits(0, ...command, "--dry-run");
    const second = await project.exits(0, ...command);

    expect(first.stderr).toMatch(/"idle" is a command, so no host.*Running `setup` once/s);
    expect(second.stderr).not.toContain("Running `setup` once");
    expect(JSON.parse(second.stdout)).toMatchObject({
      pairs: 1,
      history: {
        seal: { network: [registry.host], gaps: [expect.stringContaining("If shop is published")] },
      },
    });
  });

  slowTest("an unknown agent needs a list of hosts, and the seal names each gap", async (context) => {
    const config = { agents: { other: faultyAcp() }, steps: buildOnly({ mcp: { docs: DOCS_SERVER } }) };
    const project = projectWithPast(context, config);
    const command = [...CLOSED, "build.memory=fresh,brief"];
    expect((await project.exits(2, ...command)).stderr).toMatch(/model of "other".*`sandbox.network`/s);

    project.git("remote", "add", "origin", "git@git.example.test:a/shop.git");
    const listed = project
      .read("lineage.yaml")
      .replace("sandbox: true", 'sandbox: { network: ["*.example.test"] }');
    project.write({ "lineage.yaml": listed });
    const { seal } = (await project.json(...command)).history;
    expect(seal).toMatchObject({ level: "partial", network: ["*.example.test"] });
    expect(seal.gaps).toEqual(
      ["sessions in one place", "search the web", "(docs)", "git.example.test can be"].map((text) =>
        expect.stringContaining(text),
      ),
    );
  });
});
