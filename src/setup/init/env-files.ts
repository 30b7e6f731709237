import type { Repository } from "../../repo/repository.ts";

/** One for production is never offered: tests and agents have no business with it. */
const FOR_DEVELOPMENT = /(?:^|\/)\.env(?:\.(?:development|dev|test))?(?:\.local)?$/;

/** The ignored environment files, in any folder, that a worktree would lack. */
export async function envFilesOf(repository: Repository): Promise<string[]> {
  return (await repository.ignoredPaths()).filter((path) => FOR_DEVELOPMENT.test(path));
}
