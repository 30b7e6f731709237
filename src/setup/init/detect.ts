/**
 * Detects from a repository's files how to test it, set it up and find its tasks. None of its commands is
 * run.
 */
import { join, posix } from "node:path";
import { PROFILES } from "../../agents/registry.ts";
import { quoted } from "../../core/text.ts";
import type { Repository } from "../../repo/repository.ts";
import { findProgram } from "../../system/process/environment.ts";
import { findBacklog } from "./find-backlog.ts";
import { type Folder, openFolder, scriptCommand, type Toolchain } from "./folder.ts";
import { detectWorkspaceTest } from "./node.ts";
import { detectToolchains } from "./toolchains.ts";

export interface DetectedProject {
  test: string | undefined;
  setup: string | undefined;
  /** The lint and the type check, as one line. */
  lint: string | undefined;
  /** The programs of the project's toolchains. */
  tools: string[];
  backlog: string | undefined;
  /** The known agents that are on PATH. */
  agents: string[];
}

export function findAgentsOnPath(root: string): string[] {
  return [...PROFILES.keys()].filter((name) => findProgram(name, root));
}

/** `within` is the user's current folder, as a path from the root. The commands returned run from the root. */
export function detect(root: string, within = ""): DetectedProject {
  const top = openFolder(root);
  const atRoot = detectCommands(top);
  // The root's tests cover the whole repository, so a folder's are used only when it has none.
  const inner = foldersAround(within).flatMap((path) => {
    const { test, setup, lint, tools } = detectCommands({ ...openFolder(join(root, path)), top });
    if (!test) return [];
    const there = (command: string): string => `cd ${quoted(path)} && ${command}`;
    return {
      test: there(test),
      setup: setup ? there(setup) : atRoot.setup,
      lint: lint?.length ? [there(lint.join(" && "))] : [],
      tools: [...atRoot.tools, ...tools],
    };
  });
  const { test, setup, lint, tools } = atRoot.test ? atRoot : (inner[0] ?? atRoot);
  const backlogs = [...foldersAround(within), ""].flatMap((path) => {
    const found = findBacklog(join(root, path));
    return found ? posix.join(path, found) : [];
  });
  return {
    test: test ?? detectWorkspaceTest(top),
    setup,
    lint: lint?.join(" && ") || undefined,
    tools: [...new Set(tools)],
    backlog: backlogs[0],
    agents: findAgentsOnPath(root),
  };
}

/** "a/b" gives "a/b" and "a". */
function foldersAround(path: string): string[] {
  return path === "" || path === "." ? [] : [path, ...foldersAround(posix.dirname(path))];
}

/** The first toolchain that has tests gives them. Another may still need setting up, as for a front end. */
function detectCommands(folder: Folder): Toolchain {
  const found = detectToolchains(folder);
  const tested = found.find(({ test }) => test);
  const setups = new Set([found.find(({ setup }) => setup)?.setup, tested?.setup]);
  return {
    test: tested?.test,
    setup: scriptCommand(folder, "init.sh") ?? ([...setups].filter(Boolean).join(" && ") || undefined),
    lint: (tested ?? found[0])?.lint,
    tools: found.flatMap(({ tools }) => tools),
  };
}

/**
 * A .env file for development or tests. One for production is never suggested, since tests and agents must
 * not use it.
 */
const FOR_DEVELOPMENT = /(?:^|\/)\.env(?:\.(?:development|dev|test))?(?:\.local)?$/;

/** The ignored environment files, in any folder, that a worktree would lack. */
export async function findEnvFiles(repository: Repository): Promise<string[]> {
  return (await repository.listIgnored()).filter((path) => FOR_DEVELOPMENT.test(path));
}
