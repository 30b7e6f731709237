/** Carries out what a person asks for on the page, with the functions that the commands call. */
import { z } from "zod";
import { requireConfig } from "../../handoff/checkout.ts";
import { dismissNeeds } from "../../project/needs-you.ts";
import { newAnswer, withdrawDecision } from "../../runner/decisions.ts";
import { InputError } from "../../system/input-error.ts";
import type { Caller } from "../library/caller.ts";
import { submitDecision } from "../library/decisions.ts";
import { stopRun } from "../library/stop.ts";
import type { RecordsReader, RecordsSnapshot } from "./records-reader.ts";
import type { Requests } from "./views/api.ts";
import { rowMakerOf, type TaskRow } from "./views/task-row.ts";

interface Handler<Body> {
  body: z.ZodType<Body>;
  /** What a malformed body is told. */
  usage: string;
  carryOut(snapshot: RecordsSnapshot, body: Body): unknown;
}

const commit = z.string().optional();

const HANDLERS: { [Name in keyof Requests]: Handler<Requests[Name]> } = {
  word: {
    body: z.object({
      task: z.string(),
      approval: z.string().optional(),
      word: z.discriminatedUnion("type", [
        z.object({ type: z.literal("approved"), commit }),
        z.object({ type: z.literal("rejected"), why: z.string().trim().min(1), commit }),
        z.object({ type: z.literal("retried") }),
        z.object({ type: z.literal("answered"), text: z.string() }),
      ]),
    }),
    usage: "Name a task and a word. A rejection needs a reason, and an answer its text.",
    carryOut(snapshot, { task, word, approval }) {
      requireConfig(snapshot.checkout);
      const awaited = rowNamed(snapshot, task)?.approval;
      // Another commit is refused as the decision is recorded.
      if (
        approval &&
        awaited &&
        approval !== awaited.id &&
        "commit" in word &&
        word.commit === awaited.commit
      )
        throw new InputError({
          cause: `Task ${task} has been worked on since you were shown it.`,
          fix: "Read it as it now is, and decide again.",
        });
      return submitDecision(callerOf(snapshot), task, word.type === "answered" ? newAnswer(word.text) : word);
    },
  },
  undo: {
    body: z.object({ task: z.string() }),
    usage: "Name a task.",
    carryOut(snapshot, { task }) {
      if (!rowNamed(snapshot, task)?.decided?.undoable)
        throw new InputError({
          cause: `Task ${task} has no decision that can still be undone.`,
          fix: "If a run has read yours, send the task an answer to correct it.",
        });
      withdrawDecision(snapshot.checkout, task);
    },
  },
  dismiss: {
    body: z.object({ ids: z.array(z.string()) }),
    usage: "Give the items' ids.",
    carryOut: (snapshot, { ids }) => dismissNeeds(snapshot.checkout, snapshot, ids),
  },
  stop: {
    body: z.object({ now: z.boolean() }),
    usage: "Say whether to stop now.",
    carryOut: (snapshot, { now }) => stopRun(callerOf(snapshot), now),
  },
};

function rowNamed(snapshot: RecordsSnapshot, id: string): TaskRow | undefined {
  const status = snapshot.statuses.find(({ task }) => task.id === id);
  return status && rowMakerOf(snapshot)(status);
}

/** The page shows the same notices from its own reading of the records. */
function callerOf({ checkout }: RecordsSnapshot): Caller {
  return { directory: checkout.repository.root, notice() {} };
}

export function isRequest(name: string): name is keyof Requests {
  return Object.hasOwn(HANDLERS, name);
}

/** Returns how to ask, if the body is malformed. Throws an InputError for a request that is refused. */
export async function carryOut<Name extends keyof Requests>(
  reader: RecordsReader,
  name: Name,
  body: unknown,
): Promise<string | undefined> {
  const handler: Handler<Requests[Name]> = HANDLERS[name];
  const parsed = handler.body.safeParse(body);
  if (!parsed.success) return handler.usage;
  await handler.carryOut(await reader.read(), parsed.data);
  return undefined;
}
