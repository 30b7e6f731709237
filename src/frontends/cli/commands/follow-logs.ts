/** `lineage logs --follow`: prints a task's output as it comes, until the task or the run stops. */
import { setTimeout as sleep } from "node:timers/promises";
import { loadReadableOutput } from "../../../agents/readable.ts";
import { awaitedApproval } from "../../../core/journey/evolve-decision.ts";
import { dueActions, type Journey } from "../../../core/journey/state.ts";
import { readFleetNote } from "../../../project/journal/fleet-note.ts";
import { readInboxEvents } from "../../../project/journal/journal.ts";
import { followJourney } from "../../../project/journal/journeys.ts";
import { readLockHolder } from "../../../project/journal/lock.ts";
import { readShortIds } from "../../../project/journal/short-names.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { OutputTail } from "../output-tail.ts";
import { withStopSignals } from "../signals.ts";
import { commandCaller, print, printStderr } from "../terminal.ts";
import {
  type LogFlags,
  type LogPart,
  logPartsOf,
  shownVisitsOf,
  taskHeading,
  visitHeading,
} from "../views/logs.ts";

const POLL_MS = 200;

interface Followed {
  records: string;
  /** Undefined when no task was named, and none has begun. */
  id: string | undefined;
  journey: Journey | undefined;
}

/** Undefined, with nothing printed on stdout, when no run is going in this clone. */
export async function followLogs(followed: Followed, flags: LogFlags): Promise<ExitCode | undefined> {
  if (readLockHolder(followed.records))
    return withStopSignals(
      () => {},
      ({ signal }) => follow(followed, flags, signal),
    );
  printStderr(
    readFleetNote(followed.records)?.going
      ? "A fleet's output stays on its workers, so there is nothing to follow here. `lineage status` catches up with it."
      : "No run is going, so there is nothing to follow.",
  );
  return undefined;
}

async function follow(
  { records, id, journey }: Followed,
  flags: LogFlags,
  signal: AbortSignal,
): Promise<ExitCode> {
  const printer = new LogPrinter(records, flags, await loadReadableOutput());
  let readJourney = id === undefined ? undefined : followJourney(records, id, journey);
  let hasHeading = false;
  if (!journey) printStderr("Waiting for the task to start.");
  while (!signal.aborted) {
    // The lock is read first, so that all that a run wrote before it ended is printed.
    const run = readLockHolder(records);
    const [first] = run?.tasks ?? [];
    if (first !== undefined) readJourney ??= followJourney(records, first, undefined);
    const decided = new Set(readInboxEvents(records).map(({ task }) => task));
    const now = readJourney?.();
    if (now && !hasHeading) print(taskHeading(now, await readShortIds(commandCaller(), [now.task.id])));
    hasHeading ||= now !== undefined;
    const ending =
      (now && !decided.has(now.task.id) ? endingOf(now) : undefined) ??
      (run ? undefined : "The run has ended.");
    if (now) printer.printNew(now, { isLast: ending !== undefined });
    if (ending) {
      printStderr(ending);
      return EXIT.ok;
    }
    await sleep(POLL_MS, undefined, { signal }).catch(() => {});
  }
  return EXIT.interrupted;
}

function endingOf(journey: Journey): string | undefined {
  if (dueActions(journey).length > 0) return undefined;
  if (journey.phase === "landed") return "The task has landed.";
  if (journey.phase === "parked") return "The task is parked. `lineage status` says why.";
  // A task that a person has just retried has nothing due either, until the run takes it up.
  const waits = journey.held || journey.taken || awaitedApproval(journey);
  return waits ? "The task waits. `lineage status` says for what." : undefined;
}

/** Prints what each part of each visit has gained, under headings that are repeated when the source changes. */
class LogPrinter {
  readonly #records: string;
  readonly #flags: LogFlags;
  readonly #readable: (output: string) => string;
  /** By part: its file's reader, or how much of its text was printed. */
  readonly #tails = new Map<string, OutputTail>();
  readonly #lengths = new Map<string, number>();
  #last = { visit: 0, heading: "" };

  constructor(records: string, flags: LogFlags, readable: (output: string) => string) {
    this.#records = records;
    this.#flags = flags;
    this.#readable = readable;
  }

  printNew(journey: Journey, { isLast }: { isLast: boolean }): void {
    for (const visit of shownVisitsOf(journey, this.#flags)) {
      for (const part of logPartsOf(this.#records, journey, visit, this.#flags)) {
        const text = this.#readNew(`${visit.number} ${part.heading}`, part, isLast);
        if (!text) continue;
        const isSameVisit = this.#last.visit === visit.number;
        if (!isSameVisit) print(visitHeading(visit));
        if (!isSameVisit || this.#last.heading !== part.heading) print(`── ${part.heading}`);
        print(text);
        this.#last = { visit: visit.number, heading: part.heading };
      }
    }
  }

  #readNew(key: string, part: LogPart, isLast: boolean): string {
    if ("text" in part) {
      const printed = this.#lengths.get(key) ?? 0;
      this.#lengths.set(key, part.text.length);
      return part.text.slice(printed).replace(/^\n/, "");
    }
    const tail = this.#tails.get(key) ?? new OutputTail(part.file, part.rewrite ? this.#readable : undefined);
    this.#tails.set(key, tail);
    return tail.read({ growing: part.growing && !isLast });
  }
}
