/** Puts the files of `reporters/` where the test command can load them, and makes the line that does. */
import { linkSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quoted } from "../../core/text.ts";
import { packageFile } from "../package-file.ts";

/** The programs that get a shim on PATH. */
const SHIMS = ["node", "python", "python3", "pytest", "coverage", "poetry", "uv", "go", "cargo", "dotnet"];

let shipped: Map<string, string> | undefined;

/** Each run of a runner makes a folder in this one, named RUNNER.RANDOM. */
export function runsFolder(scratch: string): string {
  return join(scratch, "runs");
}

/** Returns what goes before the user's line. Where `scratch` is out of its reach, that does nothing. */
export function installHooks(directory: string, scratch: string, skip: readonly string[]): string {
  shipped ??= readShipped();
  const preload = `--require "${join(scratch, "preload.cjs").replace(/["\\]/g, "\\$&")}"`;
  const settings = `lineage_checkout=${quoted(directory)} lineage_scratch=${quoted(scratch)} lineage_preload=${quoted(preload)}\n`;

  for (const folder of ["runs", "python", "shims"]) mkdirSync(join(scratch, folder));
  for (const [name, text] of shipped)
    writeFileSync(join(scratch, name), name === "env.sh" ? settings + text : text, { mode: 0o755 });
  writeFileSync(join(scratch, "skip.json"), JSON.stringify(skip.map((file) => `${directory}/${file}`)));
  for (const name of SHIMS) {
    mkdirSync(join(scratch, "shims", name));
    linkSync(join(scratch, "shim.sh"), join(scratch, "shims", name, name));
  }

  const script = quoted(join(scratch, "env.sh"));
  return `if [ -r ${script} ] && [ -w ${quoted(runsFolder(scratch))} ]; then . ${script}; lineage_hook; fi; `;
}

function readShipped(): Map<string, string> {
  const folder = packageFile("reporters");
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => /\.([cm]js|py|sh|awk)$/.test(name));
  return new Map(files.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}
