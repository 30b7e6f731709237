/** The sandbox on Linux: the library's bubblewrap arguments, with what it has no setting for. */
import { existsSync, lstatSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import picomatch from "picomatch";
import { packageFile } from "../package-file.ts";
import { isWithin, namesIn, resolved } from "../paths.ts";
import { cannotStart, literally } from "./runtime.ts";
import type { Place, Rules, Sandbox, System } from "./sandbox.ts";

export const linux: System = {
  /** A hidden folder is an empty one. So an agent gets a home of its own, with the user's settings shown in it. */
  rulesFor({ state }, { home }) {
    if (!home) return { write: [], hide: [dirname(state)], read: [] };
    const isOwn = picomatch([...home.scratch, ...home.closed], { dot: true });
    const settings = namesIn(home.folder).flatMap((name) => (isOwn(name) ? [] : join(home.folder, name)));
    return { write: [], hide: [dirname(state), home.folder], read: settings };
  },

  async prefixFor(runtime, rules, sandbox, place, onRefused) {
    // The library would put a placeholder at each of these that is missing.
    const readOnly = rules.readOnly.filter((path) => existsSync(path));
    const filesystem = {
      allowWrite: rules.write,
      denyWrite: readOnly,
      denyRead: rules.hide.map(literally),
      allowRead: rules.read.map(literally),
    };
    const { words, join: joinNetwork } = await runtime.prefixFor(filesystem, onRefused);
    const root = words.findIndex((word, index) => word === "--ro-bind" && words[index + 1] === "/") + 3;
    if (root < 3 || words.at(-1) !== "--") throw cannotStart("it has too many paths to hide");

    // The library drops a path to write that has a bracket in it.
    const bracketed = (flag: string, paths: readonly string[]): string[] =>
      paths.flatMap((path) => (literally(path) === path ? [] : [flag, path, path]));
    // A write to a hidden folder would otherwise seem to work.
    const hidden = words.filter(
      (word, index) => words[index - 1] === "--tmpfs" && word !== place.home?.folder,
    );
    const dropped = [
      ...(joinNetwork.length > 0 ? ["--unshare-net"] : []),
      ...(place.lingers ? ["--die-with-parent"] : []),
    ];
    return [
      ...joinNetwork,
      ...words.slice(0, root).filter((word) => !dropped.includes(word)),
      ...ownTemporary(sandbox, place),
      ...bracketed("--bind", rules.write),
      ...bracketed("--ro-bind", readOnly),
      ...words.slice(root, -1),
      ...links(rules, place).flatMap((path) =>
        words.includes(path) ? [] : ["--symlink", resolved(path), path],
      ),
      ...[...new Set(hidden)].flatMap((path) => ["--remount-ro", path]),
      "--",
    ];
  },
};

const programFolders = (): string[] => (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);

/** /tmp is the command's own. What it needs from the real one is shown in it. */
function ownTemporary(
  { root, gitFolder, state, read }: Sandbox,
  { home, needs = [], temporary }: Place,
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
    .flatMap((path) => [path, resolved(path)])
    .flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []);
  return [
    "--bind",
    temporary,
    "/tmp",
    ...[...new Set(needed)].flatMap((path) => ["--ro-bind-try", path, path]),
  ];
}

/**
 * The links in hidden folders that are needed, since the library shows none. An agent's settings are often links
 * into a repository of dotfiles, and fnm puts Node on PATH by a link under /run/user.
 */
function links({ hide, read }: Rules, { home }: Place): string[] {
  const settings = (home ? namesIn(home.folder).map((name) => join(home.folder, name)) : []).filter((path) =>
    lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink(),
  );
  const programs = programFolders().filter(
    (path) =>
      resolved(path) !== path &&
      hide.some((each) => isWithin(each, path)) &&
      !read.some((each) => isWithin(each, path)),
  );
  const all = [...new Set([...settings, ...programs])];
  return all.filter((path) => !all.some((other) => other !== path && isWithin(other, path)));
}
