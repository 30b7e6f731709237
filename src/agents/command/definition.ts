/** Any program that reads a prompt on stdin, as the registry knows it. */
import type { AgentDefinition } from "../definition.ts";
import type { CommandSettings } from "./adapter.ts";

export const command: AgentDefinition<CommandSettings> = {
  commandHelp: "The program and its arguments",
  options: {
    sessions: {
      default: false,
      help: "Whether the program can resume and fork its sessions, as the variables LINEAGE_SESSION and LINEAGE_START ask it to",
    },
    reports: {
      default: true,
      help: "Whether the program writes a report. With false, exit code 0 in a build step counts as done",
    },
  },
  createAdapter: async (settings, root) =>
    (await import("./adapter.ts")).createCommandAdapter(settings, root),
  mayRun: () => "anything",
  readReach: async () => ({ hosts: [], mcpServers: [] }),
};
