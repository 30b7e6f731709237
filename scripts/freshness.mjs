// Whether dist/ and build/ were made from the files as they are now. Names and contents are compared, and
// not times, so a deleted file, a switch of branch and an edit made during a build are all seen.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const INPUTS = ["src", "prompts", "scripts", "package.json", "package-lock.json", "tsconfig.json"];
const STAMP = join(ROOT, "build/inputs.sha256");

export function hashInputs() {
  const hash = createHash("sha256");
  const add = (path) => {
    const full = join(ROOT, path);
    const found = statSync(full, { throwIfNoEntry: false });
    if (found?.isDirectory()) for (const name of readdirSync(full).toSorted()) add(join(path, name));
    else if (found) hash.update(`${path}\0${found.size}\0`).update(readFileSync(full));
  };
  for (const path of INPUTS) add(path);
  return hash.digest("hex");
}

/** A build calls this last, with the hash that it took first. One that fails leaves no stamp. */
export function stampBuild(inputs) {
  writeFileSync(STAMP, inputs);
}

export function ensureFreshBuild() {
  const built = existsSync(join(ROOT, "dist/cli/main.js")) && existsSync(STAMP);
  if (built && readFileSync(STAMP, "utf8") === hashInputs()) return;
  console.error("Building, since dist/ is missing or out of date.");
  execFileSync(process.execPath, ["scripts/build.mjs"], { cwd: ROOT, stdio: ["ignore", 2, 2] });
}
