// The programs that benchmarks run beside Lineage. Each is installed on first use, in a folder of its own.
import { execSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const VERSIONS = {
  "@ai-hero/sandcastle": "0.13.0",
  takt: "0.39.0",
  "ralphy-cli": "4.7.2",
  ccusage: "20.0.24",
};

/** Returns the folder whose node_modules holds the package. */
export function peer(name) {
  const folder = fileURLToPath(
    new URL(`.peers/${name.split("/").at(-1)}-${VERSIONS[name]}`, import.meta.url),
  );
  if (!existsSync(join(folder, "node_modules/.package-lock.json"))) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "package.json"), JSON.stringify({ dependencies: { [name]: VERSIONS[name] } }));
    execSync("npm install --ignore-scripts --no-audit --no-fund", { cwd: folder, stdio: ["ignore", 2, 2] });
  }
  return folder;
}
