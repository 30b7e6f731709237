/**
 * The sandbox on a Mac. Seatbelt only allows and refuses paths: unlike bubblewrap, it cannot mount a folder over
 * another.
 */
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isWithin, listFolder, resolveLinks } from "../paths.ts";
import { cacheFolderIn } from "./caches.ts";
import { globFor } from "./runtime.ts";
import type { SandboxPlatform } from "./sandbox.ts";

export const mac: SandboxPlatform = {
  readRules({ root, state }, { home, write, needs = [], temporary }) {
    const inHome = (names: readonly string[] = []): string[] =>
      names.map((name) => join(home?.folder ?? "", name));
    // Many commands ignore TMPDIR and write to these. They are opened unless the project or the home folder is
    // inside.
    const shared = ["/tmp", tmpdir()]
      .map(resolveLinks)
      .filter((folder) => ![root, state, homedir()].some((path) => isWithin(folder, resolveLinks(path))));
    return {
      write: [temporary, ...shared, ...inHome(home?.scratch)],
      hide: [
        ...listAllExcept(dirname(state), [...write, ...needs, cacheFolderIn(state)]),
        ...inHome(home?.closed),
      ],
      read: [],
    };
  },

  async buildPrefix(runtime, rules, _sandbox, _place, onRefused) {
    // A pattern allows only what it matches, and not what is below that.
    const trees = (paths: readonly string[]): string[] =>
      paths.flatMap((path) => (globFor(path) === path ? path : [globFor(path), `${globFor(path)}/**/*`]));
    const filesystem = {
      allowWrite: trees(rules.write),
      denyWrite: trees(rules.readOnly),
      denyRead: trees(rules.hide),
      allowRead: trees(rules.read),
    };
    const { words } = await runtime.requestPrefix(filesystem, onRefused);
    // The library begins with a bare `env`, which a relative entry of PATH would find among the agent's files.
    return ["/usr/bin/env", ...words.slice(1)];
  },
};

/**
 * Everything under `folder` except `kept` and the folders that lead to it. Those stay readable, since Bun lists
 * each folder above its own.
 */
function listAllExcept(folder: string, kept: readonly string[]): string[] {
  return listFolder(folder).flatMap((name) => {
    const path = join(folder, name);
    if (kept.includes(path)) return [];
    return kept.some((each) => isWithin(path, each)) ? listAllExcept(path, kept) : path;
  });
}
