/** Installs and removes the plugin, through the agent's own program. This package is its marketplace. */
import { dirname } from "node:path";
import { type HookedAgent, hookSettingsOf } from "../../agents/registry.ts";
import { oneLine, quoted } from "../../core/text.ts";
import { InputError, messageOf } from "../../system/input-error.ts";
import { packageFile } from "../../system/package-file.ts";
import { findProgram } from "../../system/process/environment.ts";
import { describeExit, succeeded, supervise } from "../../system/process/supervise.ts";
import { readText } from "../../system/text-file.ts";
import { PLUGIN_NAME } from "./plugin-files.ts";

const PLUGIN = `${PLUGIN_NAME}@${PLUGIN_NAME}`;

/** How each agent's settings record the plugin: `"ID": true` in JSON, or `[plugins."ID"]` in TOML. */
const RECORD = new RegExp(String.raw`"${PLUGIN}"(?:\s*:|\]\s*enabled\s*=)\s*(true|false)`);

/** The user's file that records the plugin, or null if it is not installed. */
export function findPlugin(agent: HookedAgent): { file: string; enabled: boolean } | null {
  const files = hookSettingsOf(agent).userFiles();
  for (const file of [files.file, files.mcpFile]) {
    const enabled = RECORD.exec(readText(file, file) ?? "")?.[1];
    if (enabled) return { file, enabled: enabled === "true" };
  }
  return null;
}

export async function addPlugin(agent: HookedAgent): Promise<void> {
  const addMarketplace = ["marketplace", "add", dirname(packageFile("package.json"))];
  await runPluginCommand(agent, addMarketplace).catch(async (error: unknown) => {
    // Codex refuses a marketplace that it knows from another folder, as after Lineage has moved.
    if (!messageOf(error).includes("different source")) throw error;
    await runPluginCommand(agent, ["marketplace", "remove", PLUGIN_NAME]);
    await runPluginCommand(agent, addMarketplace);
  });
  await runPluginCommand(agent, [hookSettingsOf(agent).pluginVerbs.add, PLUGIN]);
}

export async function removePlugin(agent: HookedAgent): Promise<void> {
  await runPluginCommand(agent, [hookSettingsOf(agent).pluginVerbs.remove, PLUGIN]);
  await runPluginCommand(agent, ["marketplace", "remove", PLUGIN_NAME]);
}

async function runPluginCommand(agent: HookedAgent, args: readonly string[]): Promise<void> {
  const directory = process.cwd();
  const fix = `\`lineage install ${agent} --user\` gives the same with no plugin.`;
  if (!findProgram(agent, directory))
    throw new InputError({ cause: `\`${agent}\` is not on PATH, and only it can change its plugins.`, fix });
  const command = [agent, "plugin", ...args];
  const exit = await supervise({ command, directory, seconds: 120 });
  if (succeeded(exit)) return;
  const cause = `\`${command.map(quoted).join(" ")}\` ${describeExit(exit)}: ${oneLine(exit.output, 600)}`;
  throw new InputError({ cause, fix: `Fix that, and run this again. ${fix}` });
}
