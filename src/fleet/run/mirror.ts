/** Copies a fleet's events into this clone's journal, so that every view of a local run shows a fleet's too. */

import { rmSync } from "node:fs";
import { isGrpcServiceError } from "@temporalio/client";
import type { Event } from "../../core/events.ts";
import { isWhole } from "../../core/journey/summary.ts";
import { type FleetNote } from "../../project/journal/fleet-note.ts";
import { journalLine } from "../../project/journal/inbox.ts";
import { readPosted } from "../../project/journal/journal.ts";
import { readEvents } from "../../project/journal/lines.ts";
import { Remote } from "../../repo/git/remote.ts";
import type { Progress } from "../../runner/context.ts";
import {
  type JournalPosition,
  positionAfter,
  type RunEnding,
  type TaskUpdate,
  taskWorkflowPrefix,
  type WorkerStatus,
} from "../core/protocol.ts";
import type { JournalledClone } from "../local/branch.ts";
import { noteEndings, saveFleetNote } from "../local/records.ts";
import { decodePayload, type Server, STOPPED_WITHOUT_WORKER } from "../temporal/server.ts";
import { positionsOf } from "./payloads.ts";
import { pushRunEnding } from "./share.ts";

type Service = Server["connection"]["workflowService"];
type Page = Awaited<ReturnType<Service["getWorkflowExecutionHistory"]>>;
type HistoryEvent = NonNullable<NonNullable<Page["history"]>["events"]>[number];

export interface MirrorContext extends Omit<JournalledClone, "notice"> {
  server: Server;
  onProgress: (progress: Progress) => void;
}

const NOT_FOUND = 5;

/** Reads the run's history from the server, and so needs no worker to be up. */
export class JournalMirror {
  readonly note: FleetNote;
  /** Set once the run has ended. */
  ending: RunEnding | undefined;
  readonly #context: MirrorContext;
  readonly #positions: Map<string, JournalPosition>;
  readonly #workerStates = new Map<string, string>();
  /** The tasks that the run has worked on, in the part of its history that this has read. */
  readonly #seen: Set<string>;
  #fetched = false;
  #completed = false;

  constructor(context: MirrorContext, note: FleetNote) {
    this.#context = context;
    this.note = note;
    this.#seen = new Set(note.tasks);
    this.#positions = positionsOf(readEvents(context.repository.records));
  }

  /** Copies the events so far or, with `wait`, all until the run ends. Safe to kill, and to repeat. */
  async follow({ wait }: { wait: boolean }): Promise<void> {
    if (!this.ending) await this.#read(wait);
    if (this.ending) await this.#conclude();
  }

  async #read(wait: boolean): Promise<void> {
    const { server, repository } = this.#context;
    const { note } = this;
    for (let nextPageToken: Uint8Array | undefined; ; ) {
      const { execution } = note.read;
      const page = await server.connection.workflowService
        .getWorkflowExecutionHistory({
          namespace: server.namespace,
          execution: { workflowId: note.workflow, runId: execution },
          waitNewEvent: wait,
          nextPageToken,
        })
        .catch((error: unknown) => this.#recoverFromExpiry(error));
      this.#fetched = false;
      for (const event of page?.history?.events ?? []) {
        if (Number(event.eventId) <= note.read.event) continue;
        const next = await this.#take(event);
        // Leave the ending marked as unread, so that it is read again if `#conclude` does not finish.
        if (this.ending) return;
        note.read = next ? { execution: next, event: 0 } : { execution, event: Number(event.eventId) };
      }
      if (this.ending) return;
      saveFleetNote(repository.records, note);
      const moved = note.read.execution !== execution;
      nextPageToken = !moved && page?.nextPageToken.length ? page.nextPageToken : undefined;
      if (!moved && !nextPageToken && !wait) return;
    }
  }

