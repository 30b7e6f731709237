import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/**
 * The path of a file that ships in this package. Use `import.meta.url` nowhere else: bundling moves code between
 * files. The build keeps each bundle two folders below the package's root, as this source file is.
 */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export function readVersion(): string {
  return (JSON.parse(readFileSync(packageFile("package.json"), "utf8")) as { version: string }).version;
}
