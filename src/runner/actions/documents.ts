/** Names in a task's prompt the documents beside its backlog. */
import { basename, join } from "node:path";
import { listDocuments } from "../../backlog/documents.ts";
import type { Task } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import type { Workspace } from "../../project/workspace.ts";
import { InputError } from "../../system/input-error.ts";
import { readText } from "../../system/text-file.ts";
import type { PromptFiles } from "./prompt-diff.ts";

const MAX_COPIED_BYTES = 1_000_000;

/** A document that `commit` lacks is not in the agent's clone, so a copy of it is added to `files`. */
export async function describeDocuments(
  { repository, config }: Workspace,
  task: Task,
  { commit, scratch, files }: { commit: string; scratch: string; files: PromptFiles },
): Promise<string> {
  const paths =
    task.source === "backlog" && config.backlog ? listDocuments(repository.root, config.backlog) : [];
  if (paths.length === 0) return "";
  const committed = await repository.readBlobIds(commit, paths);
  const places = paths.flatMap((path, index) => {
    if (Object.hasOwn(committed, path)) return path;
    const [copy, text] = [
      join(scratch, `${index + 1}-${basename(path)}`),
      readUnlessLarge(join(repository.root, path)),
    ];
    if (text !== null) files.set(copy, text);
    return text === null ? [] : `${copy} (a copy of ${path})`;
  });
  const heading = `The task is from ${config.backlog}, which has these documents beside it. Read what bears on the task:`;
  return places.length === 0 ? "" : [heading, ...places.map((place) => `- ${oneLine(place)}`)].join("\n");
}

function readUnlessLarge(path: string): string | null {
  try {
    return readText(path, path, MAX_COPIED_BYTES);
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}
