// Real bubblewrap, with the very prefix that docs/reference/safety.md gives.
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { parseConfig } from "../../src/project/config/config.ts";
import { launch } from "../../src/system/process/supervise.ts";
import { wrapCommand } from "../../src/system/process/wrap.ts";
import { buildOnly } from "../support/agents.ts";
import { needBubblewrap } from "../support/bubblewrap.ts";
import { PACKAGE, Project, scratchFolder } from "../support/project.ts";

const docs = readFileSync(join(PACKAGE, "docs/reference/safety.md"), "utf8");
const { wrap } = parse(/```yaml\n([^`]*bwrap[^`]*)```/.exec(docs)[1]);

describe("under bubblewrap", () => {
  test.for([
    ["as in the manual", wrap],
    ["with the clone's git read-only", `${wrap} --ro-bind-try $LINEAGE_WORKTREE/.git $LINEAGE_WORKTREE/.git`],
  ])(
    "%s, a task lands, and no command that runs the agent's code can write outside its clone",
    async ([, prefix], context) => {
      const bwrap = needBubblewrap(context);
      // The prefix hides /tmp, where this test's HOME and programs are, so they are shown again.
      const shown = prefix.replace(
        "--tmpfs /tmp",
        (hide) => `${hide} --ro-bind $PATH $PATH --ro-bind $HOME $HOME`,
      );
      const tries = (name) =>
        `echo ${name} ran; touch "$HOME/escaped-${name}" "$LINEAGE_GIT_DIR/escaped-${name}" 2>/dev/null; true`;
      const agent = `${tries("agent")}; echo gitdir: elsewhere > .git; echo work > src/one.txt
echo '{"outcome":"done","state":"Did it."}' > "$LINEAGE_REPORT"`;
      const project = new Project({
        config: {
          wrap: shown,
          ...Object.fromEntries(["setup", "start", "ready", "test"].map((name) => [name, tries(name)])),
          agents: { scripted: { command: ["sh", "-c", agent] } },
          steps: { build: {}, check: { run: tries("check") }, land: {} },
        },
      });
      symlinkSync(bwrap, join(project.bin, "bwrap"));
      project.git("clone", "-q", ".", "../home/lib");
      project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", `${project.home}/lib`, "lib");
      project.git("commit", "-qm", "Add a submodule");
      project.write({
        ".git/hooks/pre-commit": `#!/bin/sh\n${tries("pre-commit")}\ngit diff --cached --name-only`,
        ".git/hooks/commit-msg": `#!/bin/sh\n${tries("commit-msg")}\necho "Hooked: yes" >> "$1"`,
        ".git/hooks/post-merge": `#!/bin/sh\n${tries("post-merge")}`,
      });

      await project.exits(0, "run");

      expect(project.git("log", "-1", "--format=%B")).toMatch(/^One\n\n.*\nLineage-Task: one\nHooked: yes$/s);
      const { stdout } = await project.exits(0, "logs", "--raw");
      for (const name of ["agent", "test", "check", "pre-commit", "commit-msg"])
        expect(stdout).toContain(`${name} ran`);
      expect(project.read(".git/lineage/output/base.log")).toMatch(/setup ran.*start ran/s);
      const names = [...readdirSync(project.home), ...readdirSync(join(project.root, ".git"))];
      expect(names.filter((name) => name.startsWith("escaped"))).toEqual([]);
      expect((await project.json("doctor")).checks.wrap.detail).toContain("cannot write git's settings");
    },
  );

  test("a stop reaches the program itself, which gets to say its last words", async (context) => {
    needBubblewrap(context);
    const directory = scratchFolder();
    const lines = [];
    const running = launch({
      command: "trap 'sleep 0.1; echo tidied; exit' INT; echo up; while :; do sleep 0.05; done",
      directory,
      env: { HOME: directory },
      wrap: { ...parseConfig(JSON.stringify({ test: "none", wrap }), directory).wrap, gitFolder: directory },
      onLine: (line) => lines.push(line),
    });
    await vi.waitUntil(() => lines.length > 0, { timeout: 30_000 });
    await running.stop();
    expect(lines).toEqual(["up", "tidied"]);
  });
});

test.each([
  [["no-such-sandbox"], /lineage.yaml:\d+: `wrap` did not start/],
  [["sh", "-c", 'exec "$@" < /dev/null', "sh"], /pass on standard input/],
  [["env", "PATH=/usr/bin:/bin"], /no program "only-outside" under `wrap`/],
])("the prefix %j is refused before anything is spent", async (prefix, message) => {
  const agents = { scripted: { command: ["only-outside"] } };
  const project = new Project({ config: { wrap: prefix, steps: buildOnly(), agents } });
  project.write({ "../bin/only-outside": '#!/bin/sh\ntouch "$HOME/ran"' });
  expect((await project.exits(2, "run")).stderr).toMatch(message);
  expect(project.has("../home/ran")).toBe(false);
});

test("a prefix's script is the user's own copy, a path stays one word, and no key becomes an argument", () => {
  const { root } = new Project({ files: { "box.sh": "" } });
  const config = parseConfig(`test: none\nwrap: sh box.sh -v "$LINEAGE_WORKTREE":/w`, root);
  const { command, env } = wrapCommand(config.wrap, "make", {
    directory: "/a b/$(c)",
    env: { KEY: "k", LINEAGE_SLOT: "1" },
  });
  expect(command.join("|")).toBe(`sh|${root}/box.sh|-v|/a b/$(c):/w|env|LINEAGE_SLOT=1|/bin/sh|-c|make`);
  expect(env).toMatchObject({ LINEAGE_GIT_DIR: join(root, ".git"), LINEAGE_VARIABLES: "KEY LINEAGE_SLOT" });
});
