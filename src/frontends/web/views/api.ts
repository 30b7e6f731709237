/** What the page can ask for. The server answers each address, and an export holds the answers. */
import type { LoggedEntry } from "../../../core/log/entry.ts";
import type { ExperimentReport } from "../../../experiment/core/report.ts";
import type { AuditView } from "./audit.ts";
import type { DiffOutline } from "./diff-rows.ts";
import type { EntriesPage, EntriesQuery, LogView } from "./log.ts";
import type { OverviewView } from "./overview.ts";
import type { TaskView, TextQuery } from "./task.ts";

export interface TextPage {
  text: string;
  /** Counts from 1. */
  page: number;
  pages: number;
  /** What the text is, or why there is none. */
  note: string | null;
  /** For a diff. */
  outline?: DiffOutline;
}

export interface ExperimentsView {
  /** Newest first. */
  experiments: { id: string; startedAt: string; report: ExperimentReport }[];
  faults: string[];
}

export interface Resources {
  overview: { query: object; answer: OverviewView };
  task: { query: { id: string }; answer: TaskView };
  text: { query: TextQuery & { page: number }; answer: TextPage };
  log: { query: { page: number }; answer: LogView };
  entries: { query: EntriesQuery; answer: EntriesPage };
  audit: { query: object; answer: AuditView };
  experiments: { query: object; answer: ExperimentsView };
}

export type ResourceName = keyof Resources;
export type ApiQuery<Name extends ResourceName> = Resources[Name]["query"];
export type ApiAnswer<Name extends ResourceName> = Resources[Name]["answer"];

/** What the page polls `/api/pulse` for. `stamp` changes whenever an answer may have, apart from a turn under way. */
export interface ServerState {
  stamp: string;
  running: boolean;
  /** Whether a local run has been asked to start no more tasks. */
  stopping: boolean;
  /** How many programs a killed run has left going. */
  leftovers: number;
  /** The command that starts the next run. It has `--temporal` if the last run was a fleet's. */
  again: string;
}

/** What a person can say about a task on the page. "Word" is the API's name for a human decision. */
export type Word =
  | { type: "approved"; commit?: string }
  | { type: "rejected"; why: string; commit?: string }
  | { type: "retried" }
  | { type: "answered"; text: string };

/** The bodies of what the page can post. Each is answered with the server's new state. */
export interface Requests {
  /** `approval` is the id of the one that was shown. It tells two plans apart, which have the same commit. */
  word: { task: string; word: Word; approval?: string };
  undo: { task: string };
  dismiss: { ids: string[] };
  stop: { now: boolean };
}

/** What an export carries in place of a server. */
export interface ExportArchive {
  at: string;
  /** The names of the variables whose values are masked. */
  masked: string[];
  answers: Record<string, unknown>;
  /** The whole work log, oldest first, since no export could hold the answer to every search. */
  entries: readonly LoggedEntry[];
}

/** What an export says of its secrets, so that a reader can see that one is not covered. */
export function describeMasked(names: readonly string[]): string {
  const values = names.length > 0 ? `the values of ${names.join(", ")}, and ` : "";
  return `Masked: ${values}whatever looks like a key.`;
}

/** One query has one address, in whatever order its fields were written. */
export function addressOf(name: string, query: object): string {
  const fields = Object.entries(query).filter(([, value]) => value !== undefined);
  const search = new URLSearchParams(fields.map(([key, value]): [string, string] => [key, String(value)]));
  search.sort();
  return fields.length > 0 ? `${name}?${search.toString()}` : name;
}
