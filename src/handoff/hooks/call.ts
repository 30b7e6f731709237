/** One call of the hook, as each event's handler is given it. */
import type { HookedAgent } from "../../agents/registry.ts";
import type { HookLevel } from "../../core/hook-level.ts";
import type { HookEvent } from "./event.ts";
import type { Place } from "./place.ts";

export interface HookCall {
  agent: HookedAgent;
  event: HookEvent;
  place: Place;
  level: HookLevel;
  /** Whether this copy of the hooks is called in every folder, as a plugin's is. */
  everywhere: boolean;
  signal: AbortSignal;
  /**
   * What to tell the user about going on with this transcript's session, or null if there is nothing against it. It
   * is passed in, since the advice is a feature that is built on this one.
   */
  findWarning(transcript: string): Promise<{ text: string; contextTokens: number } | null>;
}
