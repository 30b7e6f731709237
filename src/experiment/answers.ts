/** Where on this machine a past task's answer could be read: what the sandbox must hide, and what it cannot. */
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { findAgentProgram } from "../agents/program.ts";
import { agentsOn } from "../core/steps/kinds.ts";
import { listed } from "../core/text.ts";
import type { Config } from "../project/config/config.ts";
import { Git } from "../repo/git/git.ts";
import { listLinkedWorktrees } from "../repo/git/git-folder.ts";
import type { Repository } from "../repo/repository.ts";
import { worktreesFolder } from "../repo/worktree/folder.ts";
import { listAgentFiles } from "../repo/worktree/user-files.ts";
import { packageFile } from "../system/package-file.ts";
import { isWithin, listFolder, resolveLinks } from "../system/paths.ts";

/**
 * The user's checkout and every copy of its history that Lineage can find: worktrees, remotes and alternates on
 * this disk, Lineage's own clones, and each repository beside the checkout that has one of the `commits`.
 */
export async function listCopies(repository: Repository, commits: readonly string[]): Promise<string[]> {
  const { root, gitFolder, settings, git } = repository;
  const remotes = settings.flatMap(([key, value]) =>
    /^remote\..+\.(?:push)?url$/.test(key) && value ? resolve(root, value.replace(/^file:\/\//, "")) : [],
  );
  const alternates = (await git.run(["count-objects", "-v"])).match(/(?<=^alternate: ).*/gm) ?? [];
  const beside: string[] = [];
  for (const folder of listFolder(dirname(root)).map((name) => join(dirname(root), name))) {
    if (![".git", "HEAD"].some((name) => existsSync(join(folder, name)))) continue;
    const env = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };
    const types = await new Git(folder).runOrNull(["cat-file", "--batch-check"], {
      env,
      input: commits.join("\n"),
    });
    if (types?.includes(" commit ")) beside.push(folder);
  }
  const gitFolders = [gitFolder, ...remotes, ...alternates.map((objects) => dirname(objects))];
  const all = [
    root,
    ...gitFolders.map((folder) => folder.replace(/[\\/]\.git$/, "")),
    ...listLinkedWorktrees(gitFolder).map(({ path }) => path),
    ...beside,
    dirname(worktreesFolder(repository)),
  ];
  const found = [...new Set(all.filter((path) => existsSync(path)).map(resolveLinks))];
  return found.filter((path) => !found.some((other) => other !== path && isWithin(other, path)));
}

/** The folders of the checkout that hold programs which a trial runs: its agents' packages, and Python's. */
function listProgramFolders({ root }: Repository, configs: readonly Config[]): string[] {
  const programs = configs
    .flatMap(({ line, agents }) => agentsOn(line).flatMap((name) => agents[name] ?? []))
    .flatMap((settings) => (settings.type === "own" ? [] : findAgentProgram(settings, root).command))
    .flatMap((word) => /^.*?[\\/]node_modules(?=[\\/])/.exec(resolve(root, word)) ?? []);
  const folders = [...programs, process.env.VIRTUAL_ENV ?? ""].filter(isAbsolute).map(resolveLinks);
  return [...new Set(folders)].filter((folder) => isWithin(root, folder));
}

/** What a trial must still be able to read, even if it lies in one of the copies. */
export function listNeeded(repository: Repository, configs: readonly Config[]): string[] {
  return [
    ...["reporters", "dist/sandbox"].map((name) => packageFile(name)),
    join(repository.gitFolder, "modules"),
    ...listProgramFolders(repository, configs),
  ].filter((path) => existsSync(path));
}

/** A sentence for each part of today's checkout that a trial gets. */
export async function listDiskGaps(
  repository: Repository,
  configs: readonly [Config, ...Config[]],
): Promise<string[]> {
  const { root } = repository;
  const [{ copy, sandbox }] = configs;
  const copied = [...copy, ...(await listAgentFiles(repository))];
  const shown = sandbox
    ? [...sandbox.read, ...sandbox.write, ...listProgramFolders(repository, configs)]
    : [];
  const open = shown.filter((path) => isWithin(root, path)).map((path) => relative(root, path) || ".");
  return [
    ...(copied.length > 0 ? [`Each trial gets today's ${listed(copied)} from your checkout.`] : []),
    ...(open.length > 0 ? [`An agent can still read ${listed(open)} in your checkout.`] : []),
  ];
}
