import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codex, projectOf } from "../support/agents.ts";
import { PACKAGE } from "../support/project.ts";

test("a cold Codex gets none of the user's rules or MCP servers, and its commands do not see the key", async () => {
  const { project, model } = await projectOf(
    codex,
    { steps: { review: {}, ok: { do: "approve" }, land: {} } },
    () => [
      { shell: `touch ${project.root}/escaped` },
      { shell: 'echo "key:$SCRIPTED_KEY:"' },
      { report: {} },
    ],
  );
  const home = join(project.home, ".codex");
  mkdirSync(join(home, "rules"));
  writeFileSync(join(home, "rules/default.rules"), 'prefix_rule(pattern=["touch"], decision="allow")\n');
  const server = JSON.stringify(join(PACKAGE, "test/support/mcp-server.mjs"));
  appendFileSync(
    join(home, "config.toml"),
    `[mcp_servers.mine]\ncommand = "node"\nargs = [${server}]\nrequired = true\n`,
  );
  await project.exits(3, "run");
  expect(project.has("escaped")).toBe(false);
  expect(model.requests.at(-1).body).toContain("key::");
  expect(model.requests.at(-1).body).not.toContain("mcp__mine");
});
