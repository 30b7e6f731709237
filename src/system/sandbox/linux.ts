/** The sandbox on Linux: the library's bubblewrap arguments, edited for what the library has no setting for. */
import { existsSync, lstatSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import picomatch from "picomatch";
import { packageFile } from "../package-file.ts";
import { isWithin, listFolder, resolveLinks } from "../paths.ts";
import { cannotStart, globFor } from "./runtime.ts";
import type { Sandbox, SandboxPaths, SandboxPlatform, SandboxRules } from "./sandbox.ts";

export const linux: SandboxPlatform = {
  /**
   * Bubblewrap hides a folder under an empty one. So hiding an agent's home gives it a private one, into which
   * the user's settings are mounted.
   */
  readRules({ state }, { home }) {
    if (!home) return { write: [], hide: [dirname(state)], read: [] };
    const isOwn = picomatch([...home.scratch, ...home.closed], { dot: true });
    const settings = listFolder(home.folder).flatMap((name) => (isOwn(name) ? [] : join(home.folder, name)));
    return { write: [], hide: [dirname(state), home.folder], read: settings };
  },

  async buildPrefix(runtime, rules, sandbox, place, onRefused) {
    // The library would put a placeholder at each of these that is missing.
    const readOnly = rules.readOnly.filter((path) => existsSync(path));
    const filesystem = {
      allowWrite: rules.write,
      denyWrite: readOnly,
      denyRead: rules.hide.map(globFor),
      allowRead: rules.read.map(globFor),
    };
    const { words, join: joinNetwork } = await runtime.requestPrefix(filesystem, onRefused);
    const root = words.findIndex((word, index) => word === "--ro-bind" && words[index + 1] === "/") + 3;
    if (root < 3 || words.at(-1) !== "--") throw cannotStart("it has too many paths to hide");

    // The library drops a path to write that has a bracket in it.
    const bracketed = (flag: string, paths: readonly string[]): string[] =>
      paths.flatMap((path) => (globFor(path) === path ? [] : [flag, path, path]));
    // Hidden folders are remounted read-only. A write to one would otherwise succeed, and then be lost.
    const mounts = place.home?.mounts ?? [];
    const writable = [place.home?.folder, ...mounts.map(({ target }) => target)];
    const hidden = words.filter((word, index) => words[index - 1] === "--tmpfs" && !writable.includes(word));
    const dropped = [
      ...(joinNetwork.length > 0 ? ["--unshare-net"] : []),
      ...(place.lingers ? ["--die-with-parent"] : []),
    ];
    return [
      ...joinNetwork,
      ...words.slice(0, root).filter((word) => !dropped.includes(word)),
      ...privateTmpArguments(sandbox, place),
      ...bracketed("--bind", rules.write),
      ...bracketed("--ro-bind", readOnly),
      ...words.slice(root, -1),
      ...findHiddenLinks(rules, place).flatMap((path) =>
        words.includes(path) ? [] : ["--symlink", resolveLinks(path), path],
      ),
      ...mounts.flatMap(({ source, target }) => ["--bind", source, target]),
      ...[...new Set(hidden)].flatMap((path) => ["--remount-ro", path]),
      "--",
    ];
  },
};

const programFolders = (): string[] => (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);

/** Arguments that give the command a private /tmp, with what it needs from the real one mounted read-only. */
function privateTmpArguments(
  { root, gitFolder, state, read }: Sandbox,
  { home, needs = [], temporary }: SandboxPaths,
): string[] {
  const needed = [
    root,
    gitFolder,
    state,
    homedir(),
    packageFile(""),
    ...(home ? [home.folder] : []),
    ...read,
    ...needs,
    ...programFolders(),
  ]
    .flatMap((path) => [path, resolveLinks(path)])
    .flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []);
  return [
    "--bind",
    temporary,
    "/tmp",
    ...[...new Set(needed)].flatMap((path) => ["--ro-bind-try", path, path]),
  ];
}

/**
 * The symbolic links to recreate inside hidden folders, since the library mounts none. An agent's settings are
 * often links into a repository of dotfiles, and fnm puts Node on PATH by a link under /run/user.
 */
function findHiddenLinks({ hide, read }: SandboxRules, { home }: SandboxPaths): string[] {
  const settings = (home ? listFolder(home.folder).map((name) => join(home.folder, name)) : []).filter(
    (path) =>
      lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() &&
      !home?.mounts?.some(({ target }) => target === path),
  );
  const programs = programFolders().filter(
    (path) =>
      resolveLinks(path) !== path &&
      hide.some((each) => isWithin(each, path)) &&
      !read.some((each) => isWithin(each, path)),
  );
  const all = [...new Set([...settings, ...programs])];
  return all.filter((path) => !all.some((other) => other !== path && isWithin(other, path)));
}
