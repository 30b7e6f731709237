/** `lineage merge-ticks`: the merge driver that git calls for the backlog. */
import { mergeTicks } from "../../../repo/landing/tick-merge.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";

export async function mergeTicksCommand(
  ancestor: string,
  ours: string,
  theirs: string,
  readAs?: string,
): Promise<ExitCode> {
  return (await mergeTicks(ancestor, ours, theirs, readAs || undefined)) ? EXIT.ok : EXIT.failed;
}
