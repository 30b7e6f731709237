/** The sandbox on a Mac. Seatbelt allows and refuses paths, and cannot put anything in their place. */
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isWithin, namesIn, resolved } from "../paths.ts";
import { cacheIn } from "./caches.ts";
import { literally } from "./runtime.ts";
import type { System } from "./sandbox.ts";

export const mac: System = {
  rulesFor({ root, state }, { home, write, needs = [], temporary }) {
    const inHome = (names: readonly string[] = []): string[] =>
      names.map((name) => join(home?.folder ?? "", name));
    // Commands write to these by name.
    const shared = ["/tmp", tmpdir()]
      .map(resolved)
      .filter((folder) => ![root, state, homedir()].some((path) => isWithin(folder, resolved(path))));
    return {
      write: [temporary, ...shared, ...inHome(home?.scratch)],
      hide: [...allBut(dirname(state), [...write, ...needs, cacheIn(state)]), ...inHome(home?.closed)],
      read: [],
    };
  },

  async prefixFor(runtime, rules, _sandbox, _place, onRefused) {
    // A pattern allows only what it matches, and not what is below that.
    const trees = (paths: readonly string[]): string[] =>
      paths.flatMap((path) =>
        literally(path) === path ? path : [literally(path), `${literally(path)}/**/*`],
      );
    const filesystem = {
      allowWrite: trees(rules.write),
      denyWrite: trees(rules.readOnly),
      denyRead: trees(rules.hide),
      allowRead: trees(rules.read),
    };
    const { words } = await runtime.prefixFor(filesystem, onRefused);
    // The library begins with a bare `env`, which a relative entry of PATH would find among the agent's files.
    return ["/usr/bin/env", ...words.slice(1)];
  },
};

/** What a folder holds beside the way to `kept`. The way itself stays readable, since Bun lists each folder above its own. */
function allBut(folder: string, kept: readonly string[]): string[] {
  return namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    if (kept.includes(path)) return [];
    return kept.some((each) => isWithin(path, each)) ? allBut(path, kept) : path;
  });
}
