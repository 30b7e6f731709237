/** The commands of a Python project: under uv, under Poetry, in a venv, or with what is on PATH. */
import { parse } from "smol-toml";
import { quoted } from "../../core/text.ts";
import type { Folder, Toolchain } from "./folder.ts";

const PROJECT_FILES =
  /^(?:pyproject\.toml|setup\.(?:py|cfg)|(?:tox|pytest)\.ini|requirements(?:-dev)?\.txt|conftest\.py|test_.*\.py)$/;
const REQUIREMENTS = /^requirements(-dev|-test)?\.txt$/;

/** The table at a dotted path of pyproject.toml. Empty when it is not there. */
type Tables = (path: string) => Record<string, unknown>;

export function pythonToolchain(folder: Folder): Toolchain | undefined {
  const { names, text } = folder;
  if (!names.some((name) => PROJECT_FILES.test(name))) return undefined;
  const project = text("pyproject.toml");
  const table = tablesOf(project);
  const linters = lintersOf(folder, table);
  const programs = [
    "pytest",
    ...linters.map(([name]) => name),
    ...(project.includes("black") ? ["black"] : []),
  ];
  const onPath = ["python", "python3", ...programs];
  const byPoetry = names.includes("poetry.lock") || /^\[tool\.poetry[\].]/m.test(project);
  // From Poetry 2, a project needs no table of Poetry's. uv can build with this backend too.
  const poetryBuilds = /^poetry\.(core\.)?masonry/.test(String(table("build-system")["build-backend"]));

  if (names.includes("uv.lock") || (!byPoetry && /^\[tool\.uv[\].]/m.test(project))) {
    const flags = (tool: string): string => uvFlags(table, tool);
    // A linter may be configured here and installed elsewhere, as by pre-commit.
    const installed = linters.filter(([name]) => text("uv.lock").includes(`name = "${name}"`));
    return {
      test: `uv run${flags("pytest")} pytest`,
      setup: `uv sync${flags("pytest")}`,
      lint: installed.map(([name, command]) => `uv run${flags(name)} ${command}`),
      tools: ["uv", "uvx", ...onPath],
    };
  }
  if (byPoetry || poetryBuilds) {
    const installed = linters.filter(([name]) => text("poetry.lock").includes(`name = "${name}"`));
    const flags = ["pytest", ...installed.map(([name]) => name)].map((tool) => poetryFlags(table, tool));
    return {
      test: "poetry run pytest",
      setup: `poetry install${[...new Set(flags)].join("")}`,
      lint: installed.map(([, command]) => `poetry run ${command}`),
      tools: ["poetry", ...onPath],
    };
  }
  const venv = [".venv", "venv"].find((name) => text(`${name}/pyvenv.cfg`) && text(`${name}/bin/activate`));
  if (!venv) return { test: "pytest", lint: linters.map(([, command]) => command), tools: onPath };
  // The worktree gets an environment of its own under the same name, so one command tests either.
  const packages = [...pipArguments(folder, table), "pytest"];
  const requirements = names.filter((name) => REQUIREMENTS.test(name)).map(text);
  const declared = [...requirements, JSON.stringify(table("project"))].join("\n");
  return {
    test: `${venv}/bin/python -m pytest`,
    setup: `python3 -m venv ${venv} && ${venv}/bin/pip install -q ${packages.join(" ")}`,
    lint: linters.filter(([name]) => declared.includes(name)).map(([, command]) => `${venv}/bin/${command}`),
    tools: [...["python", "pip", ...programs].map((name) => `${venv}/bin/${name}`), "python3"],
  };
}

function tablesOf(text: string): Tables {
  let root: Record<string, unknown> = {};
  try {
    root = parse(text);
  } catch {
    // The project's own tools will say what is wrong with it.
  }
  return (path) => path.split(".").reduce((table, key) => ({ ...(table[key] as object) }), root);
}

/** The linters and type checkers that the project configures, each by name and with its command. */
function lintersOf({ names }: Folder, table: Tables): [name: string, command: string][] {
  const linters: [name: string, command: string, ...files: string[]][] = [
    // A project may have `fix = true`.
    ["ruff", "ruff check --no-fix", "ruff.toml", ".ruff.toml"],
    ["mypy", table("tool.mypy").files ? "mypy" : "mypy .", "mypy.ini", ".mypy.ini"],
    ["pyright", "pyright", "pyrightconfig.json"],
  ];
  return linters
    .filter(([name, , ...files]) => name in table("tool") || files.some((file) => names.includes(file)))
    .map(([name, command]) => [name, command]);
}

/** The names of the groups or extras that list a package. */
function groupsWith(groups: Record<string, unknown>, name: string): string[] {
  const requirement = new RegExp(`"${name}(?!\\w)`);
  return Object.keys(groups).filter((group) => requirement.test(JSON.stringify(groups[group])));
}

/** What makes uv install a tool that is outside its default groups. */
function uvFlags(table: Tables, tool: string): string {
  const defaults: unknown[] = [table("tool.uv")["default-groups"] ?? "dev"].flat();
  const groups = groupsWith(table("dependency-groups"), tool);
  if (groups.some((group) => defaults.includes(group) || defaults.includes("all"))) return "";
  const [extra] = groupsWith(table("project.optional-dependencies"), tool);
  return groups[0] ? ` --group ${quoted(groups[0])}` : extra ? ` --extra ${quoted(extra)}` : "";
}

/** What makes Poetry install a tool that is only in an optional group or an extra. */
function poetryFlags(table: Tables, tool: string): string {
  const groups = groupsWith({ ...table("tool.poetry.group"), ...table("dependency-groups") }, tool);
  if (groups.some((group) => !table(`tool.poetry.group.${group}`).optional)) return "";
  const [extra] = groupsWith(
    { ...table("tool.poetry.extras"), ...table("project.optional-dependencies") },
    tool,
  );
  return groups[0] ? ` --with ${quoted(groups[0])}` : extra ? ` --extras ${quoted(extra)}` : "";
}

function pipArguments({ names, text }: Folder, table: Tables): string[] {
  const extras = Object.keys(table("project.optional-dependencies")).filter((name) =>
    /^(?:dev|tests?|testing)$/.test(name),
  );
  const isPackage = names.includes("setup.py") || /^\[build-system\]/m.test(text("pyproject.toml"));
  return [
    ...names.filter((name) => REQUIREMENTS.test(name)).map((name) => `-r ${name}`),
    ...(isPackage ? [extras.length > 0 ? `-e '.[${extras.join(",")}]'` : "-e ."] : []),
  ];
}
