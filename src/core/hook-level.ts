/** The values of the `hooks` setting, from the least that the hooks do to the most. */
export const HOOK_LEVELS = ["off", "quiet", "ask", "strict"] as const;
export type HookLevel = (typeof HOOK_LEVELS)[number];

export const USUAL_HOOK_LEVEL: HookLevel = "ask";

/** Whether the hooks may hold up the user or the agent, which can cost a request. */
export function mayInterrupt(level: HookLevel): boolean {
  return level === "ask" || level === "strict";
}
