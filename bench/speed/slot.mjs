// Making an agent's clone, against `git worktree add`, on a repository of 100,000 files.
import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { openWorkspace } from "../../build/project/workspace.js";
import { Worktrees } from "../../build/repo/worktree/worktrees.js";
import { Queue } from "../../build/system/queue.js";
import { median, ratio, time } from "../timing.mjs";

const FILES = 100_000;
const ROUNDS = 5;

export async function measure({ home, env, repository }) {
  const files = Array.from({ length: FILES }, (_, n) => [`src/${n % 100}/${n % 1000}/${n}.txt`, `${n}\n`]);
  const { root, run } = repository({ ...Object.fromEntries(files), "lineage.yaml": "test: none" });
  run("git", ["gc", "-q"]);
  const [base, commit] = [
    ["branch", "--show-current"],
    ["rev-parse", "HEAD"],
  ].map((args) => run("git", args).trim());
  const outer = process.env;
  process.env = env;

  /** All that a run does until an agent can start there. */
  async function timeSlot(folder) {
    const began = performance.now();
    const workspace = await openWorkspace(root, () => {});
    await workspace.repository.loadSettings();
    const context = { ...workspace, base, signal: new AbortController().signal, setups: new Queue() };
    const { setup } = await new Worktrees(context, folder).take("slot", { commit }, join(folder, "log"));
    await setup.worktree.sync.updateClone();
    const took = performance.now() - began;
    const { path } = setup.worktree;
    assert.equal(run("git", ["-C", path, "status", "--porcelain"]), "");
    const objects = readdirSync(join(path, ".git/objects"), { recursive: true });
    assert.deepEqual(objects.toSorted(), ["info", "info/alternates", "pack"], "It has copied history");
    return took;
  }

  const [ours, gits] = [[], []];
  const folder = join(home, "slots");
  const clear = () => {
    rmSync(folder, { recursive: true, force: true });
    run("git", ["worktree", "prune"]);
    run("sync", []);
  };
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await timeSlot(folder).finally(clear));
    gits.push(time(() => run("git", ["worktree", "add", "-q", "--detach", folder])));
    clear();
  }
  process.env = outer;
  return ratio("A new slot on 100,000 files, against git worktree add", median(ours), median(gits), 1.5);
}
