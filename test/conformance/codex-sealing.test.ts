import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildOnly, codex, projectOf } from "../support/agents.ts";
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

test("the user's own filters still hide their variables, beside the key", async () => {
  const { project } = await projectOf(codex, { steps: buildOnly() }, () => [
    { shell: 'echo "seen:$SCRIPTED_KEY:$MY_PRIVATE:$MY_PUBLIC:" > src/seen.txt' },
    { report: {} },
  ]);
  Object.assign(project.env, { MY_PRIVATE: "private", MY_PUBLIC: "public" });
  appendFileSync(
    join(project.home, ".codex/config.toml"),
    '[shell_environment_policy.filters]\n"MY_PRIV*" = "exclude"\n',
  );
  await project.exits(0, "run");
  expect(project.read("src/seen.txt")).toBe("seen:::public:\n");
});
