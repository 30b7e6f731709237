/** Commands that show a task at work: its acceptance check, and those that come with a report's claims. */
import type { Check } from "../check.ts";

/** A `verified` claim whose command Lineage ran itself, on the commit in the clean checkout. */
export interface ClaimCheck {
  fact: string;
  /** Its `output` is kept even when it passed. */
  check: Check;
}
