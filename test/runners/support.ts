// The real test runners, and a project in which to run one.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { findProgram } from "../../src/system/process/environment.ts";
import { prepareCollector } from "../../src/system/test-runners/collect.ts";
import { PACKAGE, scratchFolder } from "../support/scratch.ts";

const TOOLS = join(PACKAGE, "test/tools/node_modules");
/** For trying other versions by hand: a folder with `node_modules`, or with `bin`, that is looked in first. */
const OTHER = process.env.LINEAGE_TEST_RUNNERS?.split(":") ?? [];

const findOther = (path) => OTHER.map((folder) => join(folder, path)).find(existsSync);
const findPackage = (name, usual) => findOther(`node_modules/${name}`) ?? join(usual, name);
const findBinary = (name) => findOther(`bin/${name}`) ?? findProgram(name, "/");

function nodeRunner(name, usual) {
  const folder = findPackage(name, usual);
  return { programs: { [name]: join(dirname(folder), ".bin", name) }, packages: { [name]: folder } };
}

function findPython() {
  const hasPytest = (path) => path && spawnSync(path, ["-c", "import _pytest"], { env: {} }).status === 0;
  return [findOther("bin/python3"), "/usr/bin/python3", findProgram("python3", "/")].find(hasPytest);
}

/** For each runner: the programs to put on PATH, the packages to link into `node_modules`, and its variables. */
export const RUNNERS = {
  node: () => ({ programs: { node: findOther("bin/node") ?? process.execPath } }),
  npm: () => ({ programs: { npm: findBinary("npm"), npx: findBinary("npx") } }),
  pnpm: () => nodeRunner("pnpm", TOOLS),
  vitest: () => nodeRunner("vitest", join(PACKAGE, "node_modules")),
  jest: () => nodeRunner("jest", TOOLS),
  mocha: () => nodeRunner("mocha", TOOLS),
  pytest() {
    const python3 = findPython();
    return { programs: { python3, pytest: python3 && join(dirname(python3), "pytest") } };
  },
  // Without a shared cache, each test would compile Go's own library again.
  go: () => ({
    programs: { go: findBinary("go") },
    env: {
      GOCACHE: join(PACKAGE, "node_modules/.cache/go"),
      GOPROXY: "off",
      GOTOOLCHAIN: "local",
      CGO_ENABLED: "0",
    },
  }),
  cargo: () => ({
    programs: { cargo: findBinary("cargo"), rustc: findBinary("rustc"), rustdoc: findBinary("rustdoc") },
    env: { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"), CARGO_NET_OFFLINE: "true" },
  }),
};

/** One of `RUNNERS`. Without its programs the test is skipped, except in CI. */
export function needRunner({ skip }, name) {
  const runner = { packages: {}, env: {}, ...RUNNERS[name]() };
  if (Object.values(runner.programs).every((path) => path && existsSync(path))) return runner;
  if (process.env.CI) throw new Error(`${name} is missing, and CI may not skip this test`);
  return skip(`${name} is missing`);
}

/** A checkout with `files`, and these runners with Node. Its paths have a space and quotes in them. */
export function runnerProject(context, names, files = {}) {
  const home = scratchFolder();
  const [directory, bin] = [join(home, "the user's project"), join(home, "bin")];
  const env = { HOME: home, PATH: `${bin}:/usr/bin:/bin`, npm_config_update_notifier: "false" };
  const write = (more) => {
    for (const [path, text] of Object.entries(more)) {
      mkdirSync(dirname(join(directory, path)), { recursive: true });
      writeFileSync(join(directory, path), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
  };
  mkdirSync(join(directory, "node_modules"), { recursive: true });
  mkdirSync(bin);
  write({ "package.json": "{}", ...files });
  for (const name of new Set(["node", ...names])) {
    const runner = needRunner(context, name);
    for (const [program, path] of Object.entries(runner.programs)) symlinkSync(path, join(bin, program));
    for (const [folder, path] of Object.entries(runner.packages))
      symlinkSync(path, join(directory, "node_modules", folder));
    Object.assign(env, runner.env);
  }

  async function runLine(line, more = {}) {
    const child = spawn("/bin/sh", ["-c", line], {
      cwd: directory,
      env: { ...env, ...more },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (output[name] += chunk));
    const [code] = await once(child, "close");
    return { code, ...output };
  }

  let count = 0;
  /** Runs a line through the collector. `lines` has "STATUS FILE: NAME" for each result, sorted. */
  async function collect(line, { globs = [], skip = [], env: more, before } = {}) {
    const scratch = join(home, `it's "scratch" ${count++}`);
    mkdirSync(scratch);
    const collector = await prepareCollector(line, { directory, scratch, globs, skip });
    before?.(scratch);
    const ended = await runLine(collector.command, more);
    const results = await collector.read();
    const tests = results.tests ?? [];
    return {
      ...ended,
      results,
      lines: results.tests
        ? tests.map(({ status, file, name }) => `${status} ${file}: ${name}`.trim()).toSorted()
        : results,
      messageOf: (key) => tests.find(({ name, file }) => (name || file) === key)?.message,
    };
  }

  return {
    directory,
    bin,
    write,
    runLine,
    collect,
    read: (path) => readFileSync(join(directory, path), "utf8"),
  };
}
