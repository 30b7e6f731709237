/** Temporal's packages are optional. Call `requireSdk` before importing any file that loads them. */
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { InputError } from "../../system/input-error.ts";
import { packageFile } from "../../system/package-file.ts";

const SDK = ["activity", "client", "envconfig", "worker"].map((name) => `@temporalio/${name}`);

export function requireSdk(): void {
  const manifest = packageFile("package.json");
  try {
    for (const name of SDK) createRequire(manifest).resolve(name);
  } catch {
    throw new InputError({
      cause: "A fleet needs Temporal's packages, which are not installed with Lineage.",
      fix: `Install them beside it: ${installCommand(dirname(manifest))}`,
    });
  }
}

/** The packages must be installed where Lineage is: in a project, among the global packages, or in its own clone. */
function installCommand(root: string): string {
  if (basename(dirname(root)) !== "node_modules") return `npm install --include=dev --prefix "${root}"`;
  const holder = dirname(dirname(root));
  const where = existsSync(join(holder, "package.json"))
    ? `--save-dev --prefix "${holder}"`
    : `--global --prefix "${basename(holder) === "lib" ? dirname(holder) : holder}"`;
  return `npm install ${where} ${SDK.join(" ")}`;
}
