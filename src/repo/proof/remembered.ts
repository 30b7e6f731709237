/** A cache of each tested commit's results, so that the base is not run again for every task that starts from it. */
import { createHash } from "node:crypto";
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { testsOf } from "../../core/proof/results.ts";
import type { TestedCommit } from "../../core/proof/tries.ts";
import { listFolder } from "../../system/paths.ts";
import { mask } from "../../system/secrets/mask.ts";
import { replaceFile } from "../../system/text-file.ts";
import type { RepoContext } from "../context.ts";

/** Enough for the base of every task that is under way. */
const KEPT = 64;
/** Raise it when the stored shape, or the way in which a test is named, changes. */
const CACHE_VERSION = 1;

function fileFor({ repository, config }: RepoContext, commit: string): string {
  const { test, setup, results, knownFailures } = config;
  const settings = JSON.stringify([CACHE_VERSION, test, setup, results, knownFailures]);
  return join(
    repository.records,
    "results",
    `${commit}-${createHash("sha256").update(settings).digest("hex").slice(0, 8)}`,
  );
}

export function remember(context: RepoContext, commit: string, tested: TestedCommit): void {
  const { config, repository } = context;
  if (config.proof === "off" && !config.knownFailures) return;
  const tests = testsOf(tested).map(({ file, name, status }) => ({ file, name, status }));
  const results = tested.results.kind === "named" ? { kind: "named", tests } : tested.results;
  const check = mask({ ...tested.check, output: "" });
  replaceFile(fileFor(context, commit), JSON.stringify({ ...tested, check, results }), { mode: 0o600 });

  const folder = join(repository.records, "results");
  const files = listFolder(folder).map((name) => join(folder, name));
  if (files.length < 2 * KEPT) return;
  const timeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  for (const file of files.toSorted((a, b) => timeOf(b) - timeOf(a)).slice(KEPT))
    rmSync(file, { force: true });
}

export function recall(context: RepoContext, commit: string): TestedCommit | undefined {
  try {
    return JSON.parse(readFileSync(fileFor(context, commit), "utf8")) as TestedCommit;
  } catch {
    return undefined;
  }
}
