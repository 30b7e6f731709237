/** The user's git settings: which of them an agent's clone gets, and which Lineage's own git must override. */
import { isAbsolute, relative, resolve } from "node:path";
import { quoted } from "../../core/text.ts";
import { isWithin } from "../../system/paths.ts";

/** A key as git prints it, such as `remote.origin.url`. The value is null for a key that stands alone. */
export type Setting = readonly [key: string, value: string | null];

/** Reads the records of `git config --list -z`. */
export function parseSettings(records: readonly string[]): Setting[] {
  return records.map((record) => {
    const end = record.indexOf("\n");
    return end < 0 ? [record, null] : [record.slice(0, end), record.slice(end + 1)];
  });
}

/** The text of a settings file. */
export function settingsText(settings: readonly Setting[]): string {
  const inQuotes = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  return settings
    .map(([key, value]) => {
      const [, section, middle, name] = /^([^.]*)\.(?:(.*)\.)?([^.]*)$/s.exec(key) ?? [];
      const header = middle === undefined ? section : `${section} ${inQuotes(middle)}`;
      return `[${header}]\n\t${name}${value === null ? "" : ` = ${inQuotes(value)}`}\n`;
    })
    .join("");
}

export function valueOf(settings: readonly Setting[], key: string): string | undefined {
  const found = settings.findLast(([each]) => each === key);
  return found && (found[1] ?? "true");
}

export function isOn(settings: readonly Setting[], key: string): boolean {
  return !/^(?:false|no|off|0|)$/i.test(valueOf(settings, key) ?? "");
}

/** The names between a section and a variable: "origin" for `remote.origin.url`. */
function namesUnder(settings: readonly Setting[], section: string, variable: string): string[] {
  const pattern = new RegExp(`^${section}\\.(.+)\\.${variable}$`, "s");
  return [...new Set(settings.flatMap(([key]) => pattern.exec(key)?.[1] ?? []))];
}

/** From git 2.54 a setting can define a hook, and `core.hooksPath` does not switch that one off. */
export function configuredHooksOff(settings: readonly Setting[]): string[] {
  return namesUnder(settings, "hook", "event").map((name) => `hook.${name}.event=`);
}

/** An index is copied between a worktree and its clone, so it must be one plain file. */
const PLAIN_INDEX: Setting[] = [
  ["core.splitindex", "false"],
  ["index.sparse", "false"],
];
const IDENTITY = /^(?:user|author|committer|gpg)\.|^commit\.gpgsign$/;
/** These filters need the worktree as their folder, and run no file of it. */
const KNOWN_FILTER = /^\S*git[- ](?:lfs|crypt)\b/;

/**
 * What Lineage's own git is given in a worktree, as `key=value`. Identity is repeated, since a conditional
 * include may hold only in the checkout. A filter or merge driver may run a script of the project, which
 * an agent can edit. So when agents are `confined`, filters run in the checkout, and merges are git's own.
 */
export function worktreeOverrides(settings: readonly Setting[], root: string, confined: boolean): string[] {
  const overrides = settings.flatMap(([key, value]): Setting[] => {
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

/** What describes the user's git folder itself, holds a login, or says where to push. */
const NOT_FOR_CLONES =
  /^(?:core\.(?:repositoryformatversion|bare|worktree|fsmonitor)$|extensions\.(?!objectformat|partialclone)|include(?:if)?\.|credential\.|safe\.|maintenance\.|lfs\.storage$|http\..*(?:extraheader|cookiefile)$|url\..*:\/\/[^/]*@|remote\..+\.(?:pushurl|mirror)$|sendemail\.|imap\.)|(?:token|password)$/;
/** Git says that this is no repository, which is all that an agent needs to hear. */
export const NO_PUSHING = "/dev/null/lineage-pushes-for-you";

/**
 * The settings of an agent's clone. They are the checkout's own with every include resolved, so that they
 * hold in another folder. `canSign` is false where the user's key is out of reach.
 */
export function cloneSettings(
  settings: readonly Setting[],
  { root, gitFolder }: { root: string; gitFolder: string },
  canSign: boolean,
): Setting[] {
  const kept = settings.flatMap(([key, value]): Setting[] => {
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
    ...namesUnder(kept, "remote", "url").map((name): Setting => [`remote.${name}.pushurl`, NO_PUSHING]),
    ...PLAIN_INDEX,
    ["gc.auto", "0"],
    ["maintenance.auto", "false"],
    ["submodule.alternatelocation", "superproject"],
    ["submodule.alternateerrorstrategy", "info"],
    ...(canSign ? [] : ["commit", "tag"].map((kind): Setting => [`${kind}.gpgsign`, "false"])),
  ];
}

export function withoutLogin(url: string): string {
  return url.replace(/^(https?:\/\/)[^/]*@/, "$1");
}
