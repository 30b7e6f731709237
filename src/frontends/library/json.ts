import { FORMATS } from "../../core/formats.ts";
import { maskText } from "../../system/secrets/mask.ts";

/** A result as JSON, masked and with its version. All that `--json` prints or the library returns is made here. */
export function jsonOf(fields: object): string {
  const masked = (_: string, value: unknown): unknown =>
    typeof value === "string" ? maskText(value) : value;
  return JSON.stringify({ version: FORMATS.output, ...fields }, masked, 2);
}
