/**
 * Commits a handoff's entry and summary in the user's checkout. The user's git hooks run, and none of their
 * other changes go in.
 */
import { join } from "node:path";
import { oneLine } from "../core/text.ts";
import type { FileEdit } from "../repo/landing/harness-files.ts";
import { entryMessage } from "../runner/commit-message.ts";
import { readBytes } from "../system/text-file.ts";
import type { Checkout } from "./checkout.ts";

export interface HandoffCommit {
  /** Null when git refused. The entry is still on the disk. */
  sha: string | null;
  detail: string;
}

export async function commitHandoff(
  checkout: Checkout,
  title: string,
  entry: string,
  summary: FileEdit | undefined,
): Promise<HandoffCommit> {
  const { git } = checkout.repository;
  const withSummary =
    summary !== undefined &&
    !(await checkout.repository.isIgnored(summary.path)) &&
    !(await hasUserEdits(checkout, summary));
  const paths = [entry, ...(withSummary ? [summary.path] : [])];
  await git.runOnPaths(["add", "--force"], paths);
  const message = await entryMessage(checkout, `Hand off: ${oneLine(title, 60)}`);
  const { ok, stdout, stderr } = await git.attempt(
    ["commit", "-q", "--only", "--file=-", "--", ...paths.map((path) => `:(literal)${path}`)],
    { hooks: true, input: message },
  );
  if (!ok) {
    await git.runOnPaths(["reset", "-q"], paths);
    const cause = oneLine(stderr || stdout.toString(), 400);
    return { sha: null, detail: `git refused the commit, so commit the entry yourself: ${cause}` };
  }
  const sha = await git.run(["rev-parse", "HEAD"]);
  const left =
    withSummary || !summary
      ? ""
      : ` ${summary.path} is updated and left out, since it is ignored or has edits of yours.`;
  return { sha, detail: `Committed as ${sha.slice(0, 7)}.${left}` };
}

/** Whether the file on the disk or in the index differs from HEAD's outside the summary's block. */
async function hasUserEdits({ repository }: Checkout, summary: FileEdit): Promise<boolean> {
  const { path } = summary;
  const committed = summary.apply(await repository.readFile("HEAD", path));
  const copies = [readBytes(join(repository.root, path), path), await repository.readFile(":0", path)];
  const text = (bytes: Buffer | null): string | undefined => bytes?.toString("latin1").replaceAll("\r", "");
  return copies.some((copy) => text(summary.apply(copy)) !== text(committed));
}
