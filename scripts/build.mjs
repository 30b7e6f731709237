// Builds dist/, which is shipped, and build/, which is not. Both are made anew, so that a deleted module
// cannot linger. It checks no types. With --types it also writes the library's declarations, which is slower.
import { chmodSync, readdirSync, rmSync } from "node:fs";
import { build } from "rolldown";
import { buildBundles } from "./bundles.mjs";
import { hashInputs, stampBuild } from "./freshness.mjs";
import { buildPage } from "./page.mjs";

const isPackage = (id) => /^[\w@]/.test(id) && !/^(src|\w:)[\\/]/.test(id);

/** A file for each module, for this repository's scripts and benchmarks. Node 20 runs no TypeScript. */
function buildModules() {
  return build({
    input: readdirSync("src", { recursive: true })
      .filter((path) => path.endsWith(".ts") && !/web[\\/]page[\\/]|\.d\.ts$/.test(path))
      .map((path) => `src/${path}`),
    platform: "node",
    external: isPackage,
    output: { dir: "build", preserveModules: true, preserveModulesRoot: "src" },
  });
}

const inputs = hashInputs();
for (const folder of ["dist", "build"]) rmSync(folder, { recursive: true, force: true });
await Promise.all([buildBundles(), buildModules(), buildPage()]);
chmodSync("dist/cli/main.js", 0o755);
(await import("./prices.mjs")).writeClaudePrices();
if (process.argv.includes("--types")) (await import("./types.mjs")).buildTypes();
stampBuild(inputs);
