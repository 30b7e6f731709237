import { lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { HOOK_FILES, type HookedAgent, withHooks, withoutHooks } from "../../../handoff/install/hooks.ts";
import { invocationIn } from "../../../handoff/install/invocation.ts";
import { rulesFiles, withoutRules, withRules } from "../../../handoff/install/rules.ts";
import { isTrusted } from "../../../project/trust.ts";
import { openWorkspaceByHand } from "../../../project/workspace.ts";
import { Repository } from "../../../repo/repository.ts";
import { decode, readBytes, replaceFile } from "../../../system/text-file.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { print, printJson, warn } from "../terminal.ts";

type Part = HookedAgent | "rules";
type Change = (file: string, text: string) => string;

const NAMES: Record<Part, string> = {
  claude: "Lineage's hooks",
  codex: "Lineage's hooks",
  rules: "the two rules",
};
/** These need no configuration, so a broken one cannot stand in the way. */
const REMOVALS: Record<Part, Change> = {
  claude: (_, text) => withoutHooks(text, "claude"),
  codex: (_, text) => withoutHooks(text, "codex"),
  rules: withoutRules,
};

export async function install(
  part: Part,
  { remove, json }: { remove?: boolean; json?: boolean },
): Promise<ExitCode> {
  const { root } = await Repository.open(process.cwd());
  const change = remove ? REMOVALS[part] : await addition(part, root);
  const files = part === "rules" ? rulesFiles(root) : [HOOK_FILES[part]];
  const changed = files.filter((file) => rewrite(root, file, change));
  if (json) printJson({ changed });
  else if (changed.length === 0)
    print(`Nothing to change: ${NAMES[part]} are ${remove ? "not" : "already"} in ${files.join(" or ")}.`);
  else
    print(
      `${remove ? "Removed" : "Added"} ${NAMES[part]} ${remove ? "from" : "to"} ${changed.join(" and ")}.`,
    );
  return EXIT.ok;
}

async function addition(part: Part, root: string): Promise<Change> {
  const workspace = await openWorkspaceByHand(root, warn);
  const { hook, typed, portable } = invocationIn(root);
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
  if (part === "codex")
    warn(
      "Codex skips hooks until you trust them. Start it here, trust the project, and review them with /hooks.",
    );
  return (_, text) => withHooks(text, hook[part], part);
}

/** A file that is left with nothing is removed. Returns whether anything changed. */
function rewrite(root: string, file: string, change: Change): boolean {
  const path = join(root, file);
  const { text, encode } = decode(readBytes(path, file) ?? Buffer.alloc(0));
  const edited = change(file, text);
  if (edited === text) return false;
  if (edited === "" && !lstatSync(path).isSymbolicLink()) rmSync(path);
  else replaceFile(path, encode(edited));
  return true;
}
