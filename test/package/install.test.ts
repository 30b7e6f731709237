// `npm test` packs what is already built. `npm run test:install` also takes each route from the last commit.

import { spawn } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { blocksIn, screenOf, steady } from "../docs/support.ts";
import { publish, startTemporal } from "../fleet/support.ts";
import { CLAUDE, claudeEnvironment } from "../support/claude.ts";
import { FULL } from "../support/full.ts";
import { Model } from "../support/model.ts";
import { PACKAGE, Project } from "../support/project.ts";
import { Computer, run } from "./support.ts";

const manifest = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
const GIT_URL = `git+${pathToFileURL(PACKAGE)}`;

/** From a copy with no `prepare`, which would build dist/ anew under the other tests. */
async function installBuilt(computer) {
  const copy = join(computer.scratch, "package");
  for (const path of manifest.files) cpSync(join(PACKAGE, path), join(copy, path), { recursive: true });
  writeFileSync(join(copy, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  await computer.shell(`npm install --global "./$(npm pack --silent)"`, copy);
}

test("the packed package installs globally, its command and library work, and its demo is the README's", async () => {
  const computer = new Computer();
  await installBuilt(computer);
  const drawn = await computer.expectWorkingInstall();
  const [excerpt] = blocksIn("README.md", "text");
  expect(steady(screenOf(drawn))).toContain(steady(excerpt));
  // npm leaves some files out in silence, such as a .gitignore.
  const filesIn = (root) =>
    ["demo", "docs", "plugin", ".claude-plugin"].map((folder) =>
      readdirSync(join(root, folder), { recursive: true }).toSorted(),
    );
  expect(filesIn(join(computer.packages, manifest.name))).toEqual(filesIn(PACKAGE));

  symlinkSync(CLAUDE, join(computer.bin, "claude"));
  Object.assign(computer.env, claudeEnvironment(await new Model(() => []).listen(), computer.scratch));
  await computer.installed(["install", "claude", "--plugin"]);
  const { stdout } = await run(CLAUDE, ["plugin", "list", "--json"], {
    cwd: computer.root,
    env: computer.env,
  });
  expect(JSON.parse(stdout).find(({ id }) => id === "lineage@lineage")).toMatchObject({
    enabled: true,
    readFromFolder: join(computer.packages, manifest.name, "plugin"),
  });
});

describe.runIf(FULL)("from the last commit", { timeout: 900_000 }, () => {
  test("the README's line installs from a fresh clone, which is then not needed", async () => {
    const computer = new Computer();
    const [line] = /^npm install --global[^#\n]*/m.exec(readFileSync(join(PACKAGE, "README.md"), "utf8"));
    await computer.shell(`git clone -q '${PACKAGE}' clone && (cd clone && ${line}) && rm -rf clone`);
    await computer.expectWorkingInstall();
  });

  test("a git URL installs globally, and says so when it lacks the flag that it needs", async () => {
    const computer = new Computer();
    await expect(computer.shell(`npm install --global ${GIT_URL}`)).rejects.toThrow("add --install-links");
    await computer.shell(`npm install --global --install-links ${GIT_URL}`);
    await computer.expectWorkingInstall();
  });

  test("a fresh clone packs, and the tarball gives a project the command and whole types", async () => {
    const computer = new Computer();
    await computer.shell(`git clone -q '${PACKAGE}' ../clone && cd ../clone && npm pack`);
    computer.write({
      "package.json": '{ "type": "module" }',
      "use.ts": 'export * from "session-lineage";',
    });
    await computer.shell("npm install ../clone/*.tgz @types/node@20 && npm exec lineage demo board");
    const tsc = join(PACKAGE, "node_modules/typescript/bin/tsc");
    await computer.shell(`node '${tsc}' --noEmit --strict --module nodenext --types node use.ts`);
  });

  test("the printed line installs Temporal's packages beside a global install, and a fleet runs", async (context) => {
    const { address } = await startTemporal(context);
    const computer = new Computer();
    await installBuilt(computer);
    const project = new Project();
    computer.git("clone", "-q", publish(project), ".");
    computer.env.TEMPORAL_NAMESPACE = "team";

    const { stderr } = await computer.installed(["worker", "--temporal", address]).catch((error) => error);
    await computer.shell(/npm install .*/.exec(stderr)[0]);
    const { root: cwd, env } = computer;
    const worker = spawn("lineage", ["worker", "--temporal", address], { cwd, env, stdio: "inherit" });
    onTestFinished(() => void worker.kill("SIGKILL"));
    await run("lineage", ["run", "--temporal", address], { cwd: project.root, env });
    expect((await project.task("one")).state).toBe("done");
  });
});
