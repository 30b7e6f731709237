/** Takes one change through the landing queue, for as many tries as the queue orders. */
import type { PlaceOrder } from "../../core/landing/queue.ts";
import type { Candidate, Destination } from "./destination.ts";

export interface Failed<Failure> {
  failure: Failure;
  /** The files that conflicted, if that is the failure. */
  conflicts?: readonly string[];
}

/** Anything that goes on the base as one tested commit. A try may be called off, so it must move no branch. */
export interface Change<Made extends Candidate, Failure> {
  /** Its place in the queue. */
  name: string;
  files: readonly string[];
  /** `parent` may be a commit that has yet to land. */
  make(parent: string): Promise<Made | Failed<Failure>>;
  /** The signal is aborted when the try is called off. */
  test(made: Made, signal: AbortSignal): Promise<Made | Failed<Failure>>;
  /** Checks what may have changed outside the commit while it was tested. It is called just before delivery. */
  confirm?(made: Made): Promise<Failed<Failure> | undefined>;
}

export type ChangeOutcome<Made, Failure> =
  /** `overtaken` means that something outside the queue moved the base. */
  | { kind: "delivered" | "overtaken"; made: Made }
  /** It failed on a commit that is on the base, so no other change is to blame. */
  | { kind: "failed"; failure: Failure };

export async function landChange<Made extends Candidate, Failure>(
  destination: Destination,
  change: Change<Made, Failure>,
  signal: AbortSignal,
): Promise<ChangeOutcome<Made, Failure>> {
  const { queue } = destination;
  const { name, files } = change;
  await queue.tell(name, { type: "joined", files });
  try {
    for (let isFirst = true; ; isFirst = false) {
      const order = await queue.awaitOrder(name, ({ attempt }) => attempt > 0, signal);
      // What held the change ahead would hold each one behind it too, after a run of the tests for every one.
      if (!isFirst) await destination.requireOpen();
      const tried = await tryUntilFinal(destination, change, order, signal);
      if (!tried) continue;
      if ("failure" in tried) return { kind: "failed", failure: tried.failure };
      const objection = await change.confirm?.(tried);
      if (objection) return { kind: "failed", failure: objection.failure };
      await tried.announce?.();
      if (!(await destination.deliver(tried))) return { kind: "overtaken", made: tried };
      await queue.tell(name, { type: "landed", attempt: order.attempt });
      return { kind: "delivered", made: tried };
    }
  } finally {
    await queue.tell(name, { type: "stepped-out" });
  }
}

/** Makes and tests one commit, and waits for all that it was made on to land. Undefined if the try is called off. */
async function tryUntilFinal<Made extends Candidate, Failure>(
  destination: Destination,
  change: Change<Made, Failure>,
  { attempt, parent }: PlaceOrder,
  signal: AbortSignal,
): Promise<Made | Failed<Failure> | undefined> {
  const { queue } = destination;
  const { name } = change;
  signal.throwIfAborted();
  const over = new AbortController();
  const end = (): void => over.abort();
  signal.addEventListener("abort", end);
  const isFinal = queue
    .awaitOrder(name, (order) => order.attempt !== attempt || order.isFinal, over.signal)
    .then(
      (order) => order.attempt === attempt,
      () => false,
    )
    .finally(end);
  try {
    let tried = await change.make(await destination.fetchParent(parent));
    if (!("failure" in tried)) {
      await queue.tell(name, { type: "made", attempt, commit: tried.commit });
      tried = await change.test(tried, over.signal);
    }
    await queue.tell(
      name,
      "failure" in tried
        ? { type: "failed", attempt, conflicts: tried.conflicts ?? [] }
        : { type: "passed", attempt },
    );
    return (await isFinal) ? tried : undefined;
  } catch (error) {
    // Like any failure, it may be the fault of a commit ahead. It may also come from calling the try off.
    if (!signal.aborted) await queue.tell(name, { type: "failed", attempt });
    if (signal.aborted || (await isFinal)) throw error;
    return undefined;
  } finally {
    signal.removeEventListener("abort", end);
    end();
  }
}
