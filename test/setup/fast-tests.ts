// Which tests `npm run test:fast` runs. There is no list to keep: a file's imports decide.
import { readFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Whether the text has the full path of a file in dist/ or build/. */
export function namesBuiltFile(text: string): boolean {
  return ["dist", "build"].some((folder) => text.includes(join(ROOT, folder) + sep));
}

export function refusalOf(path: string): Error {
  const fix = "Move the test to a file that imports test/support/project.ts.";
  return new Error(`A fast test reached for ${path}, which may be stale. ${fix}`);
}

/**
 * A test is fast when it imports src/, and neither it nor any of its helpers imports a built file or
 * `node:child_process`. That leaves out every user of test/support/project.ts, which starts the command.
 * Fast tests share their modules, which halves their time, so one that mocks a module is left out too.
 */
export function findFastTests(): string[] {
  return globSync("test/**/*.test.ts", { cwd: ROOT, ignore: "**/node_modules/**" }).filter((test) => {
    if (/\bvi\.(mock|doMock)\(/.test(readFileSync(join(ROOT, test), "utf8"))) return false;
    const imports = readImports(join(ROOT, test));
    return imports.some(isSource) && !imports.some((id) => id === "node:child_process" || namesBuiltFile(id));
  });
}

const isSource = (path: string) => path.startsWith(join(ROOT, "src") + sep);

/** All that a test imports, by itself or through its helpers. The imports of src/ are not followed. */
function readImports(test: string): string[] {
  const found = new Set([test]);
  for (const file of found) {
    if (!file.startsWith(ROOT) || isSource(file) || namesBuiltFile(file)) continue;
    for (const [, id] of readFileSync(file, "utf8").matchAll(
      /^(?:import|export) (?:[^;"]* from )?"(.+)"/gm,
    )) {
      found.add(id.startsWith(".") ? resolve(dirname(file), id) : id);
    }
  }
  return [...found];
}
