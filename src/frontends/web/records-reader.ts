/** The project's records as they are now, read again only when something has changed. */
import { basename } from "node:path";
import type { History } from "../../core/history.ts";
import { runCommand } from "../../core/human-decision.ts";
import type { ListedTask } from "../../core/status.ts";
import { type Checkout, openCheckout } from "../../handoff/checkout.ts";
import { readLogTip } from "../../project/backlog-records.ts";
import { type BacklogLocation, readBacklogStamp, readChangeStamp } from "../../project/change-stamp.ts";
import { readFleetAddress, readFleetNote } from "../../project/journal/fleet-note.ts";
import { JournalFold } from "../../project/journal/fold.ts";
import { readHistory, readInboxEvents } from "../../project/journal/journal.ts";
import { readLastRun } from "../../project/journal/last-run.ts";
import { readLockHolder } from "../../project/journal/lock.ts";
import { readNeeds } from "../../project/needs-you.ts";
import { listBacklog, readTaskStatuses } from "../../project/workspace.ts";
import { isAskedToStop } from "../../runner/stop.ts";
import { InputError, messageOf } from "../../system/input-error.ts";
import { checkoutLogReader, readEntriesStamp } from "./checkout-log.ts";
import { countLeftovers, readTurnsUnderWay } from "./under-way.ts";
import type { ServerState } from "./views/api.ts";
import { type AuditView, auditFindingsOf, SESSIONS_SHOWN } from "./views/audit.ts";
import type { CheckoutLog } from "./views/log.ts";
import type { ProjectRecords } from "./views/records.ts";

export interface RecordsSnapshot extends ProjectRecords {
  checkout: Checkout;
  audit: Promise<AuditView>;
  /** The log as the checkout has it, where `entries` is the base's. Only the views that need it pay for it. */
  readLog: () => Promise<CheckoutLog>;
}

/** What the change stamp covers. The rest changes at every request of an agent, and is cheap to read. */
type StampedRecords = Omit<RecordsSnapshot, "underWay">;

export class RecordsReader {
  #checkout: Checkout;
  #audit: Promise<AuditView> = Promise.resolve({ kind: "left-out" });
  /** A read that failed has no stamp, so that the next request tries again. */
  #last: { stamp: string | null; snapshot: Promise<StampedRecords> } | undefined;
  /**
   * Cached by its own stamp, so that a tracker is not queried at every event of a run, even while it is slow or
   * down. Its notices last with it.
   */
  #listed: { stamp: string; listing: Promise<{ tasks: ListedTask[]; notices: string[] }> } | undefined;
  /** Kept, so that a run's next event costs only its own folding. */
  #fold: JournalFold | undefined;

  private constructor(checkout: Checkout) {
    this.#checkout = checkout;
  }

  /** Throws an InputError outside a repository. */
  static async open(directory: string): Promise<RecordsReader> {
    return new RecordsReader(await openUntrusted(directory, () => {}));
  }

  /** Starts an audit of the project's transcripts. Snapshots that are read from now on include it. */
  startAudit(): void {
    this.#audit = runAudit(this.#checkout.repository.root);
  }

