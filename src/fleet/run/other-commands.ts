/** What commands other than `run` do about a fleet's run: catch up with it, forward a human decision, or stop it. */

import { type FleetNote, readFleetNote } from "../../project/journal/fleet-note.ts";
import { readInbox } from "../../project/journal/inbox.ts";
import { Journal } from "../../project/journal/journal.ts";
import { readLockHolder } from "../../project/journal/lock.ts";
import { learnSecrets } from "../../repo/own-secrets.ts";
import type { Repository } from "../../repo/repository.ts";
import { InputError } from "../../system/input-error.ts";
import type { JournalledClone } from "../local/branch.ts";
import { causeOf } from "../temporal/access.ts";
import { Server, STOPPED_WITHOUT_WORKER } from "../temporal/server.ts";
import { JournalMirror } from "./mirror.ts";
import { readReopenedTasks } from "./payloads.ts";

const CATCH_UP_MS = 60_000;

/** Sends the run the human decisions in the inbox. `passed` remembers those sent, though a repeat does no harm. */
export async function forwardDecisions(
  { repository: { records } }: Pick<JournalledClone, "repository">,
  server: Server,
  { workflow }: FleetNote,
  passed = new Set<string>(),
): Promise<void> {
  if (readInbox(records).length === 0) return;
  for (const queued of readReopenedTasks(records)) {
    const key = `${queued.task.id} ${queued.mark} ${queued.heard.length}`;
    if (!passed.has(key)) await server.signal(workflow, "reopened", queued);
    passed.add(key);
  }
}

/** Throws an InputError when the server or the remote cannot be reached. */
export function catchUpWith(repository: Repository, note: FleetNote): Promise<void> {
  return withNotedServer(note, async (server) => {
    await learnSecrets(repository.root, [], repository.git);
    const clone = { repository };
    const journal = tryOpenJournal(repository.records);
    try {
      const now = journal && readFleetNote(repository.records);
      if (journal && now?.going) {
        const mirror = new JournalMirror({ ...clone, journal, server, onProgress: () => {} }, now);
        await server.connection.withDeadline(Date.now() + CATCH_UP_MS, () => mirror.follow({ wait: false }));
      }
    } finally {
      journal?.close();
    }
    await forwardDecisions(clone, server, note);
  });
}

/** Workflows execute on workers, so with none up the run would never get the signal. It is then terminated. */
export function askFleetToStop(note: FleetNote, now: boolean): Promise<void> {
  const { workflow, tasks } = note;
  return withNotedServer(note, async (server) => {
    await server.signal(workflow, "stop", { now });
    if ((now || tasks.length === 0) && !(await server.hasWorker(workflow)))
      await server.terminate(workflow, STOPPED_WITHOUT_WORKER);
  });
}

/** Undefined if another process has the lock. That one is following the run already. */
function tryOpenJournal(records: string): Journal | undefined {
  try {
    return new Journal(records);
  } catch (error) {
    if (error instanceof InputError && readLockHolder(records)) return undefined;
    throw error;
  }
}

/** Connects to the server that the note names, and turns any failure of `use` into an InputError. */
function withNotedServer(note: FleetNote, use: (server: Server) => Promise<void>): Promise<void> {
  return Server.use(note, (server) =>
    use(server).catch((error: unknown) => {
      if (error instanceof InputError) throw error;
      throw new InputError({
        cause: `The fleet at ${note.address} did not answer: ${causeOf(error)}.`,
        fix: "Try again.",
      });
    }),
  );
}
