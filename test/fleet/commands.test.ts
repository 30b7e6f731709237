import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { slowTest } from "../support/full.ts";
import { PACKAGE, Project, scratchFolder } from "../support/project.ts";
import { serve } from "../web/support.ts";
import { eventually, Machine, publish, shownOnFailure, startTemporal } from "./support.ts";

/** The built package, as another version. */
function otherVersion() {
  const folder = scratchFolder();
  for (const name of ["dist", "prompts"])
    cpSync(join(PACKAGE, name), join(folder, name), { recursive: true });
  symlinkSync(join(PACKAGE, "node_modules"), join(folder, "node_modules"));
  const manifest = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, version: "99.0.0" }));
  return join(folder, "dist/cli/main.js");
}

slowTest(
  "a run goes on detached, hears words, outlasts one worker's usage limit, and keeps its budget",
  async (context) => {
    const server = await startTemporal(context);
    const project = new Project({
      tasks: ["Limited\n  Owner: ann", "Blocked\n  Owner: bob", "Plain\n  Owner: bob", "Later\n  Owner: ann"],
      config: { steps: { build: {}, approve: {}, land: {} } },
      agent: async ({ task, n, write, mark, until }) => {
        if (task === "limited" && n === 1)
          return { limited: "Out of quota", resets_at: Math.round(Date.now() / 1000) + 3600 };
        if (task === "blocked" && n === 1) return { outcome: "blocked", why_stopped: "It needs a key." };
        write(`src/${task}.txt`, task);
        if (task === "blocked" && n === 2) {
          mark("working");
          await until("never");
        }
        return { usage: { input: 100, output: 10, usd: 1 } };
      },
    });
    const remote = publish(project);
    const fleet = ["run", "--temporal", server.address];
    const states = async () =>
      Object.fromEntries((await project.json("status")).tasks.map(({ id, state }) => [id, state]));

    const first = shownOnFailure(project.start(fleet));
    await eventually(() => first.soFar.stderr.includes("Started"));
    first.child.kill("SIGINT");
    expect((await first.done).code).toBe(130);
    expect((await project.exits(2, "run")).stderr).toContain("A fleet is working this backlog");

    const [ann, bob] = [new Machine(remote), new Machine(remote)];
    const stranger = spawnSync(process.execPath, [otherVersion(), "worker", "--temporal", server.address], {
      cwd: ann.root,
      env: ann.env,
      encoding: "utf8",
      timeout: 60_000,
    });
    expect([stranger.status, stranger.stderr]).toEqual([
      2,
      expect.stringContaining("This is Lineage 99.0.0"),
    ]);
    await Promise.all([
      ann.work(server.address, "--owner", "ann"),
      bob.work(server.address, "--owner", "bob"),
    ]);

    await eventually(() => project.turns().length === 3);
    await eventually(async () => (await states()).plain === "waiting");
    await project.exits(0, "approve", "plain");
    // With no other command going, the page keeps up by itself.
    const page = await serve(project);
    const overview = async () => (await fetch(`${page.url.origin}/api/overview${page.url.search}`)).json();
    await eventually(async () => (await overview()).tasks.some(({ state }) => state === "done"));
    expect(await overview()).toMatchObject({ running: true, unheard: 0 });
    const pulse = await (await fetch(`${page.url.origin}/api/pulse${page.url.search}`)).json();
    expect(pulse.again).toBe(`lineage ${fleet.join(" ")}`);
    page.child.kill("SIGINT");
    await page.done;
    expect(await states()).toEqual({ limited: "running", blocked: "parked", plain: "done", later: "open" });
    expect(project.landed()).toEqual([]);

    const second = shownOnFailure(project.start(fleet));
    await eventually(() => second.soFar.stderr.includes("Attached"));
    await project.exits(0, "retry", "blocked");
    await project.marked("working");
    await project.exits(0, "stop", "--now");
    expect((await second.done).code).toBe(130);
    expect(project.landed()).toEqual(["plain"]);
    expect(project.git("-C", remote, "show", "lineage/blocked:src/blocked.txt")).toBe("blocked");

    // The session goes on where it is. Its turn spends the budget, so the next task does not start.
    project.commit({ "TODO.md": `${project.read("TODO.md")}- [ ] Spare\n  Owner: bob\n` });
    expect((await project.exits(2, ...fleet)).stderr).toContain("git push origin main");
    project.git("push", "-q", "origin", "main");
    const capped = await project.json(...fleet, "--owner", "bob", "--budget", "1");
    expect(capped).toMatchObject({
      end: "paused",
      spent: { usd: 1 },
      halt: expect.stringContaining("budget"),
    });
    expect(project.turns().at(-1)).toMatchObject({ task: "blocked", start: "resume" });
    expect(project.turns().filter((turn) => ann.ran(turn))).toMatchObject([{ task: "limited" }]);

    ann.worker.child.kill("SIGTERM");
    expect((await ann.worker.done).code).toBe(130);
  },
  600_000,
);

slowTest(
  "a run that no worker has joined can be stopped, and its tasks run here",
  async (context) => {
    const server = await startTemporal(context);
    const project = new Project({ config: { steps: { build: {}, land: {} } } });
    const remote = publish(project);
    const run = shownOnFailure(project.start(["run", "--temporal", server.address]));
    await eventually(() => run.soFar.stderr.includes("Started"));
    // Another namespace is no way to a second run, and a shell that lacks the variable still finds this one.
    const other = new Machine(remote);
    for (const { env } of [project, other]) delete env.TEMPORAL_NAMESPACE;
    const refused = await other.exits(2, "run", "--temporal", server.address);
    expect(refused.stderr).toContain('and not in the namespace "default"');
    await project.exits(0, "stop");
    expect((await run.done).code).toBe(130);
    await project.exits(0, "run");
    expect(project.landed()).toEqual(["one"]);
  },
  600_000,
);

slowTest(
  "a fleet pauses at a cost that its budget cannot count, and keeps a cap in tokens",
  async (context) => {
    const server = await startTemporal(context);
    const project = new Project({
      tasks: ["One", "Two", "Three"],
      config: { steps: { build: {}, land: {} } },
      agent: ({ task, write }) => {
        write(`src/${task}.txt`, task);
        return { usage: { input: 100, output: 10 } };
      },
    });
    await new Machine(publish(project)).work(server.address);
    const halt = async (...cap) => (await project.json("run", "--temporal", server.address, ...cap)).halt;

    expect(await halt("--budget", "1")).toContain("--budget-tokens");
    expect(await halt("--budget-tokens", "100")).toContain("spent 110 tokens");
    expect(project.landed()).toEqual(["one", "two"]);
  },
  600_000,
);
