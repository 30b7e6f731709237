/** What a repository shows of how to test it, set it up and find its tasks. Nothing is run. */
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { PROFILES } from "../agents/profiles.ts";
import { CONVENTIONAL_TEMPLATE } from "../core/commit-text.ts";
import { quoted } from "../core/text.ts";
import { findProgram, isExecutable } from "../process/environment.ts";
import { findBacklog } from "./find-backlog.ts";
import { type Commands, type Folder, folderAt } from "./folder.ts";
import { node, workspaceTest } from "./node.ts";

export interface Found {
  test: string | undefined;
  setup: string | undefined;
  backlog: string | undefined;
  /** A template, where the repository's hooks would refuse a plain title. */
  commitMessage: string | undefined;
  /** The known agents that are on PATH. */
  agents: string[];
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
  const venv = [".venv", "venv"].find((name) => text(`${name}/pyvenv.cfg`) && text(`${name}/bin/activate`));
  if (!venv) return { test: "pytest" };
  // The worktree gets an environment of its own under the same name, so one command tests either.
  const install = `${venv}/bin/pip install -q ${[...pipArguments(names, text), "pytest"].join(" ")}`;
  return { test: `${venv}/bin/python -m pytest`, setup: `python3 -m venv ${venv} && ${install}` };
}

function pipArguments(names: Folder["names"], text: Folder["text"]): string[] {
  const project = text("pyproject.toml");
  const table = /^\[project\.optional-dependencies\]([^]*?)(?=^\[|$(?![^]))/m.exec(project)?.[1] ?? "";
  const extras = table.match(/^(?:dev|tests?|testing)(?=\s*=)/gm);
  const isPackage = names.includes("setup.py") || /^\[build-system\]/m.test(project);
  return [
    ...names.filter((name) => /^requirements(-dev|-test)?\.txt$/.test(name)).map((name) => `-r ${name}`),
    ...(isPackage ? [extras ? `-e '.[${extras.join(",")}]'` : "-e ."] : []),
  ];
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

/** `within` is the folder in which the user stands, as a path from the root. Commands run from the root. */
export function detect(root: string, within = ""): Found {
  const top = folderAt(root);
  const atRoot = commandsOf(top, root);
  // The root's tests cover the whole repository, so a folder's are used only when it has none.
  const inner = foldersAround(within).flatMap((path) => {
    const { test, setup } = commandsOf({ ...folderAt(join(root, path)), top }, join(root, path));
    const there = (command: string): string => `cd ${quoted(path)} && ${command}`;
    return test ? [{ test: there(test), setup: setup ? there(setup) : atRoot.setup }] : [];
  });
  const { test, setup } = atRoot.test ? atRoot : (inner[0] ?? atRoot);
  const backlogs = [...foldersAround(within), ""].flatMap((path) => {
    const found = findBacklog(join(root, path));
    return found ? posix.join(path, found) : [];
  });
  return {
    test: test ?? workspaceTest(top, root),
    setup,
    backlog: backlogs[0],
    commitMessage: wantsConventionalCommits(top) ? CONVENTIONAL_TEMPLATE : undefined,
    agents: agentsOnPath(root),
  };
}

/** "a/b" gives "a/b" and "a". */
function foldersAround(path: string): string[] {
  return path === "" || path === "." ? [] : [path, ...foldersAround(posix.dirname(path))];
}

function commandsOf(folder: Folder, path: string): NonNullable<Commands> {
  const found = ECOSYSTEMS.flatMap((ecosystem) => ecosystem(folder) ?? []);
  const script = join(path, "init.sh");
  const own = existsSync(script) ? (isExecutable(script) ? "./init.sh" : "bash init.sh") : undefined;
  return {
    test: found.find(({ test }) => test)?.test,
    setup: own ?? found.find(({ setup }) => setup)?.setup,
  };
}

function wantsConventionalCommits({ names, text }: Folder): boolean {
  return (
    names.some((name) => /^(commitlint\.config\.|\.commitlintrc)/.test(name)) ||
    /"commitlint"\s*:\s*\{/.test(text("package.json")) ||
    /conventional-pre-commit|commitizen|commitlint/.test(text(".pre-commit-config.yaml"))
  );
}
