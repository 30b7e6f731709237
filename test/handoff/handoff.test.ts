import { expect, test } from "vitest";
import { Sandbox } from "../support/project.ts";
import { KEEP, migrating, plainRepository, STOP, WAIT } from "./support.ts";

test("a handoff needs no configuration and no commit, and says that no tests were run", async () => {
  const sandbox = new Sandbox();
  sandbox.git("init", "-q");
  sandbox.write({ "app.txt": "app\n" });

  expect((await sandbox.exits(0, "handoff", "--task", "rename", ...STOP)).stdout).toContain(
    "there is no lineage.yaml",
  );
  expect((await sandbox.exits(0, "pickup", "rename")).stdout).toContain(
    "Why it stopped: A worker writes the old one.",
  );
  expect((await sandbox.json("check")).checks).toMatchObject({
    tests: { ok: true },
    committed: { ok: false },
    note: { ok: true },
  });
});

test("red tests are recorded, and a secret is not", async () => {
  const project = migrating();
  project.commit({ "src/app.txt": "BROKEN\n" });
  await project.exits(
    0,
    "handoff",
    ...STOP,
    "--tried",
    "Setting DEPLOY_TOKEN=a1b2c3d4e5f6g7h8. Result: refused",
  );

  const [entry] = project.entries();
  expect(entry).toContain(`failed on commit ${project.git("rev-parse", "HEAD").slice(0, 10)}`);
  expect(entry).toContain("DEPLOY_TOKEN=[masked]");
  expect(entry).not.toContain("a1b2c3d4");
});

test("an absolute path is stored from the root, unless it only begins like the root", async () => {
  const sandbox = plainRepository();
  const [inside, beside] = [`${sandbox.root}/app.txt`, `${sandbox.root}-old/app.txt`];
  await sandbox.exits(0, "handoff", ...STOP, "--keep", `Both. Why: in use (paths: ${inside}, ${beside})`);

  const brief = (await sandbox.exits(0, "pickup")).stdout;
  expect(brief).toContain(beside);
  expect(brief).not.toContain(inside);
});

test("a stop with no reason is refused, and what was piped in is kept", async () => {
  const project = migrating();
  const { code, stderr } = await project.start(["handoff", "--file", "-"], '{"state": "An hour of typing"}')
    .done;
  expect([code, project.entries()]).toEqual([1, []]);
  expect(stderr).toContain("does not say why the work stopped");

  await project.exits(0, "handoff", "--file", /--file (\S+)/.exec(stderr)[1], "--why", "It is late.");
  expect(project.entries()[0]).toContain("An hour of typing");
});

test("--commit takes the entry and the summary, and leaves the user's staged work and notes", async () => {
  const sandbox = plainRepository();
  sandbox.write({ "staged.txt": "mine\n" });
  sandbox.git("add", "staged.txt");
  const committed = () => sandbox.git("show", "--name-only", "--format=").split("\n");

  const first = await sandbox.json("handoff", ...STOP, "--commit");
  expect(committed()).toEqual([first.entry, "progress.md"]);

  sandbox.write({ "progress.md": `A private thought.\n${sandbox.read("progress.md")}` });
  const second = await sandbox.json("handoff", "--state", "Finished.", "--done", "--commit");
  expect(committed()).toEqual([second.entry]);
  expect(sandbox.git("status", "--porcelain")).toBe(" M progress.md\nA  staged.txt");
  expect(sandbox.read("progress.md")).toMatch(/^A private thought.*Finished\./s);
});

test("when a git hook refuses the commit, the entry stays and nothing is left staged", async () => {
  const sandbox = plainRepository();
  sandbox.write({ ".git/hooks/pre-commit": "#!/bin/sh\necho not today >&2; exit 1\n" });
  expect((await sandbox.exits(1, "handoff", ...STOP, "--commit")).stdout).toContain("not today");
  expect(sandbox.git("status", "--porcelain")).toBe("?? .lineage/\n?? progress.md");
});

test("a keep closes only when its check passes, in a new entry that leaves the stop as it was", async () => {
  const project = migrating();
  await project.exits(0, "handoff", ...STOP, "--keep", KEEP, "--waiting-on", WAIT);
  const [first] = project.entries();
  const closing = [
    "handoff",
    "--resolves",
    `${(await project.json("pickup")).keep[0].id}: the dashboard says so`,
  ];

  expect((await project.exits(1, ...closing)).stderr).toContain('its check "deployed" does not pass');
  project.write({ deployed: "" });
  await project.exits(0, ...closing);

  expect(project.entries()).toEqual([first, expect.stringContaining("A worker writes the old one.")]);
  expect(await project.json("pickup")).toMatchObject({ keep: [], waiting_on: [{ passed: true }] });
});

