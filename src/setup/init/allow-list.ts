/** The `allow` list that lets an agent with no sandbox do ordinary work in this project. */
import { definitionOf, isAgentType } from "../../agents/registry.ts";
import { openFolder } from "./folder.ts";

const LOCAL_GIT = ["add", "commit", "stash", "restore", "checkout", "reset", "apply", "mv", "rm"];

/**
 * Empty for an agent with its own sandbox, which needs no list, and for a project with no known toolchain or
 * rules.
 */
export function buildAllowList(root: string, agent: string, tools: readonly string[]): string[] {
  const definition = isAgentType(agent) ? definitionOf(agent) : undefined;
  if (definition?.profile?.hasOwnSandbox) return [];
  const own = tools.length > 0 ? [...tools, ...LOCAL_GIT.map((verb) => `git ${verb}`)] : [];
  return [...new Set([...own, ...(definition?.projectAllowRules?.(openFolder(root).text) ?? [])])];
}
