// The command, the library, the fleet's workflows and the sandbox's host, each bundled with the packages that it uses.
// Loading those file by file took most of a short command's time, and installing them most of the install's.
// Code that finds the package's files must stay two folders below its root: see src/system/package-file.ts.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";

async function bundle(input, output) {
  const built = await build({
    input,
    platform: "node",
    // Optional, and installed by those who run a fleet.
    external: /^@temporalio\//,
    // The CommonJS build of jsonc-parser cannot be bundled.
    resolve: { mainFields: ["module", "main"] },
    // What the command loads late, the library may load with the rest.
    checks: { ineffectiveDynamicImport: output.format === "cjs" },
    output: { comments: false, ...output },
  });
  return built.output.flatMap(({ moduleIds }) => moduleIds ?? []);
}

export async function buildBundles() {
  const modules = await Promise.all([
    // CommonJS, which Node starts sooner. The thread that helps a large audit is started by its path.
    bundle(
      { main: "src/frontends/cli/main.ts", "audit-worker": "src/cost/audit/worker.ts" },
      { dir: "dist/cli", format: "cjs" },
    ),
    bundle({ index: "src/index.ts" }, { dir: "dist/bundle" }),
    bundle({ index: "src/fleet/workflows/index.ts" }, { dir: "dist/fleet/workflows" }),
    bundle({ host: "src/system/sandbox/host.ts" }, { dir: "dist/sandbox" }),
  ]);
  // Java does not follow a proxy's variables without it.
  const jar = "node_modules/@anthropic-ai/sandbox-runtime/vendor/java-proxy-agent/srt-proxy-agent.jar";
  copyFileSync(jar, "dist/sandbox/srt-proxy-agent.jar");
  writeFileSync("dist/cli/package.json", '{ "type": "commonjs" }\n');
  writeFileSync("dist/index.js", 'export * from "./bundle/index.js";\n');
  writeFileSync("dist/LICENSES.txt", licencesOf(modules.flat()));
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
