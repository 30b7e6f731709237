// The steps of examples/github-actions.yml, on a machine that is thrown away each night.
import { execFile, execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { findProgram } from "../../src/system/process/environment.ts";
import { claudeProject } from "../support/claude.ts";
import { MAIN, PACKAGE, Project } from "../support/project.ts";

const { steps } = parse(readFileSync(join(PACKAGE, "examples/github-actions.yml"), "utf8")).jobs.run;

test.runIf(process.platform === "linux")(
  "a night pays for no parked task again, refreshes what waits, and keeps a parked task's work",
  async () => {
    const project = new Project({
      tasks: ["One", "Two"],
      config: { via: "branch", push: true, steps: { build: {}, land: {} } },
      agent: ({ task, write, exists }) => {
        if (task === "one" || exists("src/begun.txt")) return write(`src/${task}.txt`, "done\n");
        write("src/begun.txt", "half\n");
        return { outcome: "blocked", why_stopped: "It needs a person's answer." };
      },
    });
    const { root, scratch, home, env } = project;
    const remote = join(scratch, "remote.git");
    project.git("clone", "-q", "--bare", ".", remote);
    const step = (id) =>
      execFileSync("bash", ["-ec", steps.find((each) => each.id === id).run.replace(/\btar -/g, "$TAR -")], {
        cwd: root,
        env: { ...env, RUNNER_TEMP: scratch, TAR: findProgram("tar", "/") },
        stdio: "pipe",
      });
    const night = async (work) => {
      for (const gone of [root, join(home, ".local")]) rmSync(gone, { recursive: true, force: true });
      execFileSync("git", ["clone", "-q", remote, root], { env });
      step("carry-on");
      await work();
      step("keep");
    };

    await night(() => project.exits(1, "run"));
    project.git("commit", "-q", "--allow-empty", "-m", "The base moves");
    project.git("push", "-q", "origin", "main");
    await night(() => project.exits(1, "run"));
    expect(project.turns().map(({ task }) => task)).toEqual(["one", "two"]);
    expect(project.git("-C", remote, "log", "-1", "--format=%s", "lineage/one~")).toBe("The base moves");

    await night(async () => {
      await project.exits(0, "retry", "--", "two");
      await project.exits(3, "run");
    });
    expect(project.git("-C", remote, "ls-tree", "--name-only", "lineage/two:src")).toMatch(/begun.*two/s);
  },
);

test.runIf(process.platform === "linux")(
  "the job fails on a refused push, and passes when a branch only waits",
  async () => {
    const project = new Project({ config: { via: "branch", push: true, steps: { build: {}, land: {} } } });
    project.git("clone", "-q", "--bare", ".", "../remote.git");
    project.git("remote", "add", "origin", "../remote.git");
    project.write({ "../remote.git/hooks/pre-receive": "#!/bin/sh\nexit 1\n" });
    expect(await runWorkStep(project)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^::error::.*could not be pushed/),
    });
    rmSync(join(project.scratch, "remote.git/hooks/pre-receive"));
    expect(await runWorkStep(project)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^::notice::/),
    });
  },
);

test.runIf(process.platform === "linux")("the job fails on an empty balance", async () => {
  const error = {
    status: 400,
    type: "invalid_request_error",
    message: "Your credit balance is too low to access the Anthropic API.",
  };
  const { project } = await claudeProject({}, () => [{ error }]);
  expect(await runWorkStep(project)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^::error::.*balance/i),
  });
});

function runWorkStep(project) {
  project.write({ "../bin/lineage": `#!/bin/sh\nexec node ${MAIN} "$@"\n` });
  const script = steps
    .find(({ id }) => id === "work")
    .run.replace("timeout ", `${findProgram("timeout", "/")} `);
  const options = { cwd: project.root, env: { ...project.env, RUNNER_TEMP: project.scratch } };
  return new Promise((resolve) =>
    execFile("bash", ["-ec", script], options, (error, stdout) =>
      resolve({ code: error?.code ?? 0, stdout }),
    ),
  );
}
