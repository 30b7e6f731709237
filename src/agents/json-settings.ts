import { readFileSync } from "node:fs";
import { type Fields, parseFields } from "./transcripts/fields.ts";

/** An agent's own settings. A file that is missing or broken reads as empty, since the agent itself says what is wrong. */
export function readJsonSettings(path: string): Fields {
  try {
    return parseFields(readFileSync(path, "utf8")) ?? {};
  } catch {
    return {};
  }
}
