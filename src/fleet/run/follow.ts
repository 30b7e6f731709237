/** What commands other than `run` do about a fleet's run: catch up with it, pass on a word, stop it. */

import { type FleetNote, fleetNote } from "../../project/journal/fleet-note.ts";
import { letters } from "../../project/journal/inbox.ts";
import { Journal } from "../../project/journal/journal.ts";
import { lockHolder } from "../../project/journal/lock.ts";
import type { Repository } from "../../repo/repository.ts";
import { InputError } from "../../system/input-error.ts";
import { Secrets } from "../../system/secrets/secrets.ts";
import { causeOf } from "../temporal/access.ts";
import { Server, STOPPED_UNATTENDED } from "../temporal/server.ts";
import { Mirror } from "./mirror.ts";
import type { Sharer } from "./share.ts";
import { reopenedIn } from "./tickets.ts";

const CATCH_UP_MS = 60_000;

/** `passed` are those that need not be sent again. Sending one twice does no harm. */
export async function passOnWords(
  { repository: { records }, secrets }: Pick<Sharer, "repository" | "secrets">,
  server: Server,
  { workflow }: FleetNote,
  passed = new Set<string>(),
): Promise<void> {
  if (letters(records).length === 0) return;
  for (const ticket of reopenedIn(records)) {
    const key = `${ticket.task.id} ${ticket.mark} ${ticket.heard.length}`;
    if (!passed.has(key)) await server.signal(workflow, "reopened", await secrets.withhold(ticket));
    passed.add(key);
  }
}

/** Throws an InputError when the server or the remote cannot be reached. */
export function catchUpWith(repository: Repository, note: FleetNote): Promise<void> {
  return withServer(note, async (server) => {
    const clone = { repository, secrets: new Secrets(process.env) };
    const journal = journalUnlessHeld(repository.records);
    try {
      const now = journal && fleetNote(repository.records);
      if (journal && now?.going) {
        const mirror = new Mirror({ ...clone, journal, server, onProgress: () => {} }, now);
        await server.connection.withDeadline(Date.now() + CATCH_UP_MS, () => mirror.follow({ wait: false }));
      }
    } finally {
      journal?.close();
    }
    await passOnWords(clone, server, note);
  });
}

/** It is the workers that run a workflow, so with none up the run would never hear this, and is ended from here. */
export function askFleetToStop(note: FleetNote, now: boolean): Promise<void> {
  const { workflow, tasks } = note;
  return withServer(note, async (server) => {
    await server.signal(workflow, "stop", { now });
    if ((now || tasks.length === 0) && !(await server.isAttended(workflow)))
      await server.terminate(workflow, STOPPED_UNATTENDED);
  });
}

/** Whoever holds it is following the run already. */
function journalUnlessHeld(records: string): Journal | undefined {
  try {
    return new Journal(records);
  } catch (error) {
    if (error instanceof InputError && lockHolder(records)) return undefined;
    throw error;
  }
}

async function withServer(
  { address, namespace }: FleetNote,
  use: (server: Server) => Promise<void>,
): Promise<void> {
  const server = await Server.connect(address, namespace);
  try {
    await use(server);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError({
      cause: `The fleet at ${address} did not answer: ${causeOf(error)}.`,
      fix: "Try again.",
    });
  } finally {
    await server.close();
  }
}
