/** Reads a patch of any size, which git writes to a spool. */
import { type FilePatch, pathsInPatch } from "../../core/diff-order.ts";
import { type ByteRange, Spool } from "../../system/spool.ts";
import type { Git } from "./git.ts";

export interface PatchIndex {
  /** What comes before the first file, such as the output of `--stat`. */
  preface: ByteRange;
  files: FilePatch[];
  lines: number;
}

/** Every line of a file's content has a sign before it, so only a header can begin like this. */
const HEADER = Buffer.from("diff --git ");
/** Enough for a rename's header, which has each of two long paths twice. */
const MAX_HEADER_BYTES = 17_000;

/** `command` is one of git's diff commands with its flags. Throws a GitError when git fails. */
export function withPatch<Result>(
  git: Git,
  command: readonly string[],
  range: readonly string[],
  use: (patch: Spool) => Result | Promise<Result>,
): Promise<Result> {
  return Spool.with((path) => git.run([...command, `--output=${path}`, ...range, "--"]), use);
}

/** Finds where each file's part of a patch lies. */
export function indexPatch(patch: Spool): PatchIndex {
  const starts: number[] = [];
  let [offset, lines] = [0, 0];
  /** How much of the line under way matches `HEADER`. Negative once it differs. */
  let matched = 0;
  for (const chunk of patch.chunks()) {
    for (let at = 0; at < chunk.length; at++) {
      if (chunk[at] === 10) {
        lines++;
        matched = 0;
      } else if (matched >= 0) {
        matched = chunk[at] === HEADER[matched] ? matched + 1 : -1;
        if (matched === HEADER.length) starts.push(offset + at + 1 - matched);
      }
    }
    offset += chunk.length;
  }
  const files = starts.map((start, index) => {
    const length = (starts[index + 1] ?? offset) - start;
    const header = patch.subarray(start, start + Math.min(length, MAX_HEADER_BYTES));
    const hunks = header.indexOf("\n@@");
    return {
      start,
      length,
      paths: pathsInPatch(header.toString("utf8", 0, hunks < 0 ? undefined : hunks + 1)),
    };
  });
  return { preface: { start: 0, length: starts[0] ?? offset }, files, lines };
}
