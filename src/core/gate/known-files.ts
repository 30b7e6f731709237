/** Recognises files by name: those that set-up depends on, and those that tools generate. */
import { filesRunBy } from "./scripts.ts";

const MANIFEST =
  /(^|\/)(package\.json|requirements[^/]*\.txt|pyproject\.toml|go\.mod|Cargo\.toml|Gemfile|[^/]*\.csproj|[^/]*\.lockb?|[^/]*[.-]lock\.(json|ya?ml)|go\.sum|setup\.(py|cfg)|\.(gitmodules|npmrc))$/;
/** Code that an install writes into the installed packages. */
const INSTALLED_CODE = /\.(patch|prisma)$/;
const DEPENDENCIES = /(^|\/)(node_modules|\.?venv|vendor|deps|\.bundle|\.yarn|Pods|bower_components)\/$/;
const GENERATED =
  /(^|\/)(node_modules|__pycache__|\.\w*cache|\.?venv|coverage|dist|build|out|target|bin|obj|\.next|\.turbo)\/$|\.(log|pyc|tsbuildinfo)$|(^|\/)\.(coverage|DS_Store)$/;

/** Whether work that changed these files may have changed what set-up does. */
export function changesSetup(changed: readonly string[], setup: string | null): boolean {
  const { direct } = filesRunBy(setup ?? "", {}, {});
  return changed.some((path) => direct.includes(path) || isManifest(path) || INSTALLED_CODE.test(path));
}

export function isManifest(path: string): boolean {
  return MANIFEST.test(path);
}

/** Whether an untracked folder holds installed packages, and not what is built from the project's own code. */
export function isDependencyFolder(path: string): boolean {
  return DEPENDENCIES.test(path);
}

/** Commands that put a copy of the project's own code among the installed packages. */
const INSTALLS_COPY =
  /\bpip3? install\b[^;&|]*(?<!-e|--editable) ["']?\.(\/[\w/-]*)?(\[|["']?(\s|$))|(setup\.py|make|mvnw?|go|cargo) install\b|--no-editable|--install-links/;
/** What an install leaves beside the packages: a link to them, Python's metadata and bytecode, a lock file, husky's hooks. */
const INSTALL_TRACES = /(^|\/)(node_modules|\.?venv|[^/]+\.egg-info\/|__pycache__\/|\.husky\/_\/)$/;

/** Whether a set-up that `made` these untracked paths built nothing from the project's code. */
export function onlyInstalls(setup: string | null, made: readonly string[]): boolean {
  return (
    !INSTALLS_COPY.test(setup ?? "") &&
    made.every((path) => isDependencyFolder(path) || INSTALL_TRACES.test(path) || isManifest(path))
  );
}

/** Whether an ignored path is a tool's output, which nobody will miss. A folder ends with a slash. */
export function isGenerated(path: string): boolean {
  return GENERATED.test(path);
}
