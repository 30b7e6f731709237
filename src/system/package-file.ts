import { fileURLToPath } from "node:url";

/**
 * The path of a file that ships in this package. It is the only use of a module's own place: the build
 * moves code between files, and keeps each of them two folders below the root, as this one is.
 */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}
