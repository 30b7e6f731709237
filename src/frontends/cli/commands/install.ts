/** `lineage install`: adds Lineage to an agent's files, or removes it. */
import { dirname } from "node:path";
import { type HookedAgent, hookSettingsOf } from "../../../agents/registry.ts";
import { readTeamLevel } from "../../../handoff/hooks/level.ts";
import { hasHook } from "../../../handoff/install/advice.ts";
import { findAgentParts, findStatusLinePart } from "../../../handoff/install/agent-parts.ts";
import { findInvocation } from "../../../handoff/install/invocation.ts";
import { type Part, writeParts } from "../../../handoff/install/part.ts";
import { addPlugin, findPlugin, removePlugin } from "../../../handoff/install/plugin.ts";
import { findRulesFiles, withoutRules, withRules } from "../../../handoff/install/rules.ts";
import { isTrusted } from "../../../project/trust.ts";
import { openWorkspaceByHand, type Workspace } from "../../../project/workspace.ts";
import { NoRepositoryError, Repository } from "../../../repo/repository.ts";
import { InputError } from "../../../system/input-error.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { print, printJson, warn } from "../terminal.ts";

type Installable = HookedAgent | "statusline" | "rules";

interface Flags {
  user?: boolean;
  plugin?: boolean;
  remove?: boolean;
  json?: boolean;
}

interface Result {
  changed: Pick<Part, "name" | "file">[];
  skipped: string[];
  /** What the user must still do, if anything was added. */
  next?: string;
}

export async function install(what: Installable, flags: Flags): Promise<ExitCode> {
  const { changed, skipped, next } = await change(what, flags);
  const files = [...new Set(changed.map(({ file }) => file))];
  for (const reason of skipped) warn(reason);
  if (next && !flags.remove) warn(next);
  if (flags.json) printJson({ changed: files, skipped });
  else if (files.length > 0)
    for (const file of files) {
      const names = changed.flatMap((part) => (part.file === file ? part.name : [])).join(" and ");
      print(flags.remove ? `Removed ${names} from ${file}.` : `Added ${names} to ${file}.`);
    }
  else if (flags.remove) print("Nothing to change: it is not installed there.");
  else print(skipped.length > 0 ? "Nothing was changed." : "Nothing to change: it is already installed.");
  return what === "statusline" && skipped.length > 0 ? EXIT.failed : EXIT.ok;
}

function change(what: Installable, { user, plugin, remove = false }: Flags): Promise<Result> | Result {
  if (what === "rules" && (user || plugin))
    throw new InputError({
      cause: "The rules name one project's test command, so they go only in that project.",
      fix: "Run `lineage install rules` there, with no --user or --plugin.",
    });
  if (what === "rules") return changeRules(remove);
  if (what === "statusline") return writeForUser("claude", [findStatusLinePart()], remove);
  if (plugin) return changePlugin(what, remove);
  if (!user) return changeProject(what, remove);
  const parts = [...findAgentParts(what, null), ...statusLineOf(what, remove && findPlugin(what) !== null)];
  return { ...writeForUser(what, parts, remove), next: hookSettingsOf(what).afterInstall };
}

/** The plugin and the user's files share the line, so it stays until both are removed. */
function statusLineOf(agent: HookedAgent, isStillUsed: boolean): Part[] {
  return agent === "claude" && !isStillUsed ? [findStatusLinePart()] : [];
}

function writeForUser(agent: HookedAgent, parts: readonly Part[], remove: boolean): Result {
  const folder = dirname(hookSettingsOf(agent).userFiles().file);
  // The agent may later put a key in one of these files.
  const result = writeParts(folder, parts, remove ? "remove" : "add", { mode: 0o600 });
  if (!remove && result.changed.length > 0 && !findInvocation(null).portable)
    warn(
      "`lineage` is not on PATH, so your settings name this copy by its full path. If it moves, run this again.",
    );
  return result;
}

/** A plugin cannot set a status line, so that goes in the user's settings. */
async function changePlugin(agent: HookedAgent, remove: boolean): Promise<Result> {
  if (!remove && !findInvocation(null).portable)
    throw new InputError({
      cause: "The plugin starts the `lineage` on PATH, and there is none.",
      fix: `Install Lineage globally, or use \`lineage install ${agent} --user\`, which names this copy.`,
    });
  const before = findPlugin(agent);
  if (!remove) await addPlugin(agent);
  else if (before) await removePlugin(agent);
  const after = findPlugin(agent);
  const file = before?.enabled === after?.enabled ? undefined : (after ?? before)?.file;
  const line = statusLineOf(agent, remove && hasHook(agent, null, "Stop"));
  const { changed, skipped } = writeForUser(agent, line, remove);
  return {
    changed: [...(file ? [{ name: "the plugin", file }] : []), ...changed],
    skipped,
    next: hookSettingsOf(agent).afterInstall,
  };
}

/** A removal loads no configuration, so a broken lineage.yaml cannot prevent it. */
async function changeProject(agent: HookedAgent, remove: boolean): Promise<Result> {
  const { root } = await Repository.open(process.cwd()).catch((error: unknown) => {
    if (!(error instanceof NoRepositoryError)) throw error;
    throw new InputError({
      cause: `${process.cwd()} is not in a git repository.`,
      fix: "Run this in your project, or add --user for all your projects.",
    });
  });
  const parts = findAgentParts(agent, root);
  if (remove) return writeParts(root, parts, "remove");
  const workspace = await openProject(root);
  if (!findInvocation(root).portable)
    warn(
      "`lineage` is not on PATH, so the hooks name this copy by its full path. Before you commit them, install it and run this again.",
    );
  if (workspace.configured && !isTrusted(workspace))
    warn("The hooks run the tests and the named checks only after you have typed `lineage check` once.");
  const ownSetting = "The status line is a setting of your own. To add it: lineage install statusline";
  return {
    ...writeParts(root, parts, "add"),
    next: agent === "claude" ? ownSetting : hookSettingsOf(agent).afterInstall,
  };
}

async function changeRules(remove: boolean): Promise<Result> {
  const { root } = await Repository.open(process.cwd());
  const test = remove ? null : (await openProject(root)).config.test;
  const hooks = await readTeamLevel(root);
  const { typed, portable } = findInvocation(root);
  const parts = findRulesFiles(root).map(
    (file): Part => ({
      name: "the two rules",
      file,
      add: (text) => withRules(file, text, portable ? typed : "lineage", { test, hooks }),
      remove: (text) => withoutRules(file, text),
    }),
  );
  return writeParts(root, parts, remove ? "remove" : "add");
}

async function openProject(root: string): Promise<Workspace & { configured: boolean }> {
  const workspace = await openWorkspaceByHand(root, warn);
  if (!workspace.configured)
    warn("There is no lineage.yaml, so the rules name no test command. `lineage init` writes one.");
  return workspace;
}
