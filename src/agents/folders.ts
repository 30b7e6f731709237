import { homedir } from "node:os";
import { join, resolve } from "node:path";

/**
 * A folder of an agent's own: the one that `variable` names, or else `usual` in the home folder.
 * `env` holds the variables that the configuration gives the agent, which override the user's.
 */
export function agentFolder(variable: string, usual: string, env: Readonly<Record<string, string>>): string {
  return resolve((env[variable] ?? process.env[variable]) || join(env.HOME ?? homedir(), usual));
}
