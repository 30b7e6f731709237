/** One call of the hook, as each event's handler is given it. */
import type { HookedAgent } from "../../agents/registry.ts";
import type { HookLevel } from "../../core/hook-level.ts";
import type { ModelRequest } from "../../core/transcript/transcript.ts";
import type { HookEvent } from "./event.ts";
import type { Place } from "./place.ts";

export interface HookCall {
  agent: HookedAgent;
  event: HookEvent;
  place: Place;
  level: HookLevel;
  signal: AbortSignal;
  // These two are passed in, since the cost feature is built on this one.
  /** How long the cache lasts after this request. */
  findCacheSeconds(request: ModelRequest): Promise<number>;
  /** What to tell the user about going on with this transcript's session. Null if there is nothing against it. */
  findWarning(transcript: string): Promise<{ text: string; contextTokens: number } | null>;
}
