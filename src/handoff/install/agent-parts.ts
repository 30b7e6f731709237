/** What `lineage install AGENT` writes. */
import { type HookedAgent, hookSettingsOf } from "../../agents/registry.ts";
import { hooksFor, withHooks, withoutHooks } from "./hooks.ts";
import { findInvocation, ifInstalled } from "./invocation.ts";
import { mcpPart } from "./mcp-entry.ts";
import type { Part } from "./part.ts";
import { skillParts } from "./skills.ts";
import { statusLinePart } from "./status-line.ts";

/** Neither agent tells an MCP server where the project's root is. */
const GIT_ROOT = '"$(git rev-parse --show-toplevel 2>/dev/null)"';

/** For the project at `root`, or for all of the user's projects if that is null. */
export function findAgentParts(agent: HookedAgent, root: string | null): Part[] {
  const settings = hookSettingsOf(agent);
  const files = root === null ? settings.userFiles() : settings;
  const { program } = findInvocation(root);
  const command = ifInstalled(
    program(settings.projectRoot),
    `hook ${agent}${root === null ? " --user" : ""}`,
  );
  const { file } = files;
  return [
    {
      name: "the hooks",
      file,
      add: (text) => withHooks(file, text, hooksFor(agent, command)),
      remove: (text) => withoutHooks(file, text),
    },
    mcpPart(files.mcpFile, program(GIT_ROOT)),
    ...skillParts(root ?? "", files, settings.skillPrefix),
  ];
}

/** Only for the user: in a project's settings, it would replace the status line of everyone on the team. */
export function findStatusLinePart(): Part {
  return statusLinePart(hookSettingsOf("claude").userFiles().file, findInvocation(null).program(""));
}
