/** The commands of a Node or Bun project, or of a workspace of them. */
import { globSync } from "tinyglobby";
import { packageScriptsRunBy } from "../../core/gate/scripts.ts";
import type { Folder, Toolchain } from "./folder.ts";

interface Manifest {
  scripts?: Record<string, unknown>;
  packageManager?: unknown;
  dependencies?: object;
  devDependencies?: object;
  workspaces?: unknown;
}

/**
 * Each package manager, with the files that identify it. Bun comes before Yarn, since it can write a
 * yarn.lock too.
 */
const MANAGERS = Object.entries({
  pnpm: ["pnpm-lock.yaml", "pnpm-workspace.yaml"],
  bun: ["bun.lock", "bun.lockb"],
  yarn: ["yarn.lock"],
});

/** The usual names of the lint's script and of the type check's. The first of each that only checks is taken. */
const CHECK_SCRIPTS = [
  ["lint:check", "lint:ci", "lint"],
  ["typecheck", "type-check", "check-types", "check:types", "types:check", "test:types"],
];
const REWRITES_OR_WATCHES =
  /\s(?:--(?:fix|write|apply(?:-unsafe)?|watch)|-w)(?![\w-]|=false)|:(?:fix|watch)\b|\bnodemon\b/;

function readManifest({ text }: Folder, path = "package.json"): Manifest | undefined {
  try {
    return { ...(JSON.parse(text(path)) as object) };
  } catch {
    return undefined;
  }
}

function managerOf({ names, top }: Folder, manifest: Manifest | undefined): string {
  const declared = MANAGERS.find(([name]) => String(manifest?.packageManager).startsWith(`${name}@`));
  const locked = MANAGERS.find(([, files]) =>
    files.some((file) => names.includes(file) || top?.names.includes(file)),
  );
  return (declared ?? locked)?.[0] ?? "npm";
}

function hasTests(manifest: Manifest | undefined): boolean {
  const script = manifest?.scripts?.test;
  return typeof script === "string" && !script.includes("no test specified");
}

export function nodeToolchain(folder: Folder): Toolchain | undefined {
  const manifest = readManifest(folder);
  if (!manifest) return undefined;
  const manager = managerOf(folder, manifest);
  const needsInstall =
    manager !== "npm" ||
    manifest.workspaces ||
    Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length > 0;
  // Unlike `npm ci`, this leaves a warm node_modules in place. It writes no lock file.
  const install = manager === "npm" ? "npm install --no-save --no-audit --no-fund" : `${manager} install`;
  // `bun test` is Bun's own runner, and not the script of that name.
  const script = manager === "bun" ? "bun run test" : `${manager} test`;
  const byBun = (): boolean => manager === "bun" && !detectWorkspaceTest(folder) && hasTestFiles(folder);
  return {
    test: hasTests(manifest) ? script : byBun() ? "bun test" : undefined,
    setup: needsInstall ? install : undefined,
    lint: checkScripts({ ...manifest.scripts }).map((name) => `${manager} run ${name}`),
    tools: [manager, manager === "bun" ? "bunx" : "npx", "node"],
  };
}

function hasTestFiles({ path }: Folder): boolean {
  const options = { cwd: path, deep: 5, ignore: ["**/node_modules"] };
  return globSync("**/*[._]{test,spec}.{js,jsx,ts,tsx}", options).length > 0;
}

/**
 * The names of the lint and type-check scripts, without any that the test script or the other one runs
 * already.
 */
function checkScripts(scripts: Record<string, unknown>): string[] {
  const runBy = (name: string): Map<string, string> => packageScriptsRunBy(`npm run ${name}`, scripts);
  const onlyChecks = (name: string): boolean =>
    runBy(name).has(name) && ![...runBy(name).values()].some((body) => REWRITES_OR_WATCHES.test(body));
  const found = CHECK_SCRIPTS.flatMap((names) => names.find(onlyChecks) ?? []);
  return found.filter(
    (name, index) => !["test", ...found.slice(0, index)].some((other) => runBy(other).has(name)),
  );
}

/** The command that runs each package's own tests, for a workspace whose root has none. */
export function detectWorkspaceTest(top: Folder): string | undefined {
  const manifest = readManifest(top);
  if (!manifest?.workspaces && !top.names.includes("pnpm-workspace.yaml")) return undefined;
  const packages = globSync("*/**/package.json", { cwd: top.path, deep: 3, ignore: ["**/node_modules"] });
  if (!packages.some((path) => hasTests(readManifest(top, path)))) return undefined;
  const manager = managerOf(top, manifest);
  if (manager === "pnpm") return "pnpm -r test";
  if (manager === "bun") return "bun run --filter '*' test";
  if (manager === "yarn" && top.names.includes(".yarnrc.yml")) return "yarn workspaces foreach -A run test";
  // For Yarn 1 too, whose own command fails on a package with no tests.
  return "npm test --workspaces --if-present";
}
