/** The project's records as they are now, read again only when something has changed. */
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { shortHash } from "../../core/hash.ts";
import type { History } from "../../core/history.ts";
import { LOG_FOLDER } from "../../core/log/entry.ts";
import type { ListedTask } from "../../core/status.ts";
import { runCommand } from "../../core/words.ts";
import { experimentIds, folderOf } from "../../experiment/store.ts";
import { type Checkout, openCheckout } from "../../handoff/checkout.ts";
import { CONFIG_FILE } from "../../project/config/schema.ts";
import { fleetNote } from "../../project/journal/fleet-note.ts";
import { letters } from "../../project/journal/inbox.ts";
import { readHistory } from "../../project/journal/journal.ts";
import { lockHolder } from "../../project/journal/lock.ts";
import { lastRedBase, redBaseFile } from "../../project/journal/red-base.ts";
import { listedTasks, statusesOf } from "../../project/workspace.ts";
import { gitFolderOf } from "../../repo/git/checkout.ts";
import { InputError } from "../../system/input-error.ts";
import { auditFor } from "./audit.ts";
import type { Pulse } from "./views/api.ts";
import type { AuditView } from "./views/audit.ts";
import type { Records } from "./views/overview.ts";

export interface Reading extends Records {
  checkout: Checkout;
  audit: Promise<AuditView>;
}

/** A tracker has no file to watch, and is not to be asked at every step of a run. */
const TRACKER_MS = 60_000;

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

  pulse(): Pulse {
    const { root, records } = this.#checkout.repository;
    const [holder, fleet] = [lockHolder(records), fleetNote(records)];
    const files = [
      ...["journal.jsonl", "inbox"].map((name) => join(records, name)),
      redBaseFile(records),
      ...experimentIds(records).map((id) => folderOf(records, id)),
      ...[LOG_FOLDER, ".env"].map((name) => join(root, name)),
      ...["HEAD", "logs/HEAD"].map((name) => join(gitFolderOf(root), name)),
    ];
    const stamp = shortHash(JSON.stringify([holder, fleet, this.#backlogStamp(), files.map(stampOf)]));
    const running = fleet?.going === true || holder !== undefined;
    return { stamp, running, again: runCommand(fleet?.address) };
  }

  read(): Promise<Reading> {
    const { stamp, running } = this.pulse();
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
    const stamp = this.#backlogStamp();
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

  #backlogStamp(): string {
    const { repository, config, backlog } = this.#checkout;
    const files = [CONFIG_FILE, config.backlog ?? []].flat().map((name) => join(repository.root, name));
    return [...files.map(stampOf), backlog?.doneBy === "entry" && Math.floor(Date.now() / TRACKER_MS)].join();
  }
}

/** Looking at a page is no consent to the project's commands, so none is run, trusted or not. */
async function lookOnly(directory: string, notice: Checkout["notice"]): Promise<Checkout> {
  return { ...(await openCheckout(directory, { typed: false, notice })), trusted: false };
}

function stampOf(path: string): string {
  const stat = statSync(path, { throwIfNoEntry: false });
  return `${stat?.size}@${stat?.mtimeMs}`;
}