  /** The server deletes a history some days after it closes. Skips to what is left: landed work is in git anyway. */
  async #recoverFromExpiry(error: unknown): Promise<undefined> {
    if (!isGrpcServiceError(error) || Number(error.code) !== NOT_FOUND) throw error;
    const { note } = this;
    const last = await this.#context.server.findLastRun(note.workflow);
    const execution = last?.memo.run === note.run ? last.execution : undefined;
    if (execution === note.read.execution) throw error;
    this.#notice(
      "The server no longer has a part of the run's history, so some visits will be missing here.",
    );
    if (execution) Object.assign(note, { read: { execution, event: 0 }, tasks: [] });
    else this.ending = { taken: [], interrupted: false, halt: "The server no longer knows the run." };
    return undefined;
  }

  /** Applies one event of the history. Returns the id of the next execution, if the run continues as new here. */
  async #take(event: HistoryEvent): Promise<string | undefined> {
    const signal = event.workflowExecutionSignaledEventAttributes;
    const [input] = signal?.input?.payloads ?? [];
    if (signal?.signalName === "news") await this.#takeUpdate(await decodePayload<TaskUpdate>(input));
    if (signal?.signalName === "greeting") this.#takeWorkerStatus(await decodePayload<WorkerStatus>(input));
    const memo = event.workflowPropertiesModifiedEventAttributes?.upsertedMemo?.fields;
    const want = await decodePayload<string | null>(memo?.want);
    if (want) this.#notice(want);
    for (const { task, text } of (await decodePayload<{ task: string; text: string }[]>(memo?.lost)) ?? []) {
      this.note.tasks = this.note.tasks.filter((each) => each !== task);
      this.#notice(text);
    }

    const completed = event.workflowExecutionCompletedEventAttributes;
    this.#completed ||= Boolean(completed);
    if (completed) this.ending = await decodePayload<RunEnding>(completed.result?.payloads?.[0]);
    const cause =
      event.workflowExecutionFailedEventAttributes?.failure?.message ??
      (event.workflowExecutionTerminatedEventAttributes && "it was terminated") ??
      (event.workflowExecutionCanceledEventAttributes && "it was cancelled");
    const halt = `Temporal ended the run: ${cause}. The work is kept, and the next run goes on with it.`;
    if (cause) this.ending = { taken: [...this.#seen], interrupted: false, halt };
    if (event.workflowExecutionTerminatedEventAttributes?.reason === STOPPED_WITHOUT_WORKER)
      this.ending = { taken: [...this.#seen], interrupted: true };
    return event.workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId ?? undefined;
  }

  async #takeUpdate(update: TaskUpdate | undefined): Promise<void> {
    // A task's workflow from an earlier run that was cut short may still signal this one.
    if (!update?.hand.startsWith(taskWorkflowPrefix(this.note.workflow, this.note.run))) return;
    const { journal, repository, onProgress } = this.#context;
    const { task, after, events, end } = update;
    this.note.tasks = [...this.note.tasks.filter((each) => each !== task), ...(end ? [] : [task])];
    this.#seen.add(task);
    // Whoever is asked to approve will want to read the branch.
    if (end?.phase === "moving") await this.#fetch();
    if (!this.#continuesJournal(task, after, events)) return;
    // A task is shown as done by what is on the base, so that has to be here first.
    if (events.some(({ type }) => type === "landing-tried" || type === "parked")) await this.#fetch();
    noteEndings(repository.records, events);
    journal.append(events);
    this.#positions.set(task, positionAfter(after, events));
    const heard = new Set(events.map((event) => journalLine(event)));
    for (const { path, event } of readPosted(repository.records))
      if (heard.has(journalLine(event))) rmSync(path, { force: true });
    const journey = journal.history.journeyOf(task);
    if (isWhole(journey)) for (const event of events) onProgress({ type: "event", event, journey });
  }

  /** Whether these events come next in the journal. False if it has them already, or lacks what comes before them. */
  #continuesJournal(task: string, after: JournalPosition, [first]: readonly Event[]): boolean {
    if (first?.type !== "task-started") return first !== undefined && this.#positions.get(task) === after;
    return !this.#context.journal.history.journeys.some(({ id }) => id === first.journey);
  }

  #takeWorkerStatus(status: WorkerStatus | undefined): void {
    if (!status || status.state === "checking" || this.#workerStates.get(status.name) === status.state)
      return;
    const { name, state, why } = status;
    this.#workerStates.set(name, state);
    if (state === "unfit") return this.#notice(`Worker ${name} stays out of the run. ${why}`);
    this.#context.onProgress({
      type: "stage",
      text: `Worker ${name} ${state === "ready" ? "is ready" : "has left"}`,
    });
  }

  async #fetch(): Promise<void> {
    if (this.#fetched) return;
    const { repository } = this.#context;
    const { note } = this;
    await new Remote(repository, note.remote).fetch(note.base);
    note.tip = (await repository.resolveCommit(`refs/remotes/${note.remote}/${note.base}`)) ?? note.tip;
    saveFleetNote(repository.records, note);
    this.#fetched = true;
  }

  async #conclude(): Promise<void> {
    const { note } = this;
    const { repository, server } = this.#context;
    if (!this.#completed) await server.terminateTasks(note.workflow, note.run);
    await this.#fetch();
    await pushRunEnding({ ...this.#context, notice: (text) => this.#notice(text) }, note);
    saveFleetNote(repository.records, Object.assign(note, { going: false, tasks: [] }));
  }

  #notice(text: string): void {
    this.#context.onProgress({ type: "notice", text });
  }
}
