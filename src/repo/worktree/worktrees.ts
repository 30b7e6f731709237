/** The run's worktrees. They are reused from task to task, so that installed dependencies stay warm. */
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, join } from "node:path";
import { isLackOfRoom } from "../../input/input-error.ts";
import type { Repository } from "../repository.ts";
import { Obstacle, type Site } from "../site.ts";
import { saveEdits } from "./save.ts";
import { Setup, type SetupFailure } from "./setup.ts";
import { type Target, Worktree } from "./worktree.ts";

export function worktreesFolder({ root, gitFolder }: Repository): string {
  const configured = process.env.XDG_STATE_HOME;
  const state = configured && isAbsolute(configured) ? configured : join(homedir(), ".local", "state");
  const id = createHash("sha256").update(gitFolder).digest("hex").slice(0, 10);
  return join(state, "lineage", `${basename(root).replace(/[^\w.-]+/g, "-")}-${id}`);
}

export class Worktrees {
  readonly folder: string;
  readonly #site: Site;
  readonly #slots: Setup[] = [];
  /** By the name under which each was taken. */
  readonly #taken = new Map<string, Setup>();
  /** Set up and tested, and untouched since: the first task need not set it up again. */
  #pristine: Setup | undefined;

  constructor(site: Site, folder = worktreesFolder(site.repository)) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.folder = realpathSync(folder);
    this.#site = site;
  }

  /** Saves what a killed run left in any worktree, and frees the branches that it held. */
  async recover(): Promise<void> {
    for (const name of readdirSync(this.folder).filter((each) => /^\d+$/.test(each))) {
      const setup = this.#slot(Number(name));
      if (setup.worktree.unborn) setup.worktree.discard();
      if (!setup.worktree.exists()) continue;
      setup.worktree.unlock();
      await this.#vacate(setup);
    }
  }

  held(name: string): Setup | undefined {
    return this.#taken.get(name);
  }

  /** Every worktree but this one. */
  othersThan({ slot }: Worktree): string[] {
    return this.#slots.flatMap(({ worktree }) => (worktree.slot === slot ? [] : [worktree.path]));
  }

  /** A free worktree, on the target and set up. It is held under `name` until it is released. */
  async take(
    name: string,
    target: Target,
    commandLog: string,
  ): Promise<{ setup: Setup; failure: SetupFailure | undefined }> {
    const { repository, signal, setups } = this.#site;
    signal.throwIfAborted();
    const busy = new Set(this.#taken.values());
    const free = this.#slots.findIndex((slot) => !slot || !busy.has(slot));
    const setup = this.#slot(free < 0 ? this.#slots.length : free);
    const { worktree } = setup;
    const pristine = this.#pristine === setup;
    if (pristine) this.#pristine = undefined;
    this.#taken.set(name, setup);
    worktree.commandLog = commandLog;
    try {
      if (!worktree.exists()) await setups.join(() => worktree.create());
      if (target.branch && (await repository.tipOf(target.branch))) await this.requireFree(target.branch);
      await worktree.switchTo(target);
      const ready = pristine && setup.commit === (await worktree.head());
      return { setup, failure: ready ? undefined : await setup.run({ switched: true }) };
    } catch (error) {
      // Whoever asks again must not be given a worktree that is only half ready.
      await setup.stop();
      this.#taken.delete(name);
      throw error;
    }
  }

  /** Git checks a branch out in one place at a time. */
  async requireFree(branch: string): Promise<void> {
    const { repository } = this.#site;
    const checkout = await repository.checkoutOf(branch);
    if (checkout === undefined || checkout.startsWith(this.folder)) return;
    throw new Obstacle(
      `${branch} is checked out in ${checkout}. Switch that to another branch, and run again.`,
    );
  }

  /** Releases a worktree in which only set-up and the tests have run, and leaves it going. */
  releasePristine(name: string): void {
    this.#pristine = this.#taken.get(name);
    this.#taken.delete(name);
  }

  async release(name: string): Promise<void> {
    const setup = this.#taken.get(name);
    try {
      if (setup) await this.#vacate(setup);
      this.#taken.delete(name);
    } catch (error) {
      // It stays taken, with its edits, and the next run saves them.
      if (!isLackOfRoom(error)) throw error;
    }
  }

  async close(): Promise<void> {
    await this.#pristine?.stop();
    for (const name of this.#taken.keys()) await this.release(name);
  }

  #slot(slot: number): Setup {
    this.#slots[slot] ??= new Setup(new Worktree(this.#site, this.folder, slot));
    return this.#slots[slot];
  }

  async #vacate(setup: Setup): Promise<void> {
    const { worktree } = setup;
    await setup.stop();
    if (!worktree.exists()) return;
    if (worktree.editing) await saveEdits(worktree, worktree.editing.branch, worktree.editing.base);
    await worktree.detach();
  }
}
