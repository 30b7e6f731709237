// Proof within a run, on Node's own runner.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { slowTest } from "../support/full.ts";
import { Project } from "../support/project.ts";
import { building, HALF, NODE_HEAD, SUM } from "./support.ts";

const PROVED = "proved: 1 new test fails without this change; 1 old test still passes";
const NO_TEST = { "lib/sum.mjs": HALF["lib/sum.mjs"] };
const CHANGED = {
  "lib/sum.mjs": "export const sum = (a, b) => a * b;\n",
  "test/sum.test.mjs": SUM["test/sum.test.mjs"].replace("5", "6"),
};
/** A test that adds its name to a file outside the checkout each time that it runs. `runs` counts those times. */
const counted = (name, body = "") => ({
  [`test/${name}.test.mjs`]: `${NODE_HEAD}import fs from "node:fs";\ntest("${name}", () => {
    const log = process.env.HOME + "/${name}";
    fs.appendFileSync(log, "x");
    const runs = fs.readFileSync(log).length;
    ${body}
  });\n`,
});

function projectWith(config, agent, files = {}, tasks = undefined) {
  return new Project({
    tasks,
    config: { test: "node --test", ...config },
    files: { ...SUM, ...files },
    agent,
  });
}

const outsideDiff = ({ prompt }) => prompt.replace(/<diff>[\s\S]*<\/diff>/, "");

test("proved work lands, and the reviewer, the run, the entry and status each get one line", async () => {
  const project = projectWith({ proof: "require" }, building(HALF));
  const { stdout, stderr } = await project.exits(0, "run");
  const shown = [
    stdout + stderr,
    project.turns("review")[0].prompt,
    (await project.exits(0, "status")).stdout,
  ];
  for (const text of [...shown, project.entries()[0].replace("**proved:**", "proved:")])
    expect(text).toContain(PROVED);
  expect((await project.task("one")).proof).toMatchObject({
    verdict: "proved",
    failed_before: ["halves"],
    broken: [],
    missing: [],
  });
  expect(project.turns("build")[0].prompt).toContain("The tests prove the change");
});

test("with require, a finding goes back to the builder, who may mend it", async () => {
  const project = projectWith({ proof: "require" }, building(NO_TEST, HALF));
  await project.exits(0, "run");
  expect(project.turns("build")[1].prompt).toContain("No test fails without the change to lib/sum.mjs");
  expect((await project.task("one")).proof.verdict).toBe("proved");
});

