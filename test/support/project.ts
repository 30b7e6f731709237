// A real git repository in a scratch folder, and the built command to run in it.
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { findProgram } from "../../src/system/process/environment.ts";
import { PACKAGE, scratchFolder } from "./scratch.ts";

export { PACKAGE, scratchFolder };
export const MAIN = join(PACKAGE, "dist/cli/main.js");

/** Red while any file under src/ has the word BROKEN. */
export const TEST = "! grep -rn BROKEN src";

/** The only programs on a test's PATH, so that no agent of this machine can be found. */
const TOOLS =
  "git sh bash env cat grep sed ls mkdir rm mv cp touch head tail sleep wc tr sort find dirname basename uname ps npm".split(
    " ",
  );

/** A scratch HOME and a scrubbed environment, around a folder that is not yet a repository. */
export class Sandbox {
  scratch = scratchFolder();
  root = join(this.scratch, "repo");
  home = join(this.scratch, "home");
  bin = join(this.scratch, "bin");
  env: Record<string, string> = {
    PATH: this.bin,
    HOME: this.home,
    TMPDIR: join(this.scratch, "tmp"),
    GIT_CONFIG_NOSYSTEM: "1",
  };
  /** How far the command's clock is ahead of the real one. */
  secondsAhead = 0;

  constructor() {
    for (const folder of [this.root, this.home, this.bin, this.env.TMPDIR]) mkdirSync(folder);
    symlinkSync(process.execPath, join(this.bin, "node"));
    for (const tool of TOOLS) {
      const path = findProgram(tool, "/");
      if (path) symlinkSync(path, join(this.bin, tool));
    }
    writeFileSync(
      join(this.home, ".gitconfig"),
      "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n",
    );
  }

  git(...args) {
    return execFileSync("git", args, {
      cwd: this.root,
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 100_000_000,
    }).trimEnd();
  }

  /** A file that starts with #! is made executable. */
  write(files) {
    for (const [path, content] of Object.entries<string | Buffer>(files)) {
      mkdirSync(dirname(join(this.root, path)), { recursive: true });
      writeFileSync(join(this.root, path), content, {
        mode: String(content).startsWith("#!") ? 0o755 : 0o644,
      });
    }
  }

  commit(files, message = "A person's commit") {
    this.write(files);
    this.git("add", "--", ...Object.keys(files));
    this.git("commit", "-q", "-m", message);
  }

  read(path) {
    return readFileSync(join(this.root, path), "utf8");
  }

  has(path) {
    return existsSync(join(this.root, path));
  }

  start(args, input = "") {
    const clock = this.secondsAhead ? ["--import", join(PACKAGE, "test/support/clock.mjs")] : [];
    const env = { ...this.env, SECONDS_AHEAD: String(this.secondsAhead) };
    const child = spawn(process.execPath, [...clock, MAIN, ...args], { cwd: this.root, env });
    onTestFinished(() => void child.kill("SIGTERM"));
    const result = { code: 0, stdout: "", stderr: "" };
    child.stdout.on("data", (chunk) => (result.stdout += chunk));
    child.stderr.on("data", (chunk) => (result.stderr += chunk));
    child.stdin.end(input);
    const done = new Promise<typeof result>((resolve) =>
      child.on("close", (code) => resolve({ ...result, code })),
    );
    return { child, done, soFar: result };
  }

  /** Runs the command. Whatever else happens, it must never show a stack trace of its own. */
  async lineage(...args) {
    const result = await this.start(args).done;
    expect(result.stderr).not.toMatch(/^\s+at .*[\\/]dist[\\/]/m);
    return result;
  }

  /** Runs the command, and expects this exit code. */
  async exits(code, ...args) {
    const result = await this.lineage(...args);
    expect(result.code, result.stdout + result.stderr).toBe(code);
    return result;
  }

  async json(...args) {
    return JSON.parse((await this.lineage(...args, "--json")).stdout);
  }
}

export class Project extends Sandbox {
  /** `agent` is run as a `command` agent, in a process of its own: see agent.mjs for what it is given. */
  constructor({ tasks = ["One"], config = {}, files = {}, agent = undefined } = {}) {
    super();
    this.script(agent);
    const scripted = {
      type: "command",
      command: ["node", join(PACKAGE, "test/support/agent.mjs"), this.scratch],
      sessions: true,
    };
    const settings = { backlog: "TODO.md", test: TEST, agent: "scripted", ...config, agents: { scripted } };
    for (const [name, own] of Object.entries<object>(config.agents ?? {})) {
      settings.agents[name] = own.type === "claude" ? own : { ...scripted, ...own };
    }
    this.git("init", "-q");
    this.commit(
      {
        "TODO.md": tasks.map((title) => `- [ ] ${title}\n`).join(""),
        "lineage.yaml": stringify(settings),
        "src/app.txt": "app\n",
        ...files,
      },
      "Start",
    );
  }

  /** The function is copied as text, so it can use nothing from the test around it. */
  script(agent = () => {}) {
    writeFileSync(join(this.scratch, "script.mjs"), `export default ${agent}`);
  }

  /** The scripted agent's turns so far, at one step or at all. */
  turns(step = undefined) {
    const file = join(this.scratch, "turns.jsonl");
    const all = existsSync(file)
      ? readFileSync(file, "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line))
      : [];
    return all.filter((turn) => (step ?? turn.step) === turn.step);
  }

  async task(id) {
    return (await this.json("status")).tasks.find((task) => task.id === id);
  }

  async visits(step = undefined) {
    return (await this.json("tree")).visits.filter((visit) => (step ?? visit.step) === visit.step);
  }

  /** The ids of the tasks that have a commit on main, oldest first. */
  landed() {
    return this.git("log", "--reverse", "--format=%(trailers:key=Lineage-Task,valueonly)", "main")
      .split("\n")
      .filter(Boolean);
  }

  /** The text of each entry, oldest first. */
  entries() {
    return this.has(".lineage/log")
      ? readdirSync(join(this.root, ".lineage/log"))
          .sort()
          .map((name) => this.read(`.lineage/log/${name}`))
      : [];
  }

  /** Checks out every commit of main, and runs the tests on it. */
  expectEveryCommitGreen(test = TEST) {
    const clone = join(scratchFolder(), "clone");
    this.git("clone", "-q", "--branch", "main", ".", clone);
    for (const commit of this.git("rev-list", "main").split("\n")) {
      this.git("-C", clone, "checkout", "-q", commit);
      expect(
        () => execFileSync("sh", ["-c", test], { cwd: clone, env: this.env, stdio: "pipe" }),
        commit,
      ).not.toThrow();
    }
  }

  /** Waits for the scripted agent to call `mark(name)`, and returns that agent's process id. */
  async marked(name) {
    const path = join(this.scratch, name);
    return vi.waitUntil(() => existsSync(path) && Number(readFileSync(path, "utf8")), {
      timeout: 60_000,
      interval: 20,
    });
  }

  /** Lets the scripted agent past `await until(name)`. */
  mark(name) {
    writeFileSync(join(this.scratch, name), "1");
  }
}
