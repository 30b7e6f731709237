/** The two folders of one job: the worktree in which its agent works, and the clean checkout that tests the result. */
import { join } from "node:path";
import type { RepoContext } from "../context.ts";
import { CleanCheckout } from "./clean-checkout.ts";
import { Setup } from "./setup.ts";
import { Worktree } from "./worktree.ts";

/** The subfolder that holds each slot's clean checkout. */
export const CLEAN_CHECKOUTS = "clean";

export class Slot extends Setup {
  readonly clean: CleanCheckout;

  constructor(context: RepoContext, folder: string, slot: number) {
    super(new Worktree(context, folder, slot));
    this.clean = new CleanCheckout(context, join(folder, CLEAN_CHECKOUTS), slot);
  }

  /**
   * The two share their ports, so the agent's app is suspended. Call it only when all work is committed. A `signal`
   * must also be aborted when the run's is.
   */
  async withCleanCheckout<Result>(
    use: (clean: CleanCheckout) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    await this.suspend();
    this.clean.worktree.commandLog = this.worktree.commandLog;
    this.clean.worktree.ownSignal = signal;
    try {
      return await use(this.clean);
    } finally {
      this.clean.worktree.ownSignal = undefined;
      await this.clean.stop();
    }
  }
}
