/** Finds installed hooks, and those that are out of date, or that are installed more than once. */
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type HookedAgent, hookSettingsOf } from "../../agents/registry.ts";
import { InputError } from "../../system/input-error.ts";
import { readText } from "../../system/text-file.ts";
import { hooksFor, lineageHooksIn } from "./hooks.ts";
import { findPlugin } from "./plugin.ts";

/** `root` is null for the user's settings. False for settings that cannot be read, from which the agent takes no hooks. */
export function hasHook(agent: HookedAgent, root: string | null, event: string): boolean {
  const { file } = root === null ? hookSettingsOf(agent).userFiles() : hookSettingsOf(agent);
  try {
    return event in lineageHooksIn(file, readText(resolve(root ?? "", file), file) ?? "");
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** A sentence or two for each finding. `root` is the project's. Throws an InputError for settings that cannot be read. */
export function findHookAdvice(agent: HookedAgent, root: string): string[] {
  const settings = hookSettingsOf(agent);
  const places = [
    { file: settings.file, install: `lineage install ${agent}` },
    { file: settings.userFiles().file, install: `lineage install ${agent} --user` },
  ].flatMap(({ file, install }) => {
    const hooks = lineageHooksIn(file, readText(resolve(root, file), file) ?? "");
    // The command may name any copy of Lineage.
    const command = Object.values(hooks)[0]?.[0]?.hooks[0]?.command;
    return command ? [{ file, install, current: isDeepStrictEqual(hooks, hooksFor(agent, command)) }] : [];
  });
  const names = [...places.map(({ file }) => file), ...(findPlugin(agent)?.enabled ? ["the plugin"] : [])];
  const outdated = places
    .filter(({ current }) => !current)
    .map(
      ({ file, install }) => `The hooks in ${file} are not those of this release. Recommended: ${install}`,
    );
  const twice = `The hooks are in ${names.join(" and ")}. Each event is answered once, but starts Lineage for each. \`lineage install ${agent} --remove\` takes out the project's, or with --user or --plugin, yours.`;
  return names.length > 1 ? [...outdated, twice] : outdated;
}
