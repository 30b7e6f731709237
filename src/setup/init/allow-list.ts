/** The `allow` list that lets an agent with no sandbox do ordinary work in this project. */
import { definitionOf, isAgentType } from "../../agents/registry.ts";
import { folderAt } from "./folder.ts";

const LOCAL_GIT = ["add", "commit", "stash", "restore", "checkout", "reset", "apply", "mv", "rm"];

/** Empty for an agent with a sandbox of its own, which no list binds, and for a project of which nothing is known. */
export function allowList(root: string, agent: string, tools: readonly string[]): string[] {
  const definition = isAgentType(agent) ? definitionOf(agent) : undefined;
  if (definition?.profile?.hasOwnSandbox) return [];
  const own = tools.length > 0 ? [...tools, ...LOCAL_GIT.map((verb) => `git ${verb}`)] : [];
  return [...new Set([...own, ...(definition?.projectAllowRules?.(folderAt(root).text) ?? [])])];
}
