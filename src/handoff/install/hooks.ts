/** Adds and removes Lineage's hooks in an agent's settings file. All agents use one format. The rest of the file stays as it was written. */
import { type JSONPath, type ParseError, parse } from "jsonc-parser";
import { z } from "zod";
import { HOOKED_AGENTS, type HookedAgent, hookSettingsOf } from "../../agents/registry.ts";
import { InputError, lineAt } from "../../system/input-error.ts";
import { withAppended, withoutValue } from "./json-edit.ts";

/** Each event, with the seconds that its hook may take. Stop may run the tests. */
const EVENTS = { SessionStart: 120, UserPromptSubmit: 30, Stop: 600, SubagentStart: 30, SubagentStop: 30 };
const LINEAGE_HOOK = new RegExp(
  String.raw`(?:lineage|cli[\\/]main\.js)'? hook (?:${HOOKED_AGENTS.join("|")})$`,
);

const groupSchema = z.looseObject({
  hooks: z.array(z.looseObject({ command: z.string().optional() })).default([]),
});
const settingsSchema = z.looseObject({ hooks: z.record(z.string(), z.array(groupSchema)).default({}) });

type Hooks = z.output<typeof settingsSchema>["hooks"];

/** `lineage` is the shell words that start the command. Installing twice changes nothing. */
export function withHooks(text: string, lineage: string, agent: HookedAgent): string {
  let settings = withoutHooks(text, agent);
  for (const [event, timeout] of Object.entries(EVENTS)) {
    const group = { hooks: [{ type: "command", command: `${lineage} hook ${agent}`, timeout }] };
    settings = withAppended(settings, ["hooks", event], group);
  }
  return settings;
}

/** Returns "" if the file held nothing else. */
export function withoutHooks(text: string, agent: HookedAgent): string {
  const [path] = lineageHookPaths(parseHooks(text, agent));
  if (!path) return text.trim() === "" ? "" : text;
  return withoutHooks(withoutValue(text, path), agent);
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

function parseHooks(text: string, agent: HookedAgent): Hooks {
  const errors: ParseError[] = [];
  const parsed = settingsSchema.safeParse(
    parse(text, errors, { allowEmptyContent: true, allowTrailingComma: true }) ?? {},
  );
  const [error] = errors;
  if (!error && parsed.success) return parsed.data.hooks;
  const where = parsed.error?.issues[0]?.path.join(".") || "the top level";
  throw new InputError({
    file: hookSettingsOf(agent).file,
    line: error && lineAt(text, error.offset),
    cause: error ? "This is not valid JSON." : `It is not in the form that hooks take, at ${where}.`,
    fix: "Fix it, and run this again. It was left as it is.",
  });
}
