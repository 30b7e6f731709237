// Writes the plugin's manifests, hooks and MCP entries. A test fails when one is out of date.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { pluginFiles } from "../build/handoff/install/plugin-files.js";
import { readVersion } from "../build/system/package-file.js";

for (const [path, content] of Object.entries(pluginFiles(readVersion()))) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${JSON.stringify(content, null, 2)}\n`);
}
