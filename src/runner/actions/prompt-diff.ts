/** The diffs in a prompt: the whole work, and what agents have changed since a review passed it. */
import { join } from "node:path";
import { fitDiff } from "../../core/diff-order.ts";
import { changesSincePass } from "../../core/journey/changes.ts";
import type { Journey, Visit } from "../../core/journey/state.ts";
import { count, paragraphs } from "../../core/text.ts";
import { PLAIN_DIFF } from "../../repo/gate/changes.ts";
import type { Git } from "../../repo/git/git.ts";
import { indexPatch, withPatch } from "../../repo/git/patch.ts";
import { writeParts } from "../../system/spool.ts";
import { readOrderedPatch } from "../ordered-patch.ts";

/** The files that a prompt names, by path. Each is its text, or for one of any size, a function that writes it. */
export type PromptFiles = Map<string, string | (() => Promise<void>)>;

export interface DiffRequest {
  git: Git;
  journey: Journey;
  visit: Visit;
  /** How many bytes may go in the prompt. A longer diff is also added to `files`, under `scratch`. */
  max: number;
  scratch: string;
  files: PromptFiles;
}

export async function readWholeDiff(request: DiffRequest): Promise<string> {
  const { work } = request.visit;
  return work ? readDiff(request, "diff", { base: work.base, from: work.base, to: work.commit }) : "";
}

/** Each change with its cause, for a review that is asked again. */
export async function readChangesSincePass(request: DiffRequest): Promise<string> {
  const { git, journey, visit } = request;
  const changes = changesSincePass(journey, visit.step);
  const share = { ...request, max: request.max / changes.length };
  const sections: string[] = [];
  for (const [index, { from, to, conflict, text }] of changes.entries()) {
    const range = { base: from.base, from: from.commit, to: to.commit };
    // An agent may have rewritten the branch, and another worker of a fleet then never gets the old commit.
    const diff = (await git.attempt(["rev-list", "-0", "--end-of-options", range.from, range.to, "--"])).ok
      ? await readDiff(share, `changed-${index + 1}`, range)
      : "Git no longer has these commits, so go by the whole change.";
    const start = conflict
      ? " This diff starts from the files as the conflict left them, markers included."
      : "";
    sections.push(`The step ${text}.${start}`, diff || "No file was edited.");
  }
  return paragraphs(...sections);
}

function readDiff(
  { git, max, scratch, files }: DiffRequest,
  name: string,
  { base, from, to }: { base: string; from: string; to: string },
): Promise<string> {
  const command = [...PLAIN_DIFF, "--stat", "--patch", "--find-renames"];
  return withPatch(git, command, [from, to], async (patch) => {
    const index = indexPatch(patch);
    const { whole, shown, filesLeft } = fitDiff(
      index.preface,
      await readOrderedPatch(git, base, index.files),
      max,
    );
    const text = [...patch.pieces(shown)].join("");
    if (shown.length === whole.length) return text.replace(/\n$/, "");
    const path = join(scratch, `${name}.txt`);
    // Git gives the same bytes for the same two commits, so the index holds for them too.
    files.set(path, () =>
      withPatch(git, command, [from, to], (again) => writeParts(path, again.chunks(whole))),
    );
    const left = filesLeft > 0 ? `${count(filesLeft, "more file")}` : "the list of files";
    return `${text}\n[There is no room here for ${left}. Read the whole diff, ${index.lines} lines, in ${path}]`;
  });
}
