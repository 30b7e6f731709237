// Each file in examples/ is run as it stands, by the real Claude Code program.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BUILDING, CLAUDE, claudeProject, PLANNING, RETURNING, REVIEWING } from "../support/claude.ts";
import { report, use, writeFile } from "../support/model.ts";
import { PACKAGE } from "../support/project.ts";

async function example(name, files, script) {
  const scripts = { test: "! grep -r BROKEN src", lint: "! grep -r UNTIDY src", bench: "cat src/time.txt" };
  const own = {
    "lineage.yaml": readFileSync(join(PACKAGE, "examples", name)),
    "package.json": JSON.stringify({ scripts }),
    ...files,
  };
  const { project, model } = await claudeProject({ files: own }, script);
  symlinkSync(CLAUDE, join(project.bin, "claude"));
  project.env.npm_config_update_notifier = "false";
  return { project, model };
}

const rewrite = (path, content) => [use("Read", { file_path: path }), writeFile(path, content)];

test("plan first", async () => {
  const { project, model } = await example("plan-first.yaml", {}, ({ prompt }) => {
    if (prompt.includes(PLANNING))
      return [
        { ...writeFile("src/sketch.txt", "x"), text: "PLANNER-THOUGHT" },
        report({ state: "FIRST-PLAN" }),
      ];
    if (prompt.includes(RETURNING)) return [report({ state: "SECOND-PLAN" })];
    return prompt.includes(BUILDING) ? [writeFile("src/one.txt", "x"), report()] : [report()];
  });
  await project.exits(3, "run");
  expect(model.requests[1].toolResult.isError).toBe(true);
  await project.exits(0, "reject", "one", "--why", "Too broad");
  await project.exits(3, "run");
  await project.exits(0, "approve", "one");
  await project.exits(0, "run");

  const [[plan], [replan], [build], [review]] = [PLANNING, RETURNING, BUILDING, REVIEWING].map((text) =>
    model.openings(text),
  );
  expect(plan).toMatchObject({ model: expect.stringContaining("opus"), effort: "high" });
  expect(replan).toMatchObject({ session: plan.session, prompt: expect.stringContaining("Too broad") });
  expect(build).toMatchObject({
    model: expect.stringContaining("sonnet"),
    prompt: expect.stringContaining("SECOND-PLAN"),
  });
  expect(build.body).not.toMatch(/PLANNER-THOUGHT|FIRST-PLAN/);
  expect(review.prompt).toContain("SECOND-PLAN");
  expect(project.landed()).toEqual(["one"]);
});

test("a second agent as reviewer", async () => {
  const critic = `import { readFileSync, writeFileSync } from "node:fs";
    const prompt = readFileSync(0, "utf8");
    const findings = prompt.includes("+safe") ? [] : [{ severity: "blocker", text: "Injection" }];
    writeFileSync(process.env.LINEAGE_REPORT, JSON.stringify({ outcome: "done", state: prompt.split("\\n")[0], findings }));`;
  const { project } = await example("second-reviewer.yaml", { "tools/review.mjs": critic }, ({ prompt }) => {
    if (prompt.includes(BUILDING)) return [writeFile("src/one.txt", "UNTIDY"), report()];
    return [...rewrite("src/one.txt", prompt.includes("Injection") ? "safe" : "tidy"), report()];
  });
  await project.exits(0, "run");
  expect((await project.visits()).map(({ step, agent, outcome }) => `${step} ${agent} ${outcome}`)).toEqual([
    "build claude done",
    "lint null failed",
    "build claude done",
    "lint null done",
    "review critic failed",
    "build claude done",
    "lint null done",
    "review critic done",
    "land null done",
  ]);
  expect((await project.lineage("logs", "--step", "review")).stdout).toContain(
    'Review "One" for security alone',
  );
});

test("racing two approaches", async () => {
  let oldWorktree;
  const { project, model } = await example("race.yaml", {}, ({ prompt }) => {
    if (prompt.includes("where the time goes"))
      return [{ ...report({ state: "It is the sort." }), text: "PLANNER-THOUGHT", padding: 20_000 }];
    if (prompt.includes(REVIEWING))
      return [
        report(prompt.includes("+fixed") ? {} : { findings: [{ severity: "major", text: "Off by one" }] }),
      ];
    if (prompt.includes("Off by one")) return [writeFile("src/fix.txt", "fixed"), report()];
    oldWorktree = /Paths under (\S+), earlier/.exec(prompt)[1];
    const [name, time] = prompt.includes("cache its results") ? ["CACHE", "80 ms"] : ["REWRITE", "12 ms"];
    return [
      { ...writeFile(`${oldWorktree}/src/stray.txt`, "x"), text: `${name}-THOUGHT` },
      writeFile("src/time.txt", time),
      report(),
    ];
  });
  await project.exits(0, "run");
  expect(project.git("ls-files", "src").split("\n")).toEqual(["src/app.txt", "src/fix.txt", "src/time.txt"]);
  expect(project.read("src/time.txt")).toBe("12 ms");

  const [plan, cache, rewritten, , fix] = await project.visits();
  const requestsOf = ({ session }) =>
    model.requests.filter((request) => request.session === session && !request.prompt.includes("Off by one"));
  for (const [fork, rival] of [
    [cache, "REWRITE"],
    [rewritten, "CACHE"],
  ]) {
    const requests = requestsOf(fork);
    expect(fork).toMatchObject({ parent: plan.session, memory: { used: "fork" }, cache: { predicted: 1 } });
    expect(requests[0].body).toContain("PLANNER-THOUGHT");
    expect(requests[0].tools).toEqual(requestsOf(plan)[0].tools);
    expect(requests[1].toolResult.isError, "an edit at the old path is refused").toBe(true);
    expect(requests.at(-1).body).not.toContain(`${rival}-THOUGHT`);
    expect(fork.usage, "a fork is not charged for its parent").toMatchObject(model.billed(requests));
  }
  expect(model.requests.indexOf(requestsOf(cache)[0])).toBeLessThan(
    model.requests.indexOf(requestsOf(rewritten)[0]),
  );
  expect(requestsOf(plan)).toHaveLength(1);
  expect(fix).toMatchObject({ step: "fix", session: rewritten.session, memory: { used: "resume" } });
  expect(model.openings(BUILDING).at(-1).prompt).toContain(
    `different copy of the repository: ${oldWorktree}.`,
  );
  expect((await project.json("status")).usage).toMatchObject(model.billed());
});
