/** Codex's settings in lineage.yaml, and the folder that holds its own. */
import type { AgentOptions, CommonSettings } from "../definition.ts";
import { agentFolder } from "../folders.ts";

export interface CodexSettings extends CommonSettings {
  sandbox: "workspace-write" | "danger-full-access";
  network: boolean;
}

export const CODEX_OPTIONS: AgentOptions<CodexSettings> = {
  sandbox: {
    choices: ["workspace-write", "danger-full-access"],
    default: "workspace-write",
    help: "Codex's sandbox for steps that edit. Give full access only inside another sandbox",
  },
  network: {
    default: true,
    help: "Whether steps that edit may use the network, to any host. Tests need this even to reach localhost",
  },
};

/** Where Codex keeps its settings, login and sessions. */
export function codexFolder(env: CodexSettings["env"] = {}): string {
  return agentFolder("CODEX_HOME", ".codex", env);
}
