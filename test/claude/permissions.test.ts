// What the real program lets through with no sandbox.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { findProgram } from "../../src/system/process/environment.ts";
import { buildOnly } from "../support/agents.ts";
import { BUILDING, CLAUDE, claudeProject } from "../support/claude.ts";
import { bash, report, use, writeFile } from "../support/model.ts";

const failures = (model) =>
  model.requests.filter(({ toolResult }) => toolResult?.isError).map(({ toolResult }) => toolResult.text);
const tool = (text) => `#!/bin/sh\n${text}\n`;

test("after init, a builder adds a dependency, runs one test file, the formatter and a script, stashes and commits", async () => {
  const files = {
    "package.json": JSON.stringify({ scripts: { test: "sleep 2 && node --test" } }),
    ".gitignore": "node_modules\n",
    ".claude/settings.json": JSON.stringify({ permissions: { allow: ["Bash(./shared.sh:*)"] } }),
    "shared.sh": tool("true"),
    "a.test.js": "",
    "vendor/package.json": JSON.stringify({ name: "formatter", version: "1.0.0", bin: "format.sh" }),
    "vendor/format.sh": tool('echo formatted > "$1"'),
  };
  const commands = [
    "npm install --offline --no-audit --save-dev ./vendor",
    "node --test a.test.js",
    "npx formatter src/app.txt",
    `node -e 'require("fs").writeFileSync("src/one.txt", "one")'`,
    "./shared.sh now",
    "git stash && git stash pop",
    "git mv src/app.txt src/moved.txt",
    `git add -A && git commit -m "$(cat <<'EOF'\nAdd one\nEOF\n)"`,
  ];
  // `init` writes `proof: require`.
  const decisions = [{ what: "There is no test", why: "Only text files change" }];
  const { project, model } = await claudeProject({ files }, ({ prompt }) =>
    prompt.includes(BUILDING) ? [...commands.map(bash), report({ decisions })] : [report()],
  );
  symlinkSync(CLAUDE, join(project.bin, "claude"));
  symlinkSync(findProgram("npx", "/"), join(project.bin, "npx"));
  await project.exits(0, "init", "--force");
  project.git("commit", "-qam", "Set Lineage up");

  await project.exits(0, "run");

  expect(failures(model)).toEqual([]);
  expect([project.read("src/moved.txt"), project.read("src/one.txt")]).toEqual(["formatted\n", "one"]);
  expect(project.read("package.json")).toContain('"formatter"');
  expect(model.openings(BUILDING)[0].prompt).toMatch(/`npx`, .*`git stash`.*takes up to \d+ seconds/s);
});

test("the suggested line lets other spellings through and keeps the old entries, and a protected file gets other advice", async () => {
  const others = ["make -j4 lint", "git -C src add .", "Rscript a.R", "cargo fmt \\\n  --all"].map(bash);
  let calls = [
    bash("cd src && LEVEL=1 go test ./a -run X | tail -1"),
    ...others,
    writeFile(".npmrc", ""),
    report(),
  ];
  const config = { steps: buildOnly(), allow: ["node -p"] };
  const { project, model } = await claudeProject({ config }, () => [...calls]);
  for (const name of ["go", "make", "Rscript", "cargo"])
    project.write({ [`../bin/${name}`]: tool("echo ok") });
  const { stdout } = await project.exits(1, "run");
  expect(stdout).toContain("Claude Code protects .npmrc");

  const line = parse(/allow: \[.*\]/.exec(stdout)[0]);
  project.write({ "lineage.yaml": stringify({ ...parse(project.read("lineage.yaml")), ...line }) });
  calls = [
    ...["go test ./b -v", "LEVEL=2 go test", "LEVEL=3 go test ./c > one.txt", "node -p 1"].map(bash),
    ...others,
    report(),
  ];
  model.requests.length = 0;
  await project.exits(0, "retry", "one");
  await project.exits(0, "run");
  expect(model.requests[0].prompt).toContain("`LEVEL=* go test`");
  expect(failures(model)).toEqual([]);
});

test.each([
  [{}, "120000 2100000"],
  [{ BASH_MAX_TIMEOUT_MS: 90_000 }, "90000 90000"],
])(
  "with %j a command may run for %s ms, and the work cannot move to another worktree",
  async (env, limits) => {
    const agents = { claude: { type: "claude", command: [CLAUDE], env } };
    const { project, model } = await claudeProject(
      { config: { steps: buildOnly(), allow: ["Bash"], agents } },
      () => [
        bash("echo $BASH_DEFAULT_TIMEOUT_MS $BASH_MAX_TIMEOUT_MS > src/limits.txt"),
        use("EnterWorktree", { name: "other" }),
        use("Agent", { description: "Help", prompt: "Help", isolation: "worktree" }),
        report(),
      ],
    );
    await project.exits(0, "run");
    expect(project.read("src/limits.txt")).toBe(`${limits}\n`);
    expect(failures(model)).toEqual([
      expect.stringContaining("EnterWorktree"),
      expect.stringContaining("isolation"),
    ]);
  },
);
