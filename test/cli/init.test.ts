import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseConfig } from "../../src/project/config/config.ts";
import { withLint } from "../../src/setup/init/config-text.ts";
import { detect } from "../../src/setup/init/detect.ts";
import { Project, Sandbox } from "../support/project.ts";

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

const scripts = (all) => ({ "package.json": JSON.stringify({ scripts: all }) });
const WRAPPER = "#!/bin/sh\n";

test.each([
  ["bun run test", "bun install", { "package.json": TESTED, "bun.lock": "" }],
  ["bun run test", "bun install", { "package.json": TESTED, "bun.lockb": "", "yarn.lock": "" }],
  ["bun test", "bun install", { "package.json": "{}", "bun.lock": "", "src/a.test.ts": "" }],
  [undefined, "bun install", { "package.json": '{ "packageManager": "bun@1.2.0" }' }],
  [
    "bun run --filter '*' test",
    "bun install",
    {
      "package.json": '{ "workspaces": ["a"] }',
      "bun.lock": "",
      "a/package.json": TESTED,
      "a/a.test.ts": "",
    },
  ],
  ["uv run pytest", "uv sync", { "pyproject.toml": '[dependency-groups]\ndev = ["pytest"]', "uv.lock": "" }],
  ["uv run pytest", "uv sync", { "pyproject.toml": "not = [toml", "uv.lock": "" }],
  [
    "uv run --group tests pytest",
    "uv sync --group tests",
    { "pyproject.toml": '[tool.uv]\n[dependency-groups]\ndev = ["ruff"]\ntests = ["pytest>=8"]' },
  ],
  [
    "uv run --extra dev pytest",
    "uv sync --extra dev",
    { "pyproject.toml": '[project.optional-dependencies]\ndev = ["pytest"]', "uv.lock": "" },
  ],
  [
    "poetry run pytest",
    "poetry install",
    { "pyproject.toml": '[tool.poetry.group.a.dependencies]\npytest = "*"' },
  ],
  [
    "poetry run pytest",
    "poetry install --with test",
    { "pyproject.toml": '[tool.poetry.group.test]\noptional = true\ndependencies = { pytest = "*" }' },
  ],
  [
    "poetry run pytest",
    "pnpm install && poetry install",
    { "pyproject.toml": "", "poetry.lock": "", "package.json": "{}", "pnpm-lock.yaml": "" },
  ],
  [
    "poetry run pytest",
    "poetry install",
    { "pyproject.toml": '[build-system]\nbuild-backend = "poetry.core.masonry.api"' },
  ],
  ["mix test", "mix deps.get", { "mix.exs": "" }],
  ["mvn test", undefined, { "pom.xml": "", "requirements.txt": "" }],
  ["./mvnw test", undefined, { "pom.xml": "", mvnw: WRAPPER }],
  ["gradle test --no-daemon", undefined, { "build.gradle": "" }],
  ["./gradlew test --no-daemon", undefined, { "settings.gradle.kts": "", gradlew: WRAPPER }],
  ["bash gradlew test --no-daemon", undefined, { "build.gradle.kts": "", gradlew: "not executable" }],
])("finds %s after %s, in %j", (command, setup, files) => {
  expect(found(files)).toMatchObject({ test: command, setup });
});

test.each([
  ["npm run lint && npm run typecheck", scripts({ lint: "eslint --fix-dry-run", typecheck: "tsc" })],
  ["npm run lint:check", scripts({ lint: "eslint --fix", "lint:check": "eslint" })],
  [undefined, scripts({ lint: "npm run biome", biome: "biome check --write", typecheck: "tsc -w" })],
  ["npm run lint", scripts({ lint: "eslint && npm run typecheck", typecheck: "tsc" })],
  ["npm run test:types", scripts({ test: "npm run lint && vitest", lint: "eslint", "test:types": "tsc" })],
  [
    "uv run ruff check --no-fix",
    { "pyproject.toml": "[tool.ruff]\n[tool.mypy]", "uv.lock": 'name = "ruff"' },
  ],
  ["mix format --check-formatted && mix credo", { "mix.exs": '{:credo, "~> 1.7"}', ".formatter.exs": "" }],
  ["go vet ./...", { "go.mod": "" }],
])("offers the lint %s, in %j", (lint, files) => {
  expect(found(files).lint).toBe(lint);
});

