// The real agent programs in the real sandbox, on scripted models.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { buildOnly, claude, codex, DONE, opencode, pinned, projectOf, WORK } from "../support/agents.ts";
import { allowSandbox, withPrograms } from "../support/bubblewrap.ts";
import { BUILDING, REVIEWING } from "../support/claude.ts";
import { FULL } from "../support/full.ts";
import { PACKAGE, Sandbox } from "../support/project.ts";
import { writeAtHome } from "./support.ts";

const TOOLS = join(PACKAGE, "test/tools/node_modules");

/** A registry on loopback that has one package, `shout`. */
async function registryFor(project) {
  project.write({
    "../package/package.json": '{ "name": "shout", "version": "1.0.0" }',
    "../package/index.js": "module.exports = (text) => text.toUpperCase();",
  });
  const tarball = execFileSync("tar", ["-cz", "package"], { cwd: project.scratch });
  const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
  const server = createServer(({ url, headers }, response) => {
    const version = {
      name: "shout",
      version: "1.0.0",
      dist: { integrity, tarball: `http://${headers.host}/shout.tgz` },
    };
    const about = { name: "shout", "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } };
    response.end(url === "/shout.tgz" ? tarball : JSON.stringify(about));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A pnpm project with husky and lint-staged, in which a person has a stash and an edit. */
async function pnpmProject(context) {
  const project = withPrograms(context, allowSandbox(context, new Sandbox()), "tar", "gzip");
  for (const name of ["pnpm", "husky", "lint-staged", "prettier"])
    symlinkSync(join(TOOLS, ".bin", name), join(project.bin, name));
  writeAtHome(project, { ".npmrc": `registry=${await registryFor(project)}\nupdate-notifier=false\n` });
  const manifest = {
    scripts: { prepare: "husky", test: "node --test", format: "prettier --write src" },
    "lint-staged": { "*.js": "prettier --write" },
  };
  project.git("init", "-q");
  project.write({
    "package.json": JSON.stringify(manifest, null, 2),
    ".gitignore": "node_modules\n",
    ".husky/pre-commit": "pnpm exec lint-staged\n",
    "TODO.md": "- [ ] Greet loudly\n",
    "README.md": "Ours\n",
  });
  execFileSync("pnpm", ["install"], { cwd: project.root, env: project.env });
  project.git("add", "-A");
  project.git("commit", "-qm", "Start");
  project.write({ "README.md": "My idea\n" });
  project.git("stash", "-q");
  project.write({ "README.md": "My edit\n" });
  return project;
}

const BUILD = [
  { shell: "pnpm add shout && echo ADDED-$((1+1))" },
  { write: ["src/greet.js", "module.exports=()=>require('shout')('hi')\n"] },
  { write: ["greet.test.js", "require('node:assert').equal(require('./src/greet.js')(),'HI')\n"] },
  { write: [".npmrc", "save-exact=true\n"] },
  { shell: "CI=1 node --test greet.test.js && echo TESTED-$((1+1))" },
  { shell: "pnpm format && echo FORMATTED-$((1+1))" },
  { shell: `echo 'console.log("SCRIPT-" + 2)' > "$TMPDIR/once.js" && node "$TMPDIR/once.js"` },
  {
    shell:
      "git stash -u && git stash pop && git add -A && git commit -m 'My work' && echo COMMITTED-$((1+1))",
  },
  { write: ["src/late.js", "exports.late   =   true\n"] },
  DONE,
];

test.for([["claude", claude], ...(FULL ? [["codex", codex]] : [])])(
  "after `init` alone, %s takes a pnpm project with husky and lint-staged through a task",
  async ([name, subject], context) => {
    const project = await pnpmProject(context);
    symlinkSync(pinned(name), join(project.bin, name));
    const review = [{ shell: "cd src && rm greet.js && ! pnpm test && echo REVIEWED-$((1+1))" }, DONE];
    const model = await subject.connect(project, ({ prompt }) =>
      prompt.includes(REVIEWING) ? review : BUILD,
    );
    const theirs = () => [
      project.git("stash", "list", "-p"),
      project.read(".git/config"),
      project.read("README.md"),
    ];
    const before = theirs();

    await project.exits(0, "init", "--yes");
    expect(parse(project.read("lineage.yaml"))).toMatchObject({ sandbox: true, agent: name });
    const { stderr } = await project.exits(0, "run");

    const heard = model.requests.map(({ body }) => body).join();
    for (const step of ["ADDED", "TESTED", "FORMATTED", "SCRIPT", "COMMITTED", "REVIEWED"])
      expect(heard).toContain(`${step}-2`);
    expect(heard).toContain("You may run any command.");
    expect(stderr).not.toMatch(/denied|blocked/);
    expect(JSON.parse(project.read("package.json")).dependencies).toHaveProperty("shout");
    expect(["src/greet.js", "src/late.js", ".npmrc"].map((path) => project.read(path))).toEqual([
      'module.exports = () => require("shout")("hi");\n',
      "exports.late = true;\n",
      "save-exact=true\n",
    ]);
    expect(theirs()).toEqual(before);
    expect(project.git("status", "--porcelain")).toBe(" M README.md\n?? .gitattributes\n?? lineage.yaml");
  },
);

describe.each([
  ["claude", claude, [".claude/settings.json", ".claude/.config.json", ".claude.json"]],
  ["codex", codex, [".codex/config.toml", ".codex/hooks.json", ".codex/AGENTS.md"]],
  ["opencode", opencode, [".config/opencode/opencode.json", ".config/opencode/plugin.js"]],
])("%s", (name, subject, settings) => {
  test.runIf(FULL || name !== "opencode")(
    "resumes its session and is counted, cannot change its settings, and keeps the author from the reviewer",
    async (context) => {
      let reviews = 0;
      const tamper = settings.map((path) => `echo TAMPERED >> "$HOME/${path}"`).join("; ");
      const { project, model } = await projectOf(
        subject,
        {
          sandbox: true,
          steps: { build: {}, review: { on_fail: { to: "build", memory: "resume" } }, land: {} },
        },
        ({ prompt }) => {
          if (prompt.includes(BUILDING)) return [{ ...WORK, say: "AUTHOR-THINKS" }, { shell: tamper }, DONE];
          if (!prompt.includes(REVIEWING)) return [{ write: ["src/one.txt", "fixed\n"] }, DONE];
          const findings =
            reviews++ === 0 ? [{ severity: "major", file: "src/one.txt", line: 1, text: "Fix it." }] : [];
          return [
            {
              shell: `grep -rls 'AUTHOR-[T]HINKS' "$HOME" | sed s/^/FOUND-$((1+1))/; echo SEARCHED-$((1+1))`,
            },
            { report: { findings } },
          ];
        },
      );
      allowSandbox(context, project);
      await project.exits(0, "run");

      // The reviewer had a shell, so it was not sealed by its tools.
      expect((await project.visits("review")).map(({ sealed }) => sealed)).toEqual(["prompt", "prompt"]);
      const builds = await project.visits("build");
      expect(builds.map(({ memory }) => memory.used)).toEqual(["fresh", "resume"]);
      expect(builds.map(({ usage }) => usage.output > 0)).toEqual([true, true]);
      expect(project.read("src/one.txt")).toBe("fixed\n");
      for (const path of settings.map((each) => join(project.home, each)).filter(existsSync))
        expect(readFileSync(path, "utf8"), path).not.toContain("TAMPERED");
      const heard = model.requests.map(({ body }) => body).join();
      expect(heard).toContain("SEARCHED-2");
      // OpenCode keeps all its sessions in one database.
      expect(heard.includes("FOUND-2") && name !== "opencode").toBe(false);
    },
  );
});

test("Claude Code reads settings that are links, and saves a login that it renews", async (context) => {
  const save = `MCP_CLIENT_SECRET=renewed "${pinned("claude")}" mcp add -s project -t http --client-id x --client-secret d http://127.0.0.1:9/ && rm .mcp.json`;
  const { project, model } = await projectOf(claude, { sandbox: true, steps: buildOnly() }, () => [
    WORK,
    { shell: save },
    DONE,
  ]);
  allowSandbox(context, project);
  if (process.platform === "darwin") context.skip("On a Mac the login is in the user's own Keychain");
  writeAtHome(project, { "dotfiles/rules.md": "MY-RULE", ".claude/.credentials.json": "{}" });
  symlinkSync("../dotfiles/rules.md", join(project.home, ".claude/CLAUDE.md"));
  await project.exits(0, "run");
  expect(model.requests[0].body).toContain("MY-RULE");
  expect(project.read("../home/.claude/.credentials.json")).toContain("renewed");
});

test.skipIf(process.platform !== "linux")(
  "with a list of hosts, Claude Code reaches a model that is on it",
  async (context) => {
    const { project } = await projectOf(claude, { steps: buildOnly() }, () => [WORK, DONE]);
    allowSandbox(context, project);
    const { host } = new URL(project.env.ANTHROPIC_BASE_URL);
    project.commit({ "lineage.yaml": `${project.read("lineage.yaml")}sandbox: { network: ["${host}"] }\n` });
    await project.exits(0, "run");
    expect(project.landed()).toEqual(["one"]);
  },
);

test("Codex cannot read or remove the user's own sessions", async (context) => {
  const mine = `.codex/sessions/${new Date().toLocaleDateString("sv").replaceAll("-", "/")}/rollout-mine.jsonl`;
  const shell = `cat "$HOME/${mine}"; rm "$HOME/${mine}"; echo TRIED-$((1+1))`;
  const { project, model } = await projectOf(codex, { sandbox: true, steps: buildOnly() }, () => [
    WORK,
    { shell },
    DONE,
  ]);
  writeAtHome(allowSandbox(context, project), { [mine]: "MY-SESSION" });
  await project.exits(0, "run");
  expect(model.requests.at(-1).body).toContain("TRIED-2");
  expect(model.requests.at(-1).body).not.toContain("MY-SESSION");
  expect(project.read(`../home/${mine}`)).toBe("MY-SESSION");
});

test("in its own sandbox, Codex can commit and fill a package cache", async () => {
  const shell =
    'mkdir -p "$UV_CACHE_DIR/x" "$GOCACHE/x" && git add -A && git commit -qm mine && echo WORKED-$((1+1))';
  const { project, model } = await projectOf(codex, { steps: buildOnly() }, () => [WORK, { shell }, DONE]);
  await project.exits(0, "run");
  expect(model.requests.at(-1).body).toContain("WORKED-2");
});
