import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseConfig } from "../../src/config/config.ts";
import { asChore, subjectOf } from "../../src/core/commit-text.ts";
import { detect } from "../../src/init/detect.ts";
import { entryMessage, entrySubject } from "../../src/runner/context.ts";
import { Sandbox } from "../support/project.ts";

const TESTED = JSON.stringify({ scripts: { test: "vitest" } });
const VENV = { ".venv/pyvenv.cfg": "home = /usr/bin\n", ".venv/bin/activate": "# activate\n" };

function found(files, within = "") {
  const sandbox = new Sandbox();
  sandbox.write(files);
  return detect(sandbox.root, within);
}

test("in a subfolder, the nearest backlog is taken, and the nearest tests when the root has none", () => {
  const files = {
    "TODO.md": "- [ ] Far\n",
    "pnpm-lock.yaml": "",
    "my apps/web/package.json": TESTED,
    "my apps/web/TODO.md": "- [ ] Near\n",
    "my apps/web/src/a.js": "",
  };
  expect(found(files, "my apps/web/src")).toMatchObject({
    test: "cd 'my apps/web' && pnpm test",
    setup: "cd 'my apps/web' && pnpm install",
    backlog: "my apps/web/TODO.md",
  });
  expect(found({ ...files, "package.json": TESTED }, "my apps/web").test).toBe("pnpm test");
  expect(found(files)).toMatchObject({ test: undefined, backlog: "TODO.md" });
});

test.each([
  ["npm test --workspaces --if-present", {}],
  ["npm test --workspaces --if-present", { "yarn.lock": "" }],
  ["yarn workspaces foreach -A run test", { "yarn.lock": "", ".yarnrc.yml": "" }],
  ["pnpm -r test", { "package.json": "{}", "pnpm-workspace.yaml": "" }],
  ["make test", { Makefile: "test:\n" }],
  [undefined, { "packages/a/package.json": "{}", "node_modules/b/package.json": TESTED }],
  [undefined, { "package.json": "{}" }],
])("a workspace whose root has no test script gets %s, with %j", (command, files) => {
  const workspace = { "package.json": '{ "workspaces": ["packages/*"] }', "packages/a/package.json": TESTED };
  expect(found({ ...workspace, ...files }).test).toBe(command);
});

test.each([
  [
    "-e '.[dev,test]' pytest",
    {
      "pyproject.toml":
        "[build-system]\n[project.optional-dependencies]\ndev = [\n 'ruff',\n]\ndocs = []\ntest = []\n[tool.x]\ntests = 1\n",
    },
  ],
  ["-e . pytest", { "setup.py": "" }],
  ["-r requirements.txt pytest", { "requirements.txt": "", "pyproject.toml": "[tool.ruff]\n" }],
])("a project with a venv gets one of its own in the worktree, with %s", (installs, files) => {
  expect(found({ ...VENV, ...files })).toMatchObject({
    test: ".venv/bin/python -m pytest",
    setup: `python3 -m venv .venv && .venv/bin/pip install -q ${installs}`,
  });
});

test("a subject suits commitlint, and a commit with no work is no feature", () => {
  expect(["Add an API key.", "API keys rotate"].map(subjectOf)).toEqual([
    "add an API key",
    "api keys rotate",
  ]);
  expect(subjectOf("Word ".repeat(40)).length).toBeLessThanOrEqual(80);
  expect(["feat(web)!: park: x\n\nBody", "ABC-1 Park: x"].map(asChore)).toEqual([
    "chore(web): park: x\n\nBody",
    "ABC-1 Park: x",
  ]);
});

test("init in a new monorepo finds commitlint and each package's .env, and asks for a first commit", async () => {
  const sandbox = new Sandbox();
  sandbox.git("init", "-q");
  const secrets = [".env", ".env.production", "web/.env.local", "node_modules/x/.env"];
  sandbox.write({
    ...Object.fromEntries(secrets.map((path) => [path, ""])),
    ".gitignore": ".env*\nnode_modules\n",
    ".commitlintrc.json": "{}",
    "web/TODO.md": "- [ ] One\n",
  });
  sandbox.root = join(sandbox.root, "web");
  const { stdout } = await sandbox.exits(0, "init", "--agent", "codex", "--setup", "make deps");
  expect(stdout).toMatch(
    /Wrote \.\.\/lineage.yaml, at the repository's root.*Next: git add.*Then: lineage doctor/s,
  );
  expect(parse(sandbox.read("../lineage.yaml"))).toEqual({
    backlog: "web/TODO.md",
    test: "none",
    setup: "make deps",
    copy: [".env", "web/.env.local"],
    commit_message: "feat: {{ task.subject }}",
    agent: "codex",
  });
  expect((await sandbox.exits(2, "init", "--force", "--agent", "cluade")).stderr).toContain('"claude"');
  expect(await sandbox.json("init", "--force")).toMatchObject({ version: 1, setup: null, agent: "claude" });
});

test("a handoff's commit keeps the template's trailers, which a hook may ask for", () => {
  const template = "feat: {{ task.subject }}\n\nSigned-off-by: A";
  const config = parseConfig(`test: none\ncommit_message: ${JSON.stringify(template)}`, "/nowhere");

  expect(entryMessage(config, "Hand off: Login")).toBe("chore: hand off: Login\n\nSigned-off-by: A");
  expect(entrySubject(config, "Park: Login")).toBe("chore: park: Login");
});
