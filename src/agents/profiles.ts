/** The agent programs that Lineage knows by name, in the order that `init` prefers them. */
import { PRESETS } from "./acp/presets.ts";
import type { Profile } from "./agent.ts";
import { CLAUDE } from "./claude/profile.ts";
import { CODEX } from "./codex/profile.ts";

/** Each name is the agent's, its type's and its program's. */
export const PROFILES: ReadonlyMap<string, Profile> = new Map([
  ["claude", CLAUDE],
  ["codex", CODEX],
  ["opencode", PRESETS.opencode.profile],
  ["gemini", PRESETS.gemini.profile],
]);
