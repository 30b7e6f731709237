// Builds dist/ anew, so that a deleted module cannot linger in the package. It checks no types.
// With --types it also writes the library's declarations, which takes far longer.
import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { build } from "rolldown";
import { buildCommand } from "./command.mjs";
import { buildPage } from "./page.mjs";

const isPackage = (id) => /^[\w@]/.test(id) && !/^(src|\w:)[\\/]/.test(id);

rmSync("dist", { recursive: true, force: true });

// The library: a file for each module.
await build({
  input: readdirSync("src", { recursive: true })
    .filter((path) => path.endsWith(".ts") && !/^(cli|web[\\/]page)[\\/]|\.d\.ts$/.test(path))
    .map((path) => `src/${path}`),
  platform: "node",
  external: isPackage,
  output: { dir: "dist", preserveModules: true, preserveModulesRoot: "src" },
});
await buildCommand();
chmodSync("dist/cli/main.js", 0o755);
await buildPage();

if (process.argv.includes("--types")) {
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "--emitDeclarationOnly", "--noCheck"], { stdio: "inherit" });
}
