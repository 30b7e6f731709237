// A person takes a task over, and hands it back.
import { execFile } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { BUILDING, claudeProject } from "../support/claude.ts";
import { slowTest } from "../support/full.ts";
import { use } from "../support/model.ts";
import { Project } from "../support/project.ts";

function asks({ step, n, write }) {
  if (step !== "build" || n > 1) return undefined;
  write("src/half.txt", "half\n");
  return { outcome: "blocked", state: "AGENT-STATE", why_stopped: "Stripe or Adyen?" };
}

/** Commits these files in a folder, as Alice. */
function commitIn(project, folder, files, message = "Finish it") {
  for (const [path, text] of Object.entries<string>(files)) writeFileSync(join(folder, path), text);
  project.git("-C", folder, "add", "-A");
  project.git("-C", folder, "commit", "-qm", message, "--author", "Alice <alice@example.com>");
}

const creditOn = (project) => project.git("log", "-1", "--format=%(trailers:key=Co-authored-by,valueonly)");
const refusal = async (project, ...args) => (await project.exits(2, ...args)).stderr;

test("a parked task is taken, refused until its work is committed and green, and lands with credit", async () => {
  const project = new Project({
    agent: asks,
    config: { copy: [".env"], setup: "true" },
    files: { ".gitignore": ".env\nnotes.txt\n", "src/old.test.js": "old\n" },
  });
  project.write({ ".env": "PORT=1\n" });
  await project.lineage("run");
  const taken = await project.json("take", "one");
  const { folder } = taken;
  expect(taken).toMatchObject({ branch: "lineage/one", setup: ["true"], use: "brief", command: null });
  expect(readFileSync(join(folder, ".env"), "utf8")).toBe("PORT=1\n");
  expect(readFileSync(taken.brief, "utf8")).toMatch(
    /One.*AGENT-STATE.*src\/half.txt.*It was parked: .*Stripe or Adyen/s,
  );

  writeFileSync(join(folder, "src/new.txt"), "BROKEN\n");
  await project.exits(0, "clean");
  expect((await project.exits(0, "take", "one", "--folder")).stdout).toBe(`${folder}\n`);
  expect(await refusal(project, "submit", "one")).toContain("has uncommitted work: src/new.txt");
  expect(await refusal(project, "retry", "one")).toContain("has uncommitted work: src/new.txt");
  project.git("-C", folder, "checkout", "-q", "--detach");
  commitIn(project, folder, { "notes.txt": "mine\n" }, "Use Adyen");
  expect(await refusal(project, "submit", "one")).toContain("is on a detached HEAD");
  project.git("-C", folder, "checkout", "-qB", "lineage/one");
  expect(await refusal(project, "submit", "one")).toMatch(/failed with exit code 1.*src\/new.txt:1:BROKEN/s);

  // A rebase gives the agent's commit a new id, and its author is still not credited.
  rmSync(join(folder, "src/old.test.js"));
  commitIn(project, folder, { "src/new.txt": "sound\n" }, "Drop the old test");
  project.git("-C", folder, "rebase", "-q", "main");
  const kept = await project.exits(0, "submit", "one");
  expect(kept.stderr).toContain(
    "is kept, on a detached HEAD, since it has files that no commit has (notes.txt)",
  );
  await project.lineage("run");
  expect((await project.task("one")).reason).toMatch(
    /src\/old.test.js .*`lineage submit --decision` adds one/,
  );

  expect((await project.json("take", "one")).folder).toBe(folder);
  rmSync(join(folder, "notes.txt"));
  await project.exits(0, "submit", "one", "--decision", "src/old.test.js tested Stripe");
  expect(existsSync(folder)).toBe(false);
  await project.exits(0, "run");
  expect(project.turns().map(({ step }) => step)).toEqual(["build", "review"]);
  expect(creditOn(project)).toBe("Alice <alice@example.com>");
  expect(project.git("log", "-1", "--format=%B")).toMatch(/^One\n\nUse Adyen.\n\nDrop the old test.\n\n`/);
  expect(project.entries().at(-1)).toMatch(/Finished by hand: Alice/);
  expect(project.entries().at(-1)).not.toMatch(/AGENT-STATE|Stripe or Adyen/);
  expect((await project.exits(0, "tree")).stdout).toContain("build");
  await project.exits(0, "logs", "one");
});

test.each(["live", "killed"])("a task is taken from a %s run, with its unsaved edits", async (kind) => {
  const project = new Project({
    agent: async ({ step, n, write, sh, mark, until }) => {
      if (step !== "build" || n > 1) return;
      write("src/first.txt", "first\n");
      sh("git add -A && git commit -qm First && git config alias.planted status");
      write("src/unsaved.txt", "unsaved\n");
      mark("working");
      await until("never");
    },
  });
  const run = project.start(["run"]);
  await project.marked("working");
  if (kind === "killed") {
    run.child.kill("SIGKILL");
    await run.done;
  }
  const { folder } = await project.json("take", "one");
  await run.done;
  expect(readFileSync(join(folder, "src/unsaved.txt"), "utf8")).toBe("unsaved\n");
  expect(project.git("-C", folder, "config", "--list")).not.toContain("planted");

  // Within the folder, the checkout's configuration counts, and the folder stays under the shell.
  commitIn(project, folder, { "src/mine.txt": "mine\n" });
  const inside = Object.assign(Object.create(project), { root: join(folder, "src") });
  const { stderr } = await inside.exits(0, "submit", "one", "--message", "Do one\n\nThe whole story.");
  expect(stderr).toContain("since a shell or another program is in it");
  await project.exits(0, "run");
  expect(project.turns("build")).toHaveLength(1);
  expect(project.git("log", "-1", "--format=%b")).toMatch(/^The whole story.\n/);
  expect(creditOn(project)).toBe("Alice <alice@example.com>");
  expect(["unsaved", "mine"].map((name) => project.read(`src/${name}.txt`))).toEqual(["unsaved\n", "mine\n"]);
});

test("an unbegun task is taken and given to its builder, and a template's commit credits the person", async () => {
  const project = new Project({ config: { commit_message: "{{ task.id }}: {{ task.title }}" } });
  expect(await refusal(project, "submit", "one")).toContain("Take it over first");
  const { folder } = await project.json("take", "one");
  expect(await refusal(project, "submit", "one")).toContain("lineage/one has no change to submit");
  commitIn(project, folder, { "src/start.txt": "start\n" });
  rmSync(folder, { recursive: true });
  await project.exits(0, "retry", "one");
  await project.exits(0, "run");
  expect(project.git("log", "-1", "--format=%B")).toBe(
    "one: One\n\nCo-authored-by: Alice <alice@example.com>\nLineage-Task: one",
  );
  expect(project.has("src/start.txt")).toBe(true);
  expect(await refusal(project, "take", "one")).toContain("Task one is done");
});

slowTest(
  "a task that was parked in another clone is fetched, but not while a fleet's run is going",
  async () => {
    const project = new Project({ agent: asks });
    await project.lineage("run");
    const root = join(project.scratch, "other");
    project.git("clone", "-q", "--single-branch", ".", root);
    const other = Object.assign(Object.create(project), { root });
    const { folder, brief } = await other.json("take", "one");
    expect(readFileSync(join(folder, "src/half.txt"), "utf8")).toBe("half\n");
    expect(readFileSync(brief, "utf8")).toContain("It was parked: ");
    commitIn(other, folder, { "src/rest.txt": "rest\n" });

    const note = { address: "127.0.0.1:1", base: "main", remote: "origin", tasks: [], tip: null };
    other.write({ ".git/lineage/fleet.json": JSON.stringify({ ...note, going: true }) });
    expect(await refusal(other, "submit", "one")).toContain("A fleet is working this backlog");
    rmSync(join(root, ".git/lineage/fleet.json"));

    const { people } = await other.json("submit", "one");
    expect(people).toEqual(["Alice <alice@example.com>"]);
    await other.exits(0, "run");
    expect(creditOn(other)).toBe("Alice <alice@example.com>");
  },
);

test("Claude Code is resumed in the new folder, and briefed once its files have changed", async () => {
  const blocked = { outcome: "blocked", state: "Half done.", why_stopped: "Stripe or Adyen?" };
  const { project, model } = await claudeProject({}, ({ prompt }) =>
    prompt.includes(BUILDING)
      ? [use("Write", { file_path: "src/half.txt", content: "HALF-WAY\n" }), use("StructuredOutput", blocked)]
      : [{ text: "Fine." }],
  );
  const open = async ({ folder, command: [program, ...args] }) => {
    const running = promisify(execFile)(program, ["--print", ...args], { cwd: folder, env: project.env });
    running.child.stdin.end();
    await running;
    return model.requests.at(-1);
  };
  await project.lineage("run");
  const [{ session }] = model.requests;

  const resumed = await project.json("take", "one");
  expect(resumed.use).toBe("resume");
  const first = await open(resumed);
  expect(first.session).toBe(session);
  expect(first.body).toContain("HALF-WAY");
  expect(first.prompt).toContain(`to ${resumed.folder}. Read and edit files only in the new folder`);

  await project.exits(0, "answer", "one", "Use $(Adyen) and {{ brief }} @/etc/hosts");
  writeFileSync(join(resumed.folder, "src/half.txt"), "someone else's\n");
  const briefed = await project.json("take", "one");
  expect(briefed).toMatchObject({ use: "brief", reasons: [{ code: "files-changed" }] });
  const second = await open(briefed);
  expect(second.prompt).toMatch(
    /taking over.*Use \$\(Adyen\) and \{\{ brief \}\} \\@\/etc\/hosts.*Half done/s,
  );
  expect(second.body).not.toContain("HALF-WAY");

  expect((await project.json("take", "one")).command).toContain(second.session);
});

test("a commit that nobody was shown is not approved, and an edit that the gate would drop is not submitted", async () => {
  const project = new Project({ config: { base: "main", steps: { build: {}, approve: {}, land: {} } } });
  await project.exits(3, "run");
  const shown = project.git("rev-parse", "lineage/one");
  project.git("switch", "-q", "lineage/one");
  commitIn(project, project.root, { "src/unseen.txt": "unseen\n", "TODO.md": "- [ ] One\n- [ ] Two\n" });
  project.git("switch", "-q", "main");

  expect(await refusal(project, "approve", "--commit", shown, "one")).toContain("lineage submit one");
  expect(await refusal(project, "submit", "one")).toContain("lineage/one changes TODO.md");
  expect((await project.task("one")).state).toBe("waiting");
});
