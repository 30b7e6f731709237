/**
 * Adapts a backlog that a program passes to the library to `BacklogSource`. The work log says which tasks have
 * landed.
 */
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { ID_FORM, refuseCycle, refuseSharedId, refuseTooMany } from "../../backlog/check-listing.ts";
import type { BacklogSource } from "../../backlog/source.ts";
import type { ListedTask } from "../../core/status.ts";
import { oneLine, sentence } from "../../core/text.ts";
import { InputError, messageOf } from "../../system/input-error.ts";
import { checkArgument, nonEmptyText, text } from "./arguments.ts";
import { GRACE_MS } from "./turn-deadline.ts";
import type { Backlog } from "./types/backlog.ts";

const TIMEOUT_SECONDS = 60;

const id = text.regex(ID_FORM, "Expected one line of 1 to 200 characters, with no space at either end");

const tasksSchema = z.array(
  z.strictObject({
    id: id.describe("Text that no other task will ever have"),
    title: nonEmptyText.describe("What is to be done, in a line"),
    description: text.nullish(),
    done: z.boolean().nullish(),
    owner: text.nullish(),
    depends_on: z.array(text).nullish(),
    priority: z.number().nullish(),
  }),
);

/** Once `stopped` is aborted, a call has only a few seconds to answer. */
export function ownBacklog(own: Backlog, stopped?: AbortSignal): BacklogSource {
  const name = own.name ?? "the program's backlog";
  return {
    name,
    doneBy: "entry",
    async list() {
      const given = await callWithTimeout(name, "list", () => own.list(), stopped);
      try {
        return tasksFrom(given);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        throw new InputError(...error.complaints.map((complaint) => ({ ...complaint, file: name })));
      }
    },
    async close({ id: landed, title }, commit) {
      await callWithTimeout(name, "onLanded", () => own.onLanded?.({ id: landed, title, commit }), stopped);
    },
    ...(own.onReverted && {
      async reopen({ id: reverted, title }) {
        await callWithTimeout(name, "onReverted", () => own.onReverted?.({ id: reverted, title }), stopped);
      },
    }),
  };
}

async function callWithTimeout(
  name: string,
  method: keyof Backlog,
  call: () => unknown,
  stopped: AbortSignal | undefined,
): Promise<unknown> {
  const timer = new AbortController();
  const failAtTimeout = async (): Promise<never> => {
    await sleep(TIMEOUT_SECONDS * 1000, undefined, { signal: timer.signal });
    throw new Error(`it gave no answer in ${TIMEOUT_SECONDS} seconds`);
  };
  const failAfterStop = async (signal: AbortSignal): Promise<never> => {
    if (!signal.aborted) await once(signal, "abort", { signal: timer.signal });
    await sleep(GRACE_MS, undefined, { signal: timer.signal });
    throw new Error("it had not answered when the run was stopped");
  };
  try {
    return await Promise.race([call(), failAtTimeout(), ...(stopped ? [failAfterStop(stopped)] : [])]);
  } catch (error) {
    const cause = sentence(`\`${method}\` failed: ${oneLine(messageOf(error), 300)}`);
    throw Object.assign(new InputError({ file: name, cause, fix: "Fix that, and run again." }), {
      cause: error,
    });
  } finally {
    timer.abort();
  }
}

function tasksFrom(given: unknown): ListedTask[] {
  refuseTooMany(given);
  const tasks = checkArgument("tasks", tasksSchema, given).map(
    (task): ListedTask => ({
      id: task.id,
      title: oneLine(task.title),
      description: task.description ?? "",
      source: "backlog",
      done: task.done ?? false,
      owners: task.owner ? [task.owner] : undefined,
      dependsOn: task.depends_on ?? undefined,
      priority: task.priority ?? undefined,
    }),
  );
  refuseSharedId(tasks);
  refuseCycle(tasks);
  return tasks;
}
