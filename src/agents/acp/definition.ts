/**
 * Any program that speaks the Agent Client Protocol, as the registry knows it. A known one's definition
 * extends this.
 */
import { allowedCommands } from "../allowed-commands.ts";
import type { AgentDefinition } from "../definition.ts";
import type { AcpSettings } from "./target.ts";

export const acp: AgentDefinition<AcpSettings> = {
  commandHelp: "The program, and the arguments that have it speak ACP on stdio",
  options: {
    permissionMode: {
      key: "permission_mode",
      choices: ["acceptEdits", "bypassPermissions"],
      default: "acceptEdits",
      help: "How the agent's requests for permission are answered in steps that edit. Bypass permissions only inside a sandbox",
    },
  },
  createAdapter: async (settings, root) => (await import("./adapter.ts")).createAcpAdapter(settings, root),
  mayRun: ({ permissionMode }, access, allow) =>
    access === "edit" && permissionMode === "bypassPermissions" ? "anything" : allowedCommands(allow),
  loadOutputFormat: async () => (await import("./readable.ts")).acpOutput,
};