test.each([
  ["none", "lint", "lint"],
  ["a; b", "lint", "lint && (a; b)"],
  ["cd web && test", "cd web && lint", "cd web && lint && test"],
  ["make test", "cd web && lint", "(cd web && lint) && make test"],
])("`%s` with `%s` is `%s`", (command, lint, both) => {
  expect(withLint(command, lint)).toBe(both);
});

test("init offers the lint, adds it when told to, and allows the toolchain and the shared Claude Code rules", async () => {
  const sandbox = new Sandbox();
  sandbox.git("init", "-q");
  const permissions = { allow: ["Bash(just:*)", "Edit(/docs/**)", "Read(//opt/**)", "no rule"] };
  sandbox.write({
    ...scripts({ test: "vitest", lint: "eslint" }),
    "pnpm-lock.yaml": "",
    ".claude/settings.json": JSON.stringify({ permissions }),
  });
  const written = () => parseConfig(sandbox.read("lineage.yaml"), sandbox.root);

  const { allow, ...rest } = await sandbox.json("init");
  expect(rest).toMatchObject({ test: "pnpm test", lint: "pnpm run lint", proof: "require" });
  expect(written()).toMatchObject({ proof: "require", knownFailures: false });
  expect(sandbox.read("lineage.yaml")).toContain("\n# known_failures: true\n");
  expect(sandbox.read("lineage.yaml")).toContain("\n# test: pnpm run lint && pnpm test\n");
  expect(written().allow).toEqual(allow);
  expect(allow.slice(0, 4)).toEqual(["pnpm", "npx", "node", "git add"]);
  expect(allow.slice(-3)).toEqual(["Bash(just:*)", "Edit(./docs/**)", "Read(//opt/**)"]);

  await sandbox.exits(0, "init", "--force", "--lint", "--agent", "codex");
  expect(written()).toMatchObject({ test: "pnpm run lint && pnpm test", allow: [] });
});

test("init in a new monorepo finds each package's .env, and asks for a first commit", async () => {
  const sandbox = new Sandbox();
  sandbox.git("init", "-q");
  const secrets = [".env", ".env.production", "web/.env.local", "node_modules/x/.env"];
  sandbox.write({
    ...Object.fromEntries(secrets.map((path) => [path, ""])),
    ".gitignore": ".env*\nnode_modules\n",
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
    agent: "codex",
  });
  expect(sandbox.read("../.gitattributes")).toBe(".lineage/log/** linguist-generated gitlab-generated\n");
  expect((await sandbox.json("init", "--force", "--log", "branch")).log).toBe("branch");
  expect(parse(sandbox.read("../lineage.yaml")).log).toBe("branch");
  expect((await sandbox.exits(2, "init", "--force", "--agent", "cluade")).stderr).toContain('"claude"');
  expect(await sandbox.json("init", "--force")).toMatchObject({ version: 1, setup: null, agent: "claude" });
});

test("init marks the log as generated, once, and keeps the project's own attributes", async () => {
  const own = "*.png binary\r\n.lineage/** -gitlab-generated";
  const project = new Project({ files: { ".gitattributes": own } });
  expect((await project.json("doctor")).checks.entries.detail).toContain(
    "`.lineage/log/** linguist-generated`",
  );
  const settings = project.read("lineage.yaml");
  expect((await project.exits(0, "init", "--force")).stdout).toContain("Commit both files");
  expect((await project.json("init", "--force")).attributes).toBeNull();
  expect(project.read(".gitattributes")).toBe(`${own}\r\n.lineage/log/** linguist-generated\r\n`);

  project.write({ "lineage.yaml": settings });
  await project.exits(0, "run");
  expect([project.landed(), project.git("status", "--porcelain")]).toEqual([["one"], " M .gitattributes"]);
});

test("doctor recommends `proof: require` only where there are tests and no choice was made", async () => {
  const adviceFor = async (config) => (await new Project({ config }).json("doctor")).checks.proof;
  expect(await adviceFor({})).toEqual({ ok: true, detail: expect.stringContaining("add `proof: require`") });
  expect(await adviceFor({ proof: "report" })).toBeUndefined();
  expect(await adviceFor({ test: "none" })).toBeUndefined();
});
