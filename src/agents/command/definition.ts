/** Any program that reads a prompt on stdin, as the registry knows it. */
import type { AgentDefinition } from "../definition.ts";
import type { CommandSettings } from "./adapter.ts";

export const command: AgentDefinition<CommandSettings> = {
  commandHelp: "The program and its arguments",
  options: {
    sessions: {
      default: false,
      help: "Whether it can resume and fork, by LINEAGE_SESSION and LINEAGE_START",
    },
    reports: { default: true, help: "false takes exit code 0 on a build as `done`" },
  },
  createAdapter: async (settings, root) =>
    (await import("./adapter.ts")).createCommandAdapter(settings, root),
  mayRun: () => "anything",
  readReach: async () => ({ hosts: [], mcpServers: [] }),
};
