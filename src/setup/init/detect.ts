/** What a repository shows of how to test it, set it up and find its tasks. Nothing is run. */
import { join, posix } from "node:path";
import { PROFILES } from "../../agents/registry.ts";
import { CONVENTIONAL_TEMPLATE } from "../../core/commit-text.ts";
import { quoted } from "../../core/text.ts";
import { findProgram } from "../../system/process/environment.ts";
import { findBacklog } from "./find-backlog.ts";
import { type Folder, folderAt, scriptCommand, type Toolchain } from "./folder.ts";
import { workspaceTest } from "./node.ts";
import { toolchainsIn } from "./toolchains.ts";

export interface Found {
  test: string | undefined;
  setup: string | undefined;
  /** The lint and the type check, as one line. */
  lint: string | undefined;
  /** The programs of the project's toolchains. */
  tools: string[];
  backlog: string | undefined;
  /** A template, where the repository's hooks would refuse a plain title. */
  commitMessage: string | undefined;
  /** The known agents that are on PATH. */
  agents: string[];
}

export function agentsOnPath(root: string): string[] {
  return [...PROFILES.keys()].filter((name) => findProgram(name, root));
}

/** `within` is the folder in which the user stands, as a path from the root. Commands run from the root. */
export function detect(root: string, within = ""): Found {
  const top = folderAt(root);
  const atRoot = commandsOf(top);
  // The root's tests cover the whole repository, so a folder's are used only when it has none.
  const inner = foldersAround(within).flatMap((path) => {
    const { test, setup, lint, tools } = commandsOf({ ...folderAt(join(root, path)), top });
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
    test: test ?? workspaceTest(top),
    setup,
    lint: lint?.join(" && ") || undefined,
    tools: [...new Set(tools)],
    backlog: backlogs[0],
    commitMessage: wantsConventionalCommits(top) ? CONVENTIONAL_TEMPLATE : undefined,
    agents: agentsOnPath(root),
  };
}

/** "a/b" gives "a/b" and "a". */
function foldersAround(path: string): string[] {
  return path === "" || path === "." ? [] : [path, ...foldersAround(posix.dirname(path))];
}

/** The first toolchain that has tests gives them. Another may still need setting up, as for a front end. */
function commandsOf(folder: Folder): Toolchain {
  const found = toolchainsIn(folder);
  const tested = found.find(({ test }) => test);
  const setups = new Set([found.find(({ setup }) => setup)?.setup, tested?.setup]);
  return {
    test: tested?.test,
    setup: scriptCommand(folder, "init.sh") ?? ([...setups].filter(Boolean).join(" && ") || undefined),
    lint: (tested ?? found[0])?.lint,
    tools: found.flatMap(({ tools }) => tools),
  };
}

function wantsConventionalCommits({ names, text }: Folder): boolean {
  return (
    names.some((name) => /^(commitlint\.config\.|\.commitlintrc)/.test(name)) ||
    /"commitlint"\s*:\s*\{/.test(text("package.json")) ||
    /conventional-pre-commit|commitizen|commitlint/.test(text(".pre-commit-config.yaml"))
  );
}
