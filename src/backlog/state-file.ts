/** A tool may say, in a file beside its backlog, which part of that is being worked. `status` loads this, so it has no schema. */
import { dirname, join } from "node:path";
import { readText } from "../system/text-file.ts";
import type { ReadAs } from "./format.ts";

/** Task Master's, which names its current tag. */
export function stateFileOf(path: string): string | undefined {
  return /(?:^|[\\/])\.taskmaster[\\/]tasks[\\/][^\\/]+$/.test(path)
    ? join(dirname(path), "../state.json")
    : undefined;
}

/** The way that the backlog's own tool would read it, if it says. */
export function readOwnChoice(path: string): ReadAs {
  const state = stateFileOf(path);
  return state && /"currentTag"\s*:\s*"([^"]+)"/.exec(readText(state, state) ?? "")?.[1];
}
