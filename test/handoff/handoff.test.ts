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
