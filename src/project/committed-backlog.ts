/** Reads a backlog as a commit has it. */
import { tasksIfReadable } from "../backlog/backlog.ts";
import { parseFolder, taskFileNames } from "../backlog/folder.ts";
import type { ReadAs } from "../backlog/format.ts";
import type { WrittenTask } from "../core/schedule/which-task.ts";
import type { Repository } from "../repo/repository.ts";

/** A run asks several times a task, and the folder changes once. */
let lastFolder: { key: string; tasks: readonly WrittenTask[] } | undefined;

/** The tasks of the file or folder. None if it is missing or cannot be read. */
export async function readTasksAt(
  repository: Repository,
  commit: string,
  path: string,
  readAs: ReadAs,
): Promise<WrittenTask[]> {
  const object = await repository.readPath(commit, path);
  if (object?.type !== "tree") return tasksIfReadable(object?.content ?? null, readAs);
  const key = `${object.id} ${path}`;
  if (lastFolder?.key === key) return [...lastFolder.tasks];
  const blobs = new Map(
    (await repository.objects.listFiles(commit, path)).map(({ name, blob }) => [name, blob]),
  );
  const files = taskFileNames([...blobs.keys()]).map(async (name) => ({
    path: `${path}/${name}`,
    bytes: (await repository.objects.read(blobs.get(name) ?? ""))?.content ?? Buffer.alloc(0),
  }));
  lastFolder = { key, tasks: parseFolder(await Promise.all(files)).tasks };
  return [...lastFolder.tasks];
}
