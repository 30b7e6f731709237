/**
 * What `history` has learned, in the records folder. Each result is a file of its own that is replaced whole, so a
 * kill or a second call at the same time damages nothing. One that cannot be read counts as none.
 */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Workspace } from "../project/workspace.ts";
import { parseJson } from "../system/parse-json.ts";
import { mask } from "../system/secrets/mask.ts";
import { replaceFile } from "../system/text-file.ts";
import type { Outcome } from "./core/runs.ts";
import { SKIP_REASONS, type SkipReason } from "./core/skip.ts";

export interface Kept<Value> {
  read(key: string): Value | undefined;
  write(key: string, value: Value): void;
}

/** Raise it when the same runs would be judged differently, or a test would be named differently. */
const RULES_VERSION = 1;

const names = z.array(z.object({ file: z.string(), name: z.string() }));
const outcome = z.union([
  z.object({ failedBefore: names, passing: names, weak: z.boolean() }),
  z.object({ reason: z.enum(Object.keys(SKIP_REASONS) as SkipReason[]), detail: z.string().optional() }),
]);
const wording = z.object({ title: z.string(), body: z.string() });
export type Wording = z.infer<typeof wording>;

function keptIn<Value>({ repository }: Workspace, folder: string, schema: z.ZodType<Value>): Kept<Value> {
  const fileOf = (key: string): string => join(repository.records, "past-tasks", folder, `${key}.json`);
  return {
    read(key) {
      try {
        return parseJson(schema, readFileSync(fileOf(key), "utf8"));
      } catch {
        return undefined;
      }
    },
    write: (key, value) => replaceFile(fileOf(key), JSON.stringify(mask(value)), { mode: 0o600 }),
  };
}

/** By commit, for the settings that decide how the tests end. */
export function keptOutcomes(workspace: Workspace): Kept<Outcome> {
  const { test, setup, start, results, sandbox } = workspace.config;
  const settings = JSON.stringify([RULES_VERSION, test, setup, start, results, sandbox !== null]);
  return keptIn(
    workspace,
    `runs-${createHash("sha256").update(settings).digest("hex").slice(0, 12)}`,
    outcome,
  );
}

/** By number. One that is no issue has an empty title. */
export function keptIssues(workspace: Workspace): Kept<Wording> {
  return keptIn(workspace, "issues", wording);
}

/** The texts that an agent wrote, by commit. */
export function keptDescriptions(workspace: Workspace): Kept<Wording> {
  return keptIn(workspace, "descriptions", wording);
}
