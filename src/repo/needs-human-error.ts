import type { Hold } from "../core/events.ts";

/**
 * Something is in the way that only a person can clear, such as their own uncommitted edit to a file that is
 * about to land. Throwing it ends the action, and the runner journals the task as `held`.
 */
export class NeedsHumanError extends Error {
  override readonly name = "NeedsHumanError";
  /** True when every other task would hit the same problem, so the whole run pauses. */
  readonly pausesRun: boolean;
  readonly code: Hold["code"];

  constructor(reason: string, { pausesRun = false, code }: Partial<Omit<Hold, "reason">> = {}) {
    super(reason);
    this.pausesRun = pausesRun;
    this.code = code;
  }
}
