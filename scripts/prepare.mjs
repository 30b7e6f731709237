// npm runs this after installing in a clone, and before it packs one, as it does to install from git.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const { npm_config_global, npm_config_location, npm_config_install_links, _PACOTE_NO_PREPARE_ } = process.env;
const isGlobal = npm_config_global === "true" || npm_config_location === "global";
const fromGit = _PACOTE_NO_PREPARE_ !== undefined;

// npm would report success, and leave a link to a clone that it has deleted.
if (isGlobal && fromGit && npm_config_install_links !== "true") {
  console.error("To install Lineage globally from git, add --install-links to the command.");
  process.exit(1);
}

// A global install fetches no build tools, and a fresh clone has none. Standard output is npm's own.
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });
if (!existsSync("node_modules/rolldown")) {
  const here = "--global=false --location=project --prefix=. --dry-run=false";
  run(`npm ci ${here} --include=dev --ignore-scripts --no-audit --no-fund`);
}
run(`"${process.execPath}" scripts/build.mjs --types`);
