// One server and two workers, reached through TLS with a key, with the real Claude Code as the agent.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { Server } from "../../src/fleet/temporal/server.ts";
import { claudeEnvironment, claudeProject } from "../support/claude.ts";
import { slowTest } from "../support/full.ts";
import { report, writeFile } from "../support/model.ts";
import { eventually, Machine, publish, shownOnFailure, startTemporal } from "./support.ts";
import { guard } from "./tls.ts";

async function expectClearRefusals(plain, { address, settings }, home) {
  onTestFinished(() => void vi.unstubAllEnvs());
  const refusal = async (changes, at = address) => {
    const all = { ...settings, TEMPORAL_CONFIG_FILE: join(home, "none.toml"), ...changes };
    for (const [name, value] of Object.entries(all)) vi.stubEnv(name, value);
    const said = await Server.connect(at).then((server) => server.close(), String);
    vi.unstubAllEnvs();
    return said;
  };
  const without = (...names) => Object.fromEntries(names.map((name) => [name, undefined]));
  const ofClient = ["TEMPORAL_TLS_CLIENT_CERT_PATH", "TEMPORAL_TLS_CLIENT_KEY_PATH"];
  expect(await refusal({})).toBeUndefined();
  expect.soft(await refusal({ TEMPORAL_API_KEY: "wrong" })).toMatch(/Bad key.*Check TEMPORAL_API_KEY/s);
  expect.soft(await refusal({ TEMPORAL_NAMESPACE: "other" })).toMatch(/other.*Set TEMPORAL_NAMESPACE/s);
  expect
    .soft(await refusal({ TEMPORAL_TLS_SERVER_NAME: "other.test" }))
    .toContain("TEMPORAL_TLS_SERVER_NAME");
  expect.soft(await refusal(without("TEMPORAL_TLS_SERVER_CA_CERT_PATH"))).toContain("SERVER_CA_CERT_PATH");
  expect.soft(await refusal(without(...ofClient))).toContain(ofClient[0]);
  expect.soft(await refusal({ [ofClient[0]]: join(home, "lost.pem") })).toMatch(/cannot be read.*lost\.pem/);
  expect.soft(await refusal(without(...Object.keys(settings)))).toContain("TEMPORAL_TLS=true");
  expect.soft(await refusal({}, plain)).toContain("TEMPORAL_TLS=false");
}

/** The same settings, in Temporal's file. */
function keepInProfile({ home, env }, settings) {
  const tls = Object.entries(settings).filter(([name]) => name.includes("_TLS_"));
  const lines = [
    `[profile.default]\nnamespace = "team"\napi_key = "${settings.TEMPORAL_API_KEY}"\n[profile.default.tls]`,
    ...tls.map(([name, value]) => `${name.replace("TEMPORAL_TLS_", "").toLowerCase()} = "${value}"`),
  ];
  mkdirSync(join(home, ".config/temporalio"), { recursive: true });
  writeFileSync(join(home, ".config/temporalio/temporal.toml"), lines.join("\n"));
  delete env.TEMPORAL_NAMESPACE;
}

slowTest(
  "a task goes on from clone to clone, past a terminated workflow and a dead worker, and lands in a local run",
  async (context) => {
    const server = await startTemporal(context);
    const proxy = await guard(server.address);
    const replies = [
      [writeFile("src/one.txt", "first"), report()],
      [{ hang: true }],
      [writeFile("src/two.txt", "second"), report()],
    ];
    const steps = { build: { memory: "resume" }, approve: { on_fail: "build" }, land: {} };
    const { project, model } = await claudeProject({ config: { steps } }, () => replies.shift());
    const remote = publish(project);
    const [other, ...workers] = [1, 2, 3].map(() => new Machine(remote));
    for (const each of [project, other, ...workers])
      Object.assign(each.env, claudeEnvironment(project.env.ANTHROPIC_BASE_URL, each.scratch));
    for (const each of [project, workers[0]]) Object.assign(each.env, proxy.settings);
    for (const each of [other, workers[1]]) keepInProfile(each, proxy.settings);
    await Promise.all([
      expectClearRefusals(server.address, proxy, project.home),
      ...workers.map((each) => each.work(proxy.address)),
    ]);
    const fleet = ["run", "--temporal", proxy.address, "--worker-timeout", "4"];

    // The clone that starts the run leaves at once, so nobody sees it end.
    const first = shownOnFailure(project.start(fleet));
    await eventually(() => first.soFar.stderr.includes("Started"));
    first.child.kill("SIGINT");
    await eventually(async () => (await server.running()).length === 0 && model.requests.length > 0);
    other.git("fetch", "-q");
    expect((await other.exits(2, "run")).stderr).toContain("says that a fleet is working this backlog");
    const { stdout } = await other.exits(3, ...fleet);
    const shown = /git diff \w+ (\w+)/.exec(stdout)[1];
    expect(stdout).toContain(
      `lineage approve --commit ${shown} one && lineage run --temporal ${proxy.address}`,
    );
    expect(replies).toHaveLength(2);
    expect(proxy.called).toContain("PollActivityTaskQueue");

    const [, name, file] = /on the worker (\S+), in its clone's (\S+)/.exec(
      (await other.lineage("logs")).stdout,
    );
    const home = workers.find(({ worker }) => worker.soFar.stderr.includes(`Worker ${name} `));
    expect(home.read(file)).toContain("src/one.txt");

    await other.exits(0, "reject", "one", "--why", "Add another.");
    const second = shownOnFailure(other.start(fleet));
    await eventually(() => replies.length === 1);
    const [built, resumed] = model.openings("");
    expect([resumed.session, resumed.body]).toEqual([built.session, expect.stringContaining("src/one.txt")]);
    expect(workers.map((each) => existsSync(join(each.home, ".claude/projects")))).toEqual(
      workers.map((each) => each === home),
    );
    await (await server.running()).find(({ workflowId }) => workflowId.endsWith("/one")).terminate();
    expect(await second.done).toMatchObject({
      code: 3,
      stdout: expect.stringContaining("The workflow of task one was terminated"),
    });

    home.worker.child.kill("SIGKILL");
    await other.exits(3, ...fleet);
    const briefed = model.openings("").at(-1);
    expect([briefed.session === built.session, briefed.prompt]).toEqual([
      false,
      expect.stringContaining("Add another."),
    ]);

    // The first clone has heard nothing since it started the first run.
    await project.exits(0, "approve", "one");
    await project.exits(0, "run");
    expect([project.landed(), project.read("src/one.txt"), project.read("src/two.txt")]).toEqual([
      ["one"],
      "first",
      "second",
    ]);
    expect((await project.visits("build")).map(({ memory }) => memory)).toMatchObject([
      { used: "fresh" },
      { used: "brief", reasons: [{ code: "unavailable" }] },
    ]);
  },
  600_000,
);
