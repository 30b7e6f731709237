/** Keeps a worker's private copy of the base in step with the remote, so that its checkout is never touched. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Remote } from "../../repo/git/remote.ts";
import type { Run } from "../../runner/context.ts";
import { InputError } from "../../system/input-error.ts";
import { Queue } from "../../system/queue.ts";
import type { Membership } from "../membership.ts";

const RETRY_DELAYS_MS = [1000, 4000, 10_000];

export class BaseTracker {
  readonly remote: Remote;
  /** The base's name on the remote. */
  readonly base: string;
  readonly #run: Run;
  /** Fetches run one at a time, since two would contend for the ref's lock. */
  readonly #fetches = new Queue();

  constructor(run: Run, { remote, base }: Membership) {
    this.remote = remote;
    this.base = base;
    this.#run = run;
  }

  fetchBase(): Promise<void> {
    return this.#fetches.join(() => this.retry(() => this.#fetch()));
  }

  /** Retries a call to the remote, so that a short outage does not take the worker out of the run. */
  async retry<Result>(attempt: () => Promise<Result>): Promise<Result> {
    for (const wait of RETRY_DELAYS_MS) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof InputError) || this.#run.signal.aborted) throw error;
        await sleep(wait);
      }
    }
    return attempt();
  }

  async #fetch(): Promise<void> {
    const { remote, base } = this;
    const { repository, config, log } = this.#run;
    const own = `refs/heads/${this.#run.base}`;
    if (!config.proposes) {
      // The log comes first, so that the base has the work of every entry that says it has landed.
      if (config.log === "branch") await log.branch.fetch();
      return remote.fetchOnly([`+refs/heads/${base}:${own}`]);
    }
    // The keeps in other workers' proposals apply before those are merged, so their branches are fetched too.
    await remote.fetch(base);
    await repository.git.run(["update-ref", own, (await remote.findUpstream(base)).ref]);
  }
}
