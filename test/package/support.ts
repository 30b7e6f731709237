// Installing as a user does: with this machine's npm and registry, into a scratch prefix.
import { execFile } from "node:child_process";
import { lstatSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { Sandbox } from "../support/project.ts";

export const run = promisify(execFile);

/** `npm test` sets these for its own package, and `--silent` would hide the messages that are checked. */
const OF_THIS_PACKAGE = /^npm_(package|lifecycle|command|config_((local_|global_)?prefix|loglevel)$)/i;

export class Computer extends Sandbox {
  prefix = join(this.scratch, "prefix");
  packages = join(this.prefix, "lib/node_modules");

  constructor() {
    super();
    this.env.PATH = [join(this.prefix, "bin"), this.bin].join(delimiter);
  }

  /** A shell line that may reach the registry. Its PATH has no compiler, and no tool of this checkout. */
  shell(line, cwd = this.root) {
    const inherited = Object.entries(process.env).filter(([name]) => !OF_THIS_PACKAGE.test(name));
    const settings = { prefix: this.prefix, prefer_offline: "true", audit: "false", fund: "false" };
    const own = Object.entries(settings).map(([name, value]) => [`npm_config_${name}`, value]);
    const env = { ...Object.fromEntries([...inherited, ...own]), PATH: this.env.PATH };
    return run("sh", ["-c", line], { cwd, env });
  }

  /** The installed command, in place of the checkout's. */
  installed(args, cwd = this.root) {
    return run("lineage", args, { cwd, env: this.env });
  }

  /** Returns what the demo drew on its terminal. */
  async expectWorkingInstall() {
    const bytes = readdirSync(this.prefix, { recursive: true }).reduce(
      (sum, path) => sum + lstatSync(join(this.prefix, path)).size,
      0,
    );
    expect(bytes).toBeGreaterThan(1e6);
    expect(bytes).toBeLessThan(60e6);

    const env = {
      ...this.env,
      NODE_OPTIONS: `--import=${new URL("../support/terminal.mjs", import.meta.url)}`,
    };
    const demo = await run("lineage", ["demo", "board"], { cwd: this.root, env });
    const board = join(this.root, "board");
    const { tasks } = JSON.parse((await this.installed(["status", "--json"], board)).stdout);
    expect(tasks.map(({ state }) => state)).toEqual(Array(5).fill("done"));
    await this.installed(["ui", "--export", "../page.html"], board);
    expect(this.read("page.html")).toContain("Refuse an unknown column");

    // A program that lies beside the package's node_modules finds it by name, as one in a project does.
    const program = `import { chooseMemory } from "session-lineage";
      console.log(chooseMemory({ session: { idleSeconds: 1e6, contextTokens: 1, cacheTtlSeconds: 300 } }).use);`;
    const cwd = join(this.prefix, "lib");
    const { stdout } = await run("node", ["--input-type=module", "-e", program], { cwd, env: this.env });
    expect(stdout).toBe("brief\n");
    return demo.stderr;
  }
}
