/** The project's records as they are now, read again only when something has changed. */
import { basename } from "node:path";
import type { History } from "../../core/history.ts";
import type { ListedTask } from "../../core/status.ts";
import { runCommand } from "../../core/words.ts";
import { type Checkout, openCheckout } from "../../handoff/checkout.ts";
import { type BacklogLocation, readBacklogStamp, readChangeStamp } from "../../project/change-stamp.ts";
import { fleetNote } from "../../project/journal/fleet-note.ts";
import { letters } from "../../project/journal/inbox.ts";
import { readHistory } from "../../project/journal/journal.ts";
import { lockHolder } from "../../project/journal/lock.ts";
import { lastRedBase } from "../../project/journal/red-base.ts";
import { listedTasks, statusesOf } from "../../project/workspace.ts";
import { InputError } from "../../system/input-error.ts";
import { auditFor } from "./audit.ts";
import type { Pulse } from "./views/api.ts";
import type { AuditView } from "./views/audit.ts";
import type { Records } from "./views/overview.ts";

export interface Reading extends Records {
  checkout: Checkout;
  audit: Promise<AuditView>;
}

export class RecordsReader {
  #checkout: Checkout;
  readonly #damage: Set<string>;
  #audit: Promise<AuditView> = Promise.resolve({ kind: "left-out" });
  #last: { stamp: string; reading: Promise<Reading> } | undefined;
  #listed: { stamp: string; tasks: ListedTask[] } | undefined;

  private constructor(checkout: Checkout, damage: Set<string>) {
    this.#checkout = checkout;
    this.#damage = damage;
  }

  /** Throws an InputError outside a repository. */
  static async open(directory: string): Promise<RecordsReader> {
    const damage = new Set<string>();
    return new RecordsReader(await lookOnly(directory, (text) => void damage.add(text)), damage);
  }

  /** Begins an audit of the project's transcripts, which readings from now on carry. */
  startAudit(): void {
    this.#audit = auditFor(this.#checkout.repository.root);
  }

  async pulse(): Promise<Pulse> {
    const { repository } = this.#checkout;
    const stamp = await readChangeStamp(repository, this.#backlogLocation());
    const [holder, fleet] = [lockHolder(repository.records), fleetNote(repository.records)];
    const running = fleet?.going === true || holder !== undefined;
    return { stamp, running, again: runCommand(fleet?.address) };
  }

  async read(): Promise<Reading> {
    const { stamp, running } = await this.pulse();
    if (this.#last?.stamp !== stamp) {
      const reading = this.#readAll(running);
      reading.catch(() => (this.#last = undefined));
      this.#last = { stamp, reading };
    }
    return this.#last.reading;
  }

  /** For an error's message, which may quote a file when no reading can be had. */
  mask(text: string): Promise<string> {
    return this.#checkout.secrets.mask(text);
  }

  async #readAll(running: boolean): Promise<Reading> {
    const { repository, notice, log } = this.#checkout;
    // The configuration and the secrets may have changed. The log keeps the entries that it has parsed.
    if (this.#last) this.#checkout = { ...(await lookOnly(repository.root, notice)), log };
    const checkout = this.#checkout;
    const history = readHistory(repository.records);
    const { tasks, fault } = await this.#list(checkout, history);
    const statuses = await statusesOf(checkout, history, tasks);
    const { base } = checkout.config;
    const entries = await log.all(await (base ? repository.tipOf(base) : repository.commitOf("HEAD")));
    return {
      checkout,
      audit: this.#audit,
      project: basename(repository.root),
      running,
      unheard: letters(repository.records).length,
      faults: [...(fault ? [fault.message] : []), ...this.#damage],
      untested: checkout.configured && !checkout.fault && checkout.config.test === null,
      redBase: (!running && lastRedBase(repository.records)) || null,
      statuses,
      journeys: history.journeys,
      entries,
    };
  }

  /** While the configuration or the backlog cannot be read, the journal's own tasks are shown. */
  async #list(
    checkout: Checkout,
    history: History,
  ): Promise<{ tasks: ListedTask[]; fault: InputError | null }> {
    const stamp = readBacklogStamp(checkout.repository, this.#backlogLocation());
    try {
      if (checkout.fault) throw checkout.fault;
      if (this.#listed?.stamp !== stamp) this.#listed = { stamp, tasks: await listedTasks(checkout) };
      return { tasks: this.#listed.tasks, fault: null };
    } catch (fault) {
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

/** Looking at a page is no consent to the project's commands, so none is run, trusted or not. */
async function lookOnly(directory: string, notice: Checkout["notice"]): Promise<Checkout> {
  return { ...(await openCheckout(directory, { typed: false, notice })), trusted: false };
}
