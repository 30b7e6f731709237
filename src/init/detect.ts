/** What a repository shows of how to test it, set it up and find its tasks. Nothing is run. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { PROFILES } from "../agents/profiles.ts";
import { decode } from "../input/text-file.ts";
import { findProgram, isExecutable } from "../process/environment.ts";
import { bytesIn, findBacklog } from "./find-backlog.ts";

export interface Found {
  test: string | undefined;
  setup: string | undefined;
  backlog: string | undefined;
  /** The known agents that are on PATH. */
  agents: string[];
}

interface Folder {
  names: string[];
  text: (name: string) => string;
}

type Commands = { test?: string; setup?: string } | undefined;

function node({ names, text }: Folder): Commands {
  if (!names.includes("package.json")) return undefined;
  let manifest: {
    scripts?: { test?: unknown };
    packageManager?: unknown;
    dependencies?: object;
    devDependencies?: object;
    workspaces?: unknown;
  };
  try {
    manifest = { ...(JSON.parse(text("package.json")) as object) };
  } catch {
    return undefined;
  }
  const uses = (manager: string, ...files: string[]): boolean =>
    String(manifest.packageManager).startsWith(`${manager}@`) || files.some((file) => names.includes(file));
  const manager = uses("pnpm", "pnpm-lock.yaml", "pnpm-workspace.yaml")
    ? "pnpm"
    : uses("yarn", "yarn.lock")
      ? "yarn"
      : "npm";
  const script = manifest.scripts?.test;
  const hasTests = typeof script === "string" && !script.includes("no test specified");
  const needsInstall =
    manager !== "npm" ||
    manifest.workspaces ||
    Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length > 0;
  // Unlike `npm ci`, this leaves a warm node_modules in place. It writes no lock file.
  const install = manager === "npm" ? "npm install --no-save --no-audit --no-fund" : `${manager} install`;
  return { test: hasTests ? `${manager} test` : undefined, setup: needsInstall ? install : undefined };
}

function python({ names, text }: Folder): Commands {
  const manifests = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "requirements.txt",
    "requirements-dev.txt",
  ];
  const isPython = names.some(
    (name) => ["pytest.ini", "conftest.py", ...manifests].includes(name) || /^test_.*\.py$/.test(name),
  );
  if (!isPython) return undefined;
  if (names.includes("uv.lock")) return { test: "uv run pytest" };
  if (names.includes("poetry.lock") || text("pyproject.toml").includes("[tool.poetry]"))
    return { test: "poetry run pytest", setup: "poetry install" };
  return { test: "pytest" };
}

const ECOSYSTEMS: ((folder: Folder) => Commands)[] = [
  node,
  ({ names }) =>
    names.some((name) => /\.(slnx?|[cf]sproj)$/.test(name)) ? { test: "dotnet test" } : undefined,
  ({ names }) => (names.includes("go.mod") ? { test: "go test ./..." } : undefined),
  ({ names }) => (names.includes("Cargo.toml") ? { test: "cargo test" } : undefined),
  python,
  ({ text }) =>
    ["Makefile", "makefile", "GNUmakefile"].some((name) => /^test\s*:(?!=)/m.test(text(name)))
      ? { test: "make test" }
      : undefined,
];

export function agentsOnPath(root: string): string[] {
  return [...PROFILES.keys()].filter((name) => findProgram(name, root));
}

export function detect(root: string): Found {
  const folder: Folder = {
    names: readdirSync(root),
    text: (name) => decode(bytesIn(root, name) ?? Buffer.alloc(0)).text,
  };
  const found = ECOSYSTEMS.flatMap((ecosystem) => ecosystem(folder) ?? []);
  const script = join(root, "init.sh");
  return {
    test: found.find(({ test }) => test)?.test,
    setup: existsSync(script)
      ? isExecutable(script)
        ? "./init.sh"
        : "bash init.sh"
      : found.find(({ setup }) => setup)?.setup,
    backlog: findBacklog(root),
    agents: agentsOnPath(root),
  };
}
