/** The user's git settings: which ones an agent's clone gets, and which Lineage's own git must override. */
import { isAbsolute, relative, resolve } from "node:path";
import { quoted } from "../../core/text.ts";
import { isWithin } from "../../system/paths.ts";

/** A key as git prints it, such as `remote.origin.url`, and its value: null if it has no `=`. */
export type GitSetting = readonly [key: string, value: string | null];

/** Reads the records of `git config --list -z`. */
export function parseSettings(records: readonly string[]): GitSetting[] {
  return records.map((record) => {
    const end = record.indexOf("\n");
    return end < 0 ? [record, null] : [record.slice(0, end), record.slice(end + 1)];
  });
}

/** Formats settings as a git config file. */
export function settingsText(settings: readonly GitSetting[]): string {
  const inQuotes = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  return settings
    .map(([key, value]) => {
      const [, section, middle, name] = /^([^.]*)\.(?:(.*)\.)?([^.]*)$/s.exec(key) ?? [];
      const header = middle === undefined ? section : `${section} ${inQuotes(middle)}`;
      return `[${header}]\n\t${name}${value === null ? "" : ` = ${inQuotes(value)}`}\n`;
    })
    .join("");
}

/** The last value of the key, which is the one that git uses. `key` must be in lower case. */
export function settingValue(settings: readonly GitSetting[], key: string): string | undefined {
  const found = settings.findLast(([each]) => each === key);
  return found && (found[1] ?? "true");
}

export function isOn(settings: readonly GitSetting[], key: string): boolean {
  return !/^(?:false|no|off|0|)$/i.test(settingValue(settings, key) ?? "");
}

/** The subsections that set a variable: "origin" for `remote.origin.url`. */
function subsectionsOf(settings: readonly GitSetting[], section: string, variable: string): string[] {
  const pattern = new RegExp(`^${section}\\.(.+)\\.${variable}$`, "s");
  return [...new Set(settings.flatMap(([key]) => pattern.exec(key)?.[1] ?? []))];
}

/**
 * Overrides, as `key=value`, that switch off hooks defined in settings. Git has those from 2.54, and
 * `core.hooksPath` does not affect them.
 */
export function configuredHooksOff(settings: readonly GitSetting[]): string[] {
  return subsectionsOf(settings, "hook", "event").map((name) => `hook.${name}.event=`);
}

/** An index is copied between a worktree and its clone, so it must be one plain file. */
const PLAIN_INDEX: GitSetting[] = [
  ["core.splitindex", "false"],
  ["index.sparse", "false"],
];
const IDENTITY = /^(?:user|author|committer|gpg)\.|^commit\.gpgsign$/;
/** The filters of Git LFS and git-crypt. They must run in the worktree, but execute none of its files. */
const KNOWN_FILTER = /^\S*git[- ](?:lfs|crypt)\b/;

/**
 * The overrides, as `key=value`, for Lineage's own git in a worktree. The user's identity is repeated, since
 * it may come from an `includeIf` that matches only their checkout.
 *
 * A filter or a merge driver may run a project script, which an agent can edit. So when agents are
 * `confined`, filters run from the user's checkout, and custom merge drivers are replaced by git's own merge.
 */
export function worktreeOverrides(
  settings: readonly GitSetting[],
  root: string,
  confined: boolean,
): string[] {
  const overrides = settings.flatMap(([key, value]): GitSetting[] => {
    if (IDENTITY.test(key)) return [[key, value ?? "true"]];
    if (!confined || !value) return [];
    if (/^filter\..+\.(?:clean|smudge|process)$/.test(key) && !KNOWN_FILTER.test(value))
      return [[key, `cd ${quoted(root).replaceAll("%", "%%")} && ${value}`]];
    const runsProgram = /^merge\.(?!lineage-ticks\.).+\.driver$/.test(key) && value !== "true";
    return runsProgram ? [[key, "git merge-file --marker-size=%L %A %O %B"]] : [];
  });
  return [
    ...[...overrides, ...PLAIN_INDEX].map(([key, value]) => `${key}=${value}`),
    ...configuredHooksOff(settings),
    "submodule.recurse=false",
    "core.sparseCheckoutCone=false",
    "maintenance.auto=false",
  ];
}

/** Settings kept from a clone: they describe the user's git folder, hold a login, or say where to push. */
const NOT_FOR_CLONES =
  /^(?:core\.(?:repositoryformatversion|bare|worktree|fsmonitor)$|extensions\.(?!objectformat|partialclone)|include(?:if)?\.|credential\.|safe\.|maintenance\.|lfs\.storage$|http\..*(?:extraheader|cookiefile)$|url\..*:\/\/[^/]*@|remote\..+\.(?:pushurl|mirror)$|sendemail\.|imap\.)|(?:token|password)$/;
/** A push URL that always fails. Git's error quotes it, which tells the agent why. */
export const DISABLED_PUSH_URL = "/dev/null/lineage-pushes-for-you";

/**
 * The settings for an agent's clone: the checkout's own, with includes expanded and paths adjusted so that
 * they work in another folder, and with pushing disabled. `canSign` is false when the agent cannot reach the
 * user's signing key.
 */
export function cloneSettings(
  settings: readonly GitSetting[],
  { root, gitFolder }: { root: string; gitFolder: string },
  canSign: boolean,
): GitSetting[] {
  const kept = settings.flatMap(([key, value]): GitSetting[] => {
    if (NOT_FOR_CLONES.test(key)) return [];
    if (value && /^(?:remote|submodule)\..+\.url$/.test(key))
      return [[key, /^\.\.?(?:\/|$)/.test(value) ? resolve(root, value) : withoutLogin(value)]];
    if (key !== "core.hookspath" || !value || !isAbsolute(value)) return [[key, value]];
    if (value === resolve(gitFolder, "hooks")) return [[key, ".git/hooks"]];
    return [[key, isWithin(root, value) ? relative(root, value) || "." : value]];
  });
  return [
    ["core.repositoryformatversion", kept.some(([key]) => key.startsWith("extensions.")) ? "1" : "0"],
    ["core.bare", "false"],
    ...kept,
    ...subsectionsOf(kept, "remote", "url").map(
      (name): GitSetting => [`remote.${name}.pushurl`, DISABLED_PUSH_URL],
    ),
    ...PLAIN_INDEX,
    ["gc.auto", "0"],
    ["maintenance.auto", "false"],
    ["submodule.alternatelocation", "superproject"],
    ["submodule.alternateerrorstrategy", "info"],
    ...(canSign ? [] : ["commit", "tag"].map((kind): GitSetting => [`${kind}.gpgsign`, "false"])),
  ];
}

export function withoutLogin(url: string): string {
  return url.replace(/^(https?:\/\/)[^/]*@/, "$1");
}
