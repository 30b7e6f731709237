// Bundles the command with its packages. Loading them file by file took most of a short command's time.
// It is CommonJS, which Node starts sooner. Each command's code is still in a file of its own.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";

const TARGET = "dist/cli";

export async function buildCommand() {
  const { output } = await build({
    // The thread that helps a large audit is started by its path.
    input: { main: "src/cli/main.ts", "audit-worker": "src/transcripts/worker.ts" },
    platform: "node",
    // Optional, and installed by those who run a fleet.
    external: /^@temporalio\//,
    // The CommonJS build of jsonc-parser cannot be bundled.
    resolve: { mainFields: ["module", "main"] },
    output: { dir: TARGET, format: "cjs", comments: false },
  });
  writeFileSync(join(TARGET, "package.json"), '{ "type": "commonjs" }\n');
  writeFileSync(join(TARGET, "LICENSES.txt"), licencesOf(output.flatMap(({ moduleIds }) => moduleIds ?? [])));
}

function licencesOf(modules) {
  const folders = modules.flatMap(
    (path) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(path)?.[0] ?? [],
  );
  return [...new Set(folders)]
    .toSorted()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
      return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
    })
    .join("\n\n");
}
