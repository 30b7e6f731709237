import { homedir } from "node:os";
import { join, resolve } from "node:path";

const HOMES = {
  claude: { variable: "CLAUDE_CONFIG_DIR", usual: ".claude" },
  codex: { variable: "CODEX_HOME", usual: ".codex" },
};

/** The folder in which an agent keeps its settings and sessions. `env` is the agent's own, over the user's. */
export function agentHome(agent: keyof typeof HOMES, env: Readonly<Record<string, string>> = {}): string {
  const { variable, usual } = HOMES[agent];
  return resolve((env[variable] ?? process.env[variable]) || join(env.HOME ?? homedir(), usual));
}
