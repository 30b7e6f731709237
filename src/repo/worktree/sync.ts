/** Keeps a worktree's clone in step with Lineage's own view of it, as each takes over from the other. */
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { gitFolderOf, plainHead } from "../git/checkout.ts";
import { cloneSettings, parseSettings, type Setting, settingsText } from "../git/settings.ts";
import { baseTip, isConfined } from "../site.ts";
import { stagedInClone, takeInCommits } from "./take-in.ts";
import type { Worktree } from "./worktree.ts";

/** A clone gets the user's refs, but no other task's, and no stash. */
const SHARED_REFS = ["heads", "tags", "remotes", "notes", "replace"].map((kind) => `refs/${kind}/`);
const LINEAGE_REF = / refs\/(?:heads|remotes\/[^/]+)\/lineage(?:-experiment|-fleet)?\//;

export class CloneSync {
  readonly #worktree: Worktree;
  #settings: { text: string; parsed: readonly Setting[] } = { text: "", parsed: [] };
  /** Both repositories, as they were when last in step. */
  #inStep: string | undefined;

  constructor(worktree: Worktree) {
    this.#worktree = worktree;
  }

  /** Gives the worktree a new clone, so that nothing of the last task's git reaches the next. `kept` is as for `Clone.renew`. */
  async renewClone(kept?: string): Promise<void> {
    const { repository } = this.#worktree.site;
    const { gitFolder, root, settings } = repository;
    const rows = await repository.git.run([
      "for-each-ref",
      "--format=%(objectname) %(refname) %(symref)",
      ...SHARED_REFS,
    ]);
    const refs = rows.split("\n").filter((row) => row && !LINEAGE_REF.test(row));
    const given = cloneSettings(settings, repository, !isConfined(this.#worktree.site.config));
    this.#settings = { text: settingsText(given), parsed: given };
    const template = {
      gitFolder,
      checkoutFolder: gitFolderOf(root),
      settings: this.#settings.text,
      refs: refs
        .map((row) => row.split(" "))
        .map(([commit = "", name = "", target = ""]) => ({ commit, name, target })),
    };
    this.#worktree.clone.renew(template, kept);
    this.#worktree.clone.ignore(this.#worktree.madePatterns());
    this.#inStep = undefined;
  }

  /** The clone's settings as they are now. They are only read, and no include is followed. */
  async cloneSettings(): Promise<readonly Setting[]> {
    const text = this.#worktree.clone.read("config") ?? "";
    if (text !== this.#settings.text) {
      const listed = await this.#worktree.git.ask(["config", "--file=-", "--list", "-z"], { input: text });
      this.#settings = { text, parsed: parseSettings(listed?.split("\0").filter(Boolean) ?? []) };
    }
    return this.#settings.parsed;
  }

  /** Brings the clone to Lineage's own HEAD and index, unless neither has changed. */
  async handOver(): Promise<void> {
    const { clone, site } = this.#worktree;
    if (!clone.exists() || this.#inStep === (await this.#bothHeads())) return;
    clone.setBranch(site.base, await baseTip(site));
    clone.moveTo(
      { branch: await this.#worktree.git.branch(), commit: await this.#worktree.head() },
      join(this.#worktree.record, "index"),
    );
    this.#inStep = await this.#bothHeads();
  }

  /** Fetches what an agent has committed to `branch`, and notes what it has added to git or taken out. */
  async takeIn(branch: string): Promise<void> {
    if (this.#inStep === (await this.#bothHeads())) return;
    await takeInCommits(this.#worktree, branch);
    const { added, removed } = await stagedInClone(this.#worktree);
    await this.#worktree.git.onPaths(["rm", "-q", "--cached", "--force", "--ignore-unmatch"], removed);
    await this.#worktree.add(
      ["--intent-to-add", "--force"],
      added.filter((path) => !this.#worktree.isMade(path)),
    );
    this.#inStep = this.#worktree.clone.head() && (await this.#bothHeads());
  }

  /** Stages what a hook has staged in the clone, as lint-staged does with the files that it mends. */
  async takeInStaged(): Promise<void> {
    if (this.#inStep === (await this.#bothHeads())) return;
    const { added, changed, removed } = await stagedInClone(this.#worktree);
    await this.#worktree.git.onPaths(["rm", "-q", "--cached", "--force", "--ignore-unmatch"], removed);
    await this.#worktree.add(["--force"], [...added, ...changed]);
  }

  async #bothHeads(): Promise<string> {
    const indexes = [join(this.#worktree.record, "index"), this.#worktree.clone.file("index")].map((file) => {
      const stat = file === undefined ? undefined : lstatSync(file, { throwIfNoEntry: false });
      return [stat?.ino, stat?.ctimeMs];
    });
    return JSON.stringify([
      plainHead(this.#worktree.record),
      await this.#worktree.head(),
      this.#worktree.clone.head(),
      indexes,
    ]);
  }
}
