// Checks the readers against real files from public repositories, which are not part of this one.
// Each module in scripts/corpus/ default-exports `async (folder) => ({ ok, lines })`.
import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const [given] = process.argv.slice(2);
const folder = given
  ? resolve(process.env.INIT_CWD ?? ".", given)
  : fileURLToPath(new URL("../../shared/corpus", import.meta.url));

if (!existsSync(join(folder, "expected.json"))) {
  console.log(`There is no corpus at ${folder}, so nothing was checked. Name one: npm run corpus -- FOLDER`);
  process.exit(given ? 2 : 0);
}

const checks = new URL("corpus/", import.meta.url);
for (const file of readdirSync(checks).sort()) {
  const { default: check } = await import(new URL(file, checks));
  const { ok, lines } = await check(folder);
  console.log(`${file.replace(".mjs", "")}: ${ok ? "all as expected" : "FAILED"}`);
  for (const line of lines) console.log(`  ${line}`);
  if (!ok) process.exitCode = 1;
}
