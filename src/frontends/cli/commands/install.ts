/** `lineage install`: adds Lineage's hooks or rules to an agent's files, or removes them. */
import { lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type HookedAgent, hookSettingsOf } from "../../../agents/registry.ts";
import { withHooks, withoutHooks } from "../../../handoff/install/hooks.ts";
import { findInvocation } from "../../../handoff/install/invocation.ts";
import { findRulesFiles, withoutRules, withRules } from "../../../handoff/install/rules.ts";
import { isTrusted } from "../../../project/trust.ts";
import { openWorkspaceByHand } from "../../../project/workspace.ts";
import { Repository } from "../../../repo/repository.ts";
import { decode, readBytes, replaceFile } from "../../../system/text-file.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { print, printJson, warn } from "../terminal.ts";

type Installable = HookedAgent | "rules";
type Change = (file: string, text: string) => string;

/** A removal loads no configuration, so a broken lineage.yaml cannot prevent it. */
function removal(part: Installable): Change {
  return part === "rules" ? withoutRules : (_, text) => withoutHooks(text, part);
}

export async function install(
  part: Installable,
  { remove, json }: { remove?: boolean; json?: boolean },
): Promise<ExitCode> {
  const { root } = await Repository.open(process.cwd());
  const change = remove ? removal(part) : await prepareAddition(part, root);
  const files = part === "rules" ? findRulesFiles(root) : [hookSettingsOf(part).file];
  const changed = files.filter((file) => rewrite(root, file, change));
  const name = part === "rules" ? "the two rules" : "Lineage's hooks";
  if (json) printJson({ changed });
  else if (changed.length === 0)
    print(`Nothing to change: ${name} are ${remove ? "not" : "already"} in ${files.join(" or ")}.`);
  else print(`${remove ? "Removed" : "Added"} ${name} ${remove ? "from" : "to"} ${changed.join(" and ")}.`);
  return EXIT.ok;
}

async function prepareAddition(part: Installable, root: string): Promise<Change> {
  const workspace = await openWorkspaceByHand(root, warn);
  const { hook, typed, portable } = findInvocation(root);
  if (!workspace.configured)
    warn("There is no lineage.yaml, so the rules name no test command. `lineage init` writes one.");
  if (part === "rules")
    return (file, text) => withRules(file, text, portable ? typed : "lineage", workspace.config.test);
  if (!portable)
    warn(
      "`lineage` is not on PATH, so the hooks name this copy by its full path. Before you commit them, install it and run this again.",
    );
  if (workspace.configured && !isTrusted(workspace))
    warn("The hooks run the tests and the named checks only after you have typed `lineage check` once.");
  const { afterInstall } = hookSettingsOf(part);
  if (afterInstall) warn(afterInstall);
  return (_, text) => withHooks(text, hook(part), part);
}

/** Applies `change` to a file, and deletes the file if that empties it. Returns whether anything changed. */
function rewrite(root: string, file: string, change: Change): boolean {
  const path = join(root, file);
  const { text, encode } = decode(readBytes(path, file) ?? Buffer.alloc(0));
  const edited = change(file, text);
  if (edited === text) return false;
  if (edited === "" && !lstatSync(path).isSymbolicLink()) rmSync(path);
  else replaceFile(path, encode(edited));
  return true;
}