  async readState(): Promise<ServerState> {
    const { repository } = this.#checkout;
    const stamp =
      (await readChangeStamp(repository, this.#backlogLocation())) + readEntriesStamp(repository.root);
    const [holder, fleet] = [readLockHolder(repository.records), readFleetNote(repository.records)];
    const running = fleet?.going === true || holder !== undefined;
    const leftovers = running ? 0 : countLeftovers(repository.records);
    const stopping = holder !== undefined && isAskedToStop(repository.records, holder.pid);
    return { stamp, running, stopping, leftovers, again: runCommand(readFleetAddress(repository.records)) };
  }

  async read(): Promise<RecordsSnapshot> {
    const { stamp, running } = await this.readState();
    if (this.#last?.stamp !== stamp) {
      const snapshot = this.#readAll(running);
      snapshot.catch(() => (this.#last = { stamp: null, snapshot }));
      this.#last = { stamp, snapshot };
    }
    const stamped = await this.#last.snapshot;
    const { records } = stamped.checkout.repository;
    return { ...stamped, underWay: readTurnsUnderWay(records, stamped.journeys) };
  }

  async #readAll(running: boolean): Promise<StampedRecords> {
    const { repository } = this.#checkout;
    // Each read opens it afresh: the configuration and the secrets may have changed, and a fault may be gone.
    const notices = new Set<string>();
    const opened = await openUntrusted(repository.root, (text) => void notices.add(text));
    const log = opened.log.withParsedBy(this.#checkout.log);
    const checkout = { ...opened, log };
    this.#checkout = checkout;
    this.#fold = JournalFold.readWhole(repository.records, this.#fold);
    const damage: string[] = [];
    const history = readHistory({ repository, notice: (text) => void damage.push(text) }, this.#fold);
    const { tasks, fault } = await this.#list(checkout, history, notices);
    const statuses = await readTaskStatuses(checkout, history, tasks);
    const entries = await log.readAll(await readLogTip(checkout));
    const ended = readLastRun(repository.records, (cause) => {
      throw new InputError({ cause, fix: "Without that record, the page cannot say what needs you." });
    });
    const needs = await readNeeds(checkout, { statuses, journeys: history.journeys, ...ended });
    return {
      checkout,
      audit: this.#audit,
      readLog: checkoutLogReader(checkout, notices),
      project: basename(repository.root),
      running,
      line: checkout.config.line,
      posted: readInboxEvents(repository.records),
      forwards: readFleetNote(repository.records)?.going === true,
      needs,
      faults: [...(fault ? [fault.message] : []), ...damage, ...notices],
      untested: checkout.configured && !checkout.fault && checkout.config.test === null,
      redBase: ended.redBase ?? null,
      statuses,
      journeys: history.whole,
      entries,
    };
  }

  /**
   * Lists the backlog's tasks. While the configuration or the backlog cannot be read, it lists the journal's
   * instead.
   */
  async #list(
    checkout: Checkout,
    history: History,
    notices: ReadonlySet<string>,
  ): Promise<{ tasks: ListedTask[]; fault: InputError | null }> {
    const stamp = readBacklogStamp(checkout.repository, this.#backlogLocation());
    try {
      if (checkout.fault) throw checkout.fault;
      if (this.#listed?.stamp !== stamp)
        this.#listed = {
          stamp,
          listing: listBacklog(checkout).then((tasks) => ({ tasks, notices: [...notices] })),
        };
      const listed = await this.#listed.listing;
      for (const text of listed.notices) checkout.notice(text);
      return { tasks: listed.tasks, fault: null };
    } catch (fault) {
      if (checkout.backlog?.doneBy !== "entry") this.#listed = undefined;
      if (!(fault instanceof InputError)) throw fault;
      const begun = history.journeys.filter((journey) => history.journeyOf(journey.task.id) === journey);
      return { tasks: begun.map(({ task, phase }) => ({ ...task, done: phase === "landed" })), fault };
    }
  }

  #backlogLocation(): BacklogLocation {
    const { config, backlog } = this.#checkout;
    return { file: config.backlog, isTracker: backlog?.doneBy === "entry" };
  }
}

/** Viewing the page is no consent to run the project's commands, so the checkout always counts as untrusted. */
async function openUntrusted(directory: string, notice: Checkout["notice"]): Promise<Checkout> {
  return { ...(await openCheckout(directory, { typed: false, notice })), trusted: false };
}

/**
 * Transcripts lie outside the project's records, so they are audited once at start-up, and never for a
 * request. It never rejects, so that a failed audit does not break the rest of the page.
 */
async function runAudit(directory: string): Promise<AuditView> {
  const at = new Date().toISOString();
  const notices: string[] = [];
  try {
    const { auditTranscripts } = await import("../../cost/audit/audit.ts");
    const audit = await auditTranscripts(directory, { notice: (text) => void notices.push(text) });
    const { readSessionTitles } = await import("../../cost/audit/titles.ts");
    const titles = await readSessionTitles(audit.sessions.slice(0, SESSIONS_SHOWN));
    return { kind: "made", at, findings: auditFindingsOf(audit, notices.length, titles) };
  } catch (error) {
    return { kind: "failed", cause: messageOf(error) };
  }
}
