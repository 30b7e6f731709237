import type { HookedAgent } from "../../agents/registry.ts";

/** The agents that have hooks. Listed again here, so that `--help` and a hook start without loading the registry. */
export const HOOKED_AGENT_NAMES = Object.keys({ claude: true, codex: true } satisfies Record<
  HookedAgent,
  true
>) as HookedAgent[];
