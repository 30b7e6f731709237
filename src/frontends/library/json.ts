import { FORMATS } from "../../core/formats.ts";
import type { Secrets } from "../../system/secrets/secrets.ts";

/** A result as JSON, with its version. What agents said is masked already. This catches a key in a task's own text. */
export function jsonOf(fields: object, secrets: Secrets): string {
  const masked = (_: string, value: unknown): unknown =>
    typeof value === "string" ? secrets.maskSure(value) : value;
  return JSON.stringify({ version: FORMATS.output, ...fields }, masked, 2);
}
