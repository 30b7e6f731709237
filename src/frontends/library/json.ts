import { FORMATS } from "../../core/formats.ts";
import type { Secrets } from "../../system/secrets/secrets.ts";

/**
 * A result as JSON, with its version. An agent's output is masked already, so this only catches a secret in a
 * task's own text.
 */
export function jsonOf(fields: object, secrets: Secrets): string {
  const masked = (_: string, value: unknown): unknown =>
    typeof value === "string" ? secrets.maskSure(value) : value;
  return JSON.stringify({ version: FORMATS.output, ...fields }, masked, 2);
}
