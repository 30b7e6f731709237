/** `lineage clean`: removes idle clones, caches and old output. */
import { count } from "../../../core/text.ts";
import { cleanExperiments } from "../../../experiment/clean.ts";
import { duration } from "../../../project/config/values.ts";
import { openWorkspaceByHand } from "../../../project/workspace.ts";
import { type CleanItem, type CleanResult, cleanUp } from "../../../runner/clean.ts";
import { InputError } from "../../../system/input-error.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { paint, print, printJson, warn } from "../terminal.ts";

interface Flags {
  olderThan?: string;
  dryRun?: boolean;
  json?: boolean;
}

export async function clean({ olderThan, dryRun = false, json }: Flags): Promise<ExitCode> {
  const age = duration.optional().safeParse(olderThan);
  if (!age.success) {
    throw new InputError({
      cause: `--older-than cannot be "${olderThan}".`,
      fix: "Give a duration with its unit, such as 12h or 7d, or leave it out.",
    });
  }
  const workspace = await openWorkspaceByHand(process.cwd(), warn);
  const options = { olderThanSeconds: age.data, dryRun };
  const parts = [await cleanExperiments(workspace.repository, options), await cleanUp(workspace, options)];
  const cleaning = {
    removed: parts.flatMap(({ removed }) => removed),
    kept: parts.flatMap(({ kept }) => kept),
  };
  if (json) printJson({ dry_run: dryRun, ...cleaning });
  else print(cleaningText(cleaning, dryRun));
  return EXIT.ok;
}

function cleaningText({ removed, kept }: CleanResult, dryRun: boolean): string {
  const countOf = (wanted: CleanItem["kind"]): number => removed.filter(({ kind }) => kind === wanted).length;
  const branches = countOf("branch") > 0 ? ", with an experiment's scratch branches" : "";
  const caches = countOf("cache") > 0 ? ", with the package caches" : "";
  const total = sizeText(removed.reduce((sum, { bytes }) => sum + bytes, 0));
  const what = `${count(countOf("worktree"), "clone")} and ${count(countOf("output"), "output")}, ${total} in all${caches}${branches}`;
  return [
    ...(dryRun ? removed.map(({ path, bytes }) => `${sizeText(bytes).padStart(8)}  ${path}`) : []),
    ...kept.map(({ path, reason }) => `${paint("yellow", "Kept")} ${path}\n  ${reason}`),
    removed.length === 0 ? "Nothing to remove." : `${dryRun ? "Would remove" : "Removed"} ${what}.`,
  ].join("\n");
}

function sizeText(bytes: number): string {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
