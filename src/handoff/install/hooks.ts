/** Adds and removes Lineage's hooks in an agent's settings file. All agents use one format. The rest of the file stays as it was written. */
import { isDeepStrictEqual } from "node:util";
import type { JSONPath } from "jsonc-parser";
import { z } from "zod";
import { HOOKED_AGENTS, type HookedAgent } from "../../agents/registry.ts";
import { HOOK_EVENTS } from "../hooks/events.ts";
import { installedCommand } from "./invocation.ts";
import { parseSettings, withAppended, withoutValue } from "./json-edit.ts";

const LINEAGE_HOOK = installedCommand(`hook (?:${HOOKED_AGENTS.join("|")})(?: --user)?`);

const groupSchema = z.looseObject({
  hooks: z.array(z.looseObject({ command: z.string().optional() })).default([]),
});
const settingsSchema = z.looseObject({ hooks: z.record(z.string(), z.array(groupSchema)).default({}) });

/** Each event's groups of hooks, as an agent's settings hold them. */
export type Hooks = z.output<typeof settingsSchema>["hooks"];

/** The hooks that run `command` at each of the agent's events. */
export function hooksFor(agent: HookedAgent, command: string): Hooks {
  return Object.fromEntries(
    Object.entries(HOOK_EVENTS[agent]).map(([event, { timeout, matcher }]) => [
      event,
      [{ ...(matcher && { matcher }), hooks: [{ type: "command", command, timeout }] }],
    ]),
  );
}

/** Replaces any hooks of ours with `hooks`. Installing twice changes nothing. */
export function withHooks(file: string, text: string, hooks: Hooks): string {
  if (isDeepStrictEqual(lineageHooksIn(file, text), hooks)) return text;
  let settings = withoutHooks(file, text);
  for (const [event, groups] of Object.entries(hooks))
    for (const group of groups) settings = withAppended(settings, ["hooks", event], group);
  return settings;
}

/** Returns "" if the file held nothing else. */
export function withoutHooks(file: string, text: string): string {
  const [path] = lineageHookPaths(parseSettings(file, text, settingsSchema).hooks);
  return path ? withoutHooks(file, withoutValue(text, path)) : text;
}

/** The file's hooks, less the user's own. */
export function lineageHooksIn(file: string, text: string): Hooks {
  const events = Object.entries(parseSettings(file, text, settingsSchema).hooks).flatMap(
    ([event, groups]) => {
      const ours = groups
        .map((group) => ({
          ...group,
          hooks: group.hooks.filter(({ command = "" }) => LINEAGE_HOOK.test(command)),
        }))
        .filter(({ hooks }) => hooks.length > 0);
      return ours.length > 0 ? [[event, ours] as const] : [];
    },
  );
  return Object.fromEntries(events);
}

/** The path of each hook of ours, or of its group when that holds nothing else. */
function lineageHookPaths(hooks: Hooks): JSONPath[] {
  return Object.entries(hooks).flatMap(([event, groups]) =>
    groups.flatMap((group, at) =>
      group.hooks.flatMap(({ command = "" }, index): JSONPath[] => {
        if (!LINEAGE_HOOK.test(command)) return [];
        if (group.hooks.length > 1) return [["hooks", event, at, "hooks", index]];
        return [["hooks", event, at]];
      }),
    ),
  );
}
