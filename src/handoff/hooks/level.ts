/** Finds the level of the hooks. It runs at every event, so it loads no parser unless it must. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { HOOK_LEVELS, type HookLevel, USUAL_HOOK_LEVEL } from "../../core/hook-level.ts";
import { findCommonGitFolder } from "../../project/config/wrap.ts";
import { type Place, runGit } from "./place.ts";

const PLAIN_SETTING = /^\uFEFF?hooks: +["']?(\w+)["']?\s*(?:#.*)?$/m;
const ANY_SETTING = /^[^#\n]*\bhooks["']? *:/m;
const GIT_SECTION = /\[(?:lineage|include)/i;

/** The first of the person's variable, their git setting and the team's file that names a level. */
export async function findHookLevel(place: Place): Promise<{ level: HookLevel; complaint?: string }> {
  const sources = {
    LINEAGE_HOOKS: () => process.env.LINEAGE_HOOKS,
    "git's lineage.hooks": () => readGitSetting(place),
    "lineage.yaml's hooks": () => readTeamLevel(place.root),
  };
  let complaint: string | undefined;
  for (const [source, read] of Object.entries(sources)) {
    const value = ((await read()) ?? "").trim();
    const level = HOOK_LEVELS.find((each) => each === value.toLowerCase());
    if (level) return { level, complaint };
    if (value)
      complaint ??= `Lineage ignores ${source}, since ${JSON.stringify(value.slice(0, 40))} is not a level. Set it to one of ${HOOK_LEVELS.join(", ")}.`;
  }
  return { level: USUAL_HOOK_LEVEL, complaint };
}

/** Starting git takes a tenth of an idle hook's time, so it is asked only if one of the person's files could say yes. */
function readGitSetting(place: Place): string {
  const { HOME = "", XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_COUNT } = process.env;
  const files = [
    join(findCommonGitFolder(place.root), "config"),
    join(place.gitFolder, "config.worktree"),
    GIT_CONFIG_GLOBAL ?? join(HOME, ".gitconfig"),
    join(XDG_CONFIG_HOME || join(HOME, ".config"), "git/config"),
  ];
  const maySet = !HOME || GIT_CONFIG_COUNT || files.some((file) => GIT_SECTION.test(readIfThere(file)));
  return maySet ? runGit(place, "config", "--default", "", "--get", "lineage.hooks") : "";
}

function readIfThere(file: string): string {
  return existsSync(file) ? readFileSync(file, "utf8") : "";
}

export async function readTeamLevel(root: string): Promise<string | undefined> {
  try {
    const text = readIfThere(join(root, "lineage.yaml"));
    if (!ANY_SETTING.test(text)) return undefined;
    const value: unknown =
      PLAIN_SETTING.exec(text)?.[1] ?? (await import("yaml")).parse(text, { logLevel: "error" }).hooks;
    return typeof value === "string" ? value : undefined;
  } catch {
    // The session's start says why the file cannot be read.
    return undefined;
  }
}
