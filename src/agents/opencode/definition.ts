/** OpenCode, as the registry knows it. It speaks ACP. */
import { acp } from "../acp/definition.ts";
import type { AcpSettings } from "../acp/target.ts";
import type { AgentDefinition } from "../definition.ts";
import { OPENCODE } from "./profile.ts";

export const opencode: AgentDefinition<AcpSettings> = {
  ...acp,
  profile: OPENCODE,
  commandHelp: "The program. Default: opencode, from PATH",
  createAdapter: async (settings, root) =>
    (await import("./adapter.ts")).createOpenCodeAdapter(settings, root),
  readReach: async (settings, question) => (await import("./reach.ts")).readOpenCodeReach(settings, question),
  prepareSandboxHome: async ({ env }, turn) =>
    (await import("./sandbox-home.ts")).prepareOpenCodeHome(env, turn),
};