test("or answer it with a decision, and the reviewer is shown both", async () => {
  const report = { decisions: [{ what: "Changed test/sum.test.mjs", why: "The task asks for a product" }] };
  const project = projectWith({ proof: "require" }, building(CHANGED, { report }));
  await project.exits(0, "run");
  expect(project.turns("build")[1].prompt).toMatch(
    /fails on the new code, in its old version: "adds"[\s\S]*expected: 5/,
  );
  for (const text of [outsideDiff(project.turns("review")[0]), project.entries()[0]])
    expect(text).toMatch(/"adds"\. The author's reason: .*The task asks for a product/);
});

test("a finding that is neither mended nor answered parks the task", async () => {
  const project = projectWith(
    { proof: "require", steps: { build: { repairs: 1 }, land: {} } },
    building(NO_TEST),
  );
  await project.exits(1, "run");
  expect(await project.task("one")).toMatchObject({ state: "parked", proof: { verdict: "unproved" } });
});

test("with no setting it only goes to the reviewer, and with off nothing is asked", async () => {
  const [reporting, off] = [{}, { proof: "off" }].map((config) => projectWith(config, building(CHANGED)));
  await Promise.all([reporting.exits(0, "run"), off.exits(0, "run")]);
  expect(reporting.turns("build")).toHaveLength(1);
  expect(outsideDiff(reporting.turns("review")[0])).toContain('"adds"');
  expect(outsideDiff(off.turns("review")[0])).not.toContain("adds");
  expect((await off.task("one")).proof).toBeNull();
});

test("old test files run for the base, each gate and each landing, and never for the proof", async () => {
  const agent = `({ task, step, write }) => {
    if (step === "build") for (const [path, text] of Object.entries(task === "tested" ? ${JSON.stringify(HALF)} : { "lib/more.mjs": "" })) write(path, text);
    return {};
  }`;
  const project = projectWith({ retest: false }, agent, counted("other"), ["Tested", "Untested"]);
  await project.exits(0, "run");
  expect(project.read("../home/other")).toHaveLength(3);
  expect((await project.task("untested")).proof.counts.still_pass).toBe(3);
});

describe("a red test", () => {
  test("is given to the builder by name, and only its file is tried again", async () => {
    const project = projectWith(
      {},
      building(
        { "lib/sum.mjs": CHANGED["lib/sum.mjs"] },
        { report: { outcome: "blocked", why_stopped: "No." } },
      ),
      counted("other"),
    );
    await project.exits(1, "run");
    const problems = /<problems>([\s\S]*)<\/problems>/.exec(project.turns("build")[1].prompt)[1];
    expect(problems).toMatch(/FAILED test\/sum.test.mjs: adds\n[\s\S]*expected: 5\n\s+actual: 6/);
    expect(problems).not.toContain("other");
    // The base, the gate, and the commit of the parked task's entry.
    expect(project.read("../home/other")).toHaveLength(3);
  });

  test("that then passes is a flake", async () => {
    const project = projectWith(
      { proof: "off" },
      building(counted("flaky", "assert.ok(runs > 1);")),
      counted("other"),
    );
    await project.exits(0, "run");
    expect(project.entries()[0]).toContain("(flaky)");
    expect(project.read("../home/other")).toHaveLength(3);
  });

  slowTest("that passes only without the others never lands", async () => {
    const project = projectWith(
      {
        test: "node --test --test-concurrency=1",
        proof: "off",
        steps: { build: {}, land: { repairs: 0, max_visits: 1 } },
      },
      building(counted("later", 'assert.ok(!fs.existsSync("left"));')),
      counted("early", 'fs.writeFileSync("left", "");'),
    );
    await project.exits(1, "run");
    expect(project.landed()).toEqual([]);
  });
});

describe("known failures", () => {
  const red = {
    "test/old.test.mjs": `${NODE_HEAD}import fs from "node:fs";\ntest("long broken", () => assert.ok(fs.existsSync("lib/cure")));\n`,
  };

  test("are offered for a red base", async () => {
    const project = projectWith({}, undefined, red);
    expect((await project.exits(1, "run")).stderr).toMatch(/long broken[\s\S]*known_failures: true/);
  });

  test("hold nothing up, hide no later command, and count again once a task has mended them", async () => {
    const project = projectWith(
      {
        known_failures: true,
        test: "node --test && test ! -f lib/lint",
        steps: { build: { repairs: 0, max_visits: 1 }, land: {} },
      },
      ({ task, write, sh }) => {
        if (task === "relapse") sh("rm lib/cure");
        else write(`lib/${task}`, "");
        return {};
      },
      red,
      ["Plain", "Lint", "Cure", "Relapse"],
    );
    await project.exits(1, "run");
    expect(project.landed()).toEqual(["plain", "cure"]);
    expect(project.entries()[0]).toContain("apart from 1 known failure");
    expect((await project.task("cure")).proof.failed_before).toEqual(["long broken"]);
  });

  test("need names", async () => {
    const project = new Project({ config: { known_failures: true, test: "false" } });
    expect((await project.exits(1, "run")).stderr).toContain("covers only tests that fail by name");
  });
});

test("a task's acceptance check runs on the work, and its text is never a command", async () => {
  const project = projectWith(
    { checks: { wired: "grep half lib/index.mjs" } },
    building({ ...HALF, "lib/index.mjs": "" }, { "lib/index.mjs": 'export { half } from "./sum.mjs";\n' }),
    {},
    ["One\n  - Check: wired\n  - Check: $(touch${IFS}$HOME/ran)"],
  );
  const { stderr } = await project.exits(0, "run");
  const [first, repair] = project.turns("build");
  expect(first.prompt).toContain("acceptance check passes: `grep half lib/index.mjs`");
  expect(repair.prompt).toContain('acceptance check "wired" does not pass');
  expect([stderr.includes("is not under `checks`"), project.has("../home/ran")]).toEqual([true, false]);
});

test("outside a sandbox, a claim's command is not run", async () => {
  const report = { verified: [{ fact: "It halves", command: 'touch "$HOME/ran"' }] };
  const project = projectWith({}, building({ ...HALF, report }));
  await project.exits(0, "run");
  expect(project.has("../home/ran")).toBe(false);
  expect(project.entries()[0]).toMatch(/did not run/);
});

test("each approach of a race is proved by itself", async () => {
  const agent = `({ approach, step, write }) => {
    const files = approach === "careful" ? ${JSON.stringify(HALF)} : ${JSON.stringify(NO_TEST)};
    for (const [path, text] of Object.entries(files)) write(path, text);
    return {};
  }`;
  const approaches = [
    { name: "hasty", prompt: "Hurry" },
    { name: "careful", prompt: "Take care" },
  ];
  const project = projectWith(
    { proof: "require", steps: { build: { do: "race", approaches, repairs: 0 }, land: {} } },
    agent,
  );
  await project.exits(0, "run");
  expect(project.has("test/half.test.mjs")).toBe(true);
  expect((await project.task("one")).proof.verdict).toBe("proved");
});

test("a conflict that is settled by dropping another task's test is sent back", async () => {
  const other = `${SUM["test/sum.test.mjs"]}test("theirs", () => {});\n`;
  const agent = `({ step, n, read, write, userCommits }) => {
    const file = "test/sum.test.mjs";
    if (step === "build") {
      write(file, read(file) + 'test("ours", () => {});\\n');
      userCommits(file, ${JSON.stringify(other)});
    }
    if (step === "land") write(file, n === 1 ? read(file).replace(/<{7}[^]*={7}\\n|>{7}.*\\n/g, "") : read(file) + 'test("theirs", () => {});\\n');
    return {};
  }`;
  const project = projectWith({ proof: "require" }, agent);
  await project.exits(0, "run");
  expect(project.turns("land")[1].prompt).toContain('no longer runs: "theirs"');
  expect(project.turns().map(({ step }) => step)).toEqual(["build", "review", "land", "land", "review"]);
});

test("work that has changed since its gate has no proof", async () => {
  const agent = `({ step, n, write }) => {
    if (step === "review") return { findings: [{ severity: "blocker", text: "No." }] };
    for (const [path, text] of Object.entries(n === 1 ? ${JSON.stringify(HALF)} : { "test/half.test.mjs": "" })) write(path, text);
    return n === 1 ? {} : { outcome: "blocked", why_stopped: "Stuck." };
  }`;
  const project = projectWith({}, agent);
  await project.exits(1, "run");
  expect([(await project.task("one")).proof, project.entries()[0].includes("proved")]).toEqual([null, false]);
});

test("a secret in a test's name is not stored", async () => {
  const token = "k3j4h5g6f7d8s9a0q1w2e3r4";
  const named = `${NODE_HEAD}import fs from "node:fs";\ntest("takes " + fs.readFileSync(".env", "utf8").slice(10), () => {});\n`;
  const project = projectWith({ copy: ".env" }, building(HALF), {
    ".gitignore": ".env\n",
    "test/key.test.mjs": named,
  });
  project.write({ ".env": `API_TOKEN=${token}` });
  await project.exits(0, "run");
  const stored = readdirSync(join(project.root, ".git/lineage/results")).map((name) =>
    project.read(`.git/lineage/results/${name}`),
  );
  expect([stored.join().includes("takes "), stored.join().includes(token)]).toEqual([true, false]);
  expect((await project.task("one")).proof.verdict).toBe("proved");
});

test("nor has work to which a person has committed, even once it is rebased", async () => {
  const project = projectWith({ steps: { build: {}, approve: {}, land: {} } }, building(HALF));
  await project.exits(3, "run");
  project.git("checkout", "-q", "lineage/one");
  project.commit({ "test/half.test.mjs": "" });
  project.git("checkout", "-q", "main");
  project.commit({ "README.md": "More" });
  await project.exits(0, "approve", "one");
  await project.exits(0, "run");
  expect((await project.task("one")).proof).toBeNull();
});