test("an unknown task is refused with the nearest one", async () => {
  expect((await migrating().exits(2, "handoff", "--task", "onr", ...STOP)).stderr).toContain(
    'Did you mean "one"?',
  );
});

test("a person's refutation turns the task's next visit from a resume into a brief", async () => {
  const project = migrating({
    agent: ({ n, step }) =>
      step === "build" && n === 1 ? { outcome: "blocked", why_stopped: "Stuck." } : undefined,
  });
  await project.exits(1, "run");
  await project.exits(
    0,
    "handoff",
    "--task",
    "one",
    "--refuted",
    "The cache is at fault. Why: it fails with the cache off",
  );
  await project.exits(0, "retry", "one");
  await project.exits(0, "run");

  const { memory } = (await project.visits("build"))[1];
  expect([memory.used, memory.reasons[0].code]).toEqual(["brief", "refuted"]);
  expect(project.turns("build")[1].prompt).toContain("it fails with the cache off");
});

test("unfinished work with a goal ends only by a handoff with that goal", async () => {
  const sandbox = plainRepository();
  await sandbox.exits(0, "handoff", "--goal", "Rename the column", ...STOP);
  const typo = await sandbox.exits(0, "handoff", "--state", "Fixed typo", "--done");
  expect(typo.stdout).toContain('Still unfinished: "Rename the column"');
  expect((await sandbox.exits(0, "pickup")).stdout).toMatch(
    /Rename the column\. Stopped: A worker writes.*--goal "its goal"/s,
  );

  const end = await sandbox.exits(
    0,
    "handoff",
    "--goal",
    "rename the column.",
    "--state",
    "Renamed.",
    "--done",
  );
  expect(end.stdout).toContain('It supersedes the unfinished "Rename the column"');
  expect((await sandbox.json("pickup")).summary).not.toContain("Unfinished");
});

test("an amendment neither resets drift nor covers the work", async () => {
  const sandbox = plainRepository();
  await sandbox.exits(0, "handoff", ...STOP, "--commit");
  sandbox.commit({ "app.txt": "later\n" });
  await sandbox.exits(0, "handoff", "--refuted", "It is safe. Why: it broke", "--commit");
  expect((await sandbox.json("pickup")).drift.files).toEqual(["app.txt"]);
  expect((await sandbox.json("check")).checks.note.ok).toBe(false);
});

test("values from environment files and copied files are masked", async () => {
  const project = migrating({ config: { copy: ["local/*.ini"] } });
  project.commit({ ".gitignore": ".env*\nlocal\n" });
  project.write({
    ".env": "A_TOKEN=zq81hfk29dk3\n",
    "src/.env.local": "B_TOKEN=yq81hfk29dk4\n",
    "local/a.ini": "password=xq81hfk29dk5\n",
  });
  await project.exits(0, "handoff", "--done", "--state", "Used zq81hfk29dk3, yq81hfk29dk4, xq81hfk29dk5");
  expect(project.entries()[0]).toContain("Used [masked], [masked], [masked]");
});

test("piped text that does not parse is saved as it came", async () => {
  const sandbox = plainRepository();
  const text = '{"state": "An hour of typing"';
  const { code, stderr } = await sandbox.start(["handoff"], text).done;
  expect([code, sandbox.read(/--file (\S+)/.exec(stderr)[1])]).toEqual([2, text]);
});

test("check says when the entry is uncommitted or ignored", async () => {
  const sandbox = plainRepository();
  const committed = async () => (await sandbox.json("check")).checks.committed;
  await sandbox.exits(0, "handoff", ...STOP);
  expect(await committed()).toEqual({ ok: true, detail: expect.stringContaining("is not committed") });
  sandbox.write({ ".git/info/exclude": ".lineage\n" });
  expect(await committed()).toEqual({ ok: true, detail: expect.stringContaining("is ignored by git") });
  await sandbox.exits(0, "handoff", ...STOP, "--commit");
  expect(await committed()).toEqual({ ok: true, detail: "all work is committed" });
});

test("messages name the flags to use, and a probe announces nothing that it will not do", async () => {
  const sandbox = plainRepository();
  expect((await sandbox.exits(1, "handoff", "--state", "Half.")).stderr).toMatch(/--why.*--done/);
  expect((await sandbox.exits(2, "probe")).stderr).not.toContain("Asking");
});
