/** The commands of a Node project, or of a workspace of them. */
import { globSync } from "tinyglobby";
import type { Commands, Folder } from "./folder.ts";

interface Manifest {
  scripts?: { test?: unknown };
  packageManager?: unknown;
  dependencies?: object;
  devDependencies?: object;
  workspaces?: unknown;
}

function manifestOf({ text }: Folder, path = "package.json"): Manifest | undefined {
  try {
    return { ...(JSON.parse(text(path)) as object) };
  } catch {
    return undefined;
  }
}

function managerOf({ names, top }: Folder, manifest: Manifest | undefined): "pnpm" | "yarn" | "npm" {
  const uses = (manager: string, ...files: string[]): boolean =>
    String(manifest?.packageManager).startsWith(`${manager}@`) ||
    files.some((file) => names.includes(file) || top?.names.includes(file));
  if (uses("pnpm", "pnpm-lock.yaml", "pnpm-workspace.yaml")) return "pnpm";
  return uses("yarn", "yarn.lock") ? "yarn" : "npm";
}

function hasTests(manifest: Manifest | undefined): boolean {
  const script = manifest?.scripts?.test;
  return typeof script === "string" && !script.includes("no test specified");
}

export function node(folder: Folder): Commands {
  const manifest = manifestOf(folder);
  if (!manifest) return undefined;
  const manager = managerOf(folder, manifest);
  const needsInstall =
    manager !== "npm" ||
    manifest.workspaces ||
    Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length > 0;
  // Unlike `npm ci`, this leaves a warm node_modules in place. It writes no lock file.
  const install = manager === "npm" ? "npm install --no-save --no-audit --no-fund" : `${manager} install`;
  return {
    test: hasTests(manifest) ? `${manager} test` : undefined,
    setup: needsInstall ? install : undefined,
  };
}

/** Runs each package's own tests, for a workspace whose root has none. */
export function workspaceTest(top: Folder, root: string): string | undefined {
  const manifest = manifestOf(top);
  if (!manifest?.workspaces && !top.names.includes("pnpm-workspace.yaml")) return undefined;
  const packages = globSync("*/**/package.json", { cwd: root, deep: 3, ignore: ["**/node_modules"] });
  if (!packages.some((path) => hasTests(manifestOf(top, path)))) return undefined;
  const manager = managerOf(top, manifest);
  if (manager === "pnpm") return "pnpm -r test";
  if (manager === "yarn" && top.names.includes(".yarnrc.yml")) return "yarn workspaces foreach -A run test";
  // For Yarn 1 too, whose own command fails on a package with no tests.
  return "npm test --workspaces --if-present";
}
