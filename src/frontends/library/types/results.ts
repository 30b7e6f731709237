/** What the library returns, and the commands print under `--json`. Add to these, and never rename. */

import type { MemoryChoice, Reason } from "../../../core/memory/choose.ts";
import type { Proof } from "../../../core/proof/proof.ts";
import type { Usage } from "../../../core/usage.ts";
import type { Audit } from "../../../cost/core/audit/result.ts";

export interface Versioned {
  version: 1;
}

export type { Proof };

/** One thing that needs a person. */
export interface Need {
  /** What `dismiss` takes. */
  id: string;
  /** Null for why the last run ended. */
  task: string | null;
  kind:
    | "run"
    | "question"
    | "approval"
    | "parked"
    | "waiting"
    | "unheard"
    | "unchecked"
    | "refused"
    | "tests"
    | "unproved";
  text: string;
}

export interface TaskStatus {
  id: string;
  title: string;
  state: "open" | "running" | "waiting" | "parked" | "done";
  /** Why it is parked or waiting, or where it was stopped. */
  reason: string | null;
  commit: string | null;
  branch: string | null;
  /** What the tests prove of its newest work. Each list has its first ten names. */
  proof: Proof | null;
}

export interface StatusResult extends Versioned {
  /** What needs a person, most pressing first. Later releases may add kinds. A dry run leaves it empty. */
  needs_you: Need[];
  tasks: TaskStatus[];
  /** What all runs in this clone have spent. */
  usage: Usage;
  /** The test command, or `none`. */
  test: string;
}

export interface RunResult extends StatusResult {
  /** The command exits with 0 for `done`, 1 for `parked` and `red-base`, 3 for `paused` and 130 for `interrupted`. */
  end: "done" | "parked" | "red-base" | "paused" | "interrupted";
  /** Why it ended while tasks could still have moved. */
  halt: string | null;
  /** What a person must clear before the work can go on, such as a refused push or an empty balance. */
  obstacle: string | null;
  /** What this run spent. */
  spent: Usage;
  /** Why the base failed before any task began. `advice` says whether the worktree may be the cause. */
  red_base: {
    commit: string;
    cause: string;
    output: string;
    advice: string;
    repairable: boolean;
    /** How many tests fail by name, if `known_failures: true` would let the run go on with them. */
    failing_tests?: number;
  } | null;
}

export interface DryRunResult extends StatusResult {
  order: { task: string; prompts: { step: string; prompt: string }[] }[];
  /** Which way the backlog was read in and how to choose another, if it has several. */
  reading: string | null;
}

type MemoryMode = "fresh" | "cold" | "resume" | "fork" | "brief";

/** One stay of a task at a step. */
export interface Visit {
  task: string;
  visit: number;
  step: string;
  approach: string | null;
  agent: string | null;
  model: string | null;
  session: string | null;
  /** The session that a fork copied, or that a brief replaced. */
  parent: string | null;
  /** Null while the visit is open. */
  outcome: "done" | "partial" | "blocked" | "failed" | null;
  reason: string | null;
  memory: { asked: MemoryMode | "auto"; used: MemoryMode; reasons: Reason[] } | null;
  sealed: "tools" | "prompt" | null;
  turns: number;
  usage: Usage;
  /** For a resume or a fork: the share of the inherited context that is read from the cache. */
  cache: { predicted: number; observed: number | null } | null;
  race: { score: number | null; won: boolean } | null;
}

export interface TreeResult extends Versioned {
  visits: Visit[];
  usage: Usage;
}

export interface TasksResult extends Versioned {
  /** The backlog's file, or its name when it is no file. */
  file: string;
  format: string;
  tasks: {
    id: string;
    title: string;
    done: boolean;
    owner: string | null;
    depends_on: readonly string[];
    priority: number | null;
    stage: number | null;
    on_hold: string | null;
    /** For a backlog that is a folder, here and below. */
    file?: string;
    line: number | null;
    description: string;
  }[];
  left_out: { file?: string; line: number; text: string; why: string }[];
  notes: { file?: string; line: number; text: string }[];
  /** The way that it was read, and then any other. `name` is what the setting `read_as` takes. */
  readings: readonly { name: string; tasks: string }[];
}

export interface StopResult extends Versioned {
  /** Whether a run was going. */
  stopping: boolean;
  /** The tasks that it is working on. */
  tasks: string[];
  /** How many programs of a killed run were stopped. */
  leftovers: number;
}

/** `use` and `reasons` say whether `command` resumes a session or starts one from the brief. */
export interface TakeResult extends Versioned, MemoryChoice {
  task: string;
  folder: string;
  branch: string;
  /** The path of the brief. */
  brief: string;
  /** The commands to run in a folder that was just made. Lineage runs none of them. */
  setup: string[];
  /** Opens the user's agent, when it is run in `folder`. Null for an agent that cannot be opened. */
  command: string[] | null;
}

export interface SubmitResult extends Versioned {
  task: string;
  recorded: "submitted";
  branch: string;
  commit: string;
  /** The files that the branch changes. */
  files: string[];
  /** Those whom the task's commit will credit, each as "Name <email>". */
  people: string[];
  /** False for `test: none`. */
  tested: boolean;
}

export interface RevertResult extends Versioned {
  task: string;
  /** The commit that had the task's work. */
  reverted: string;
  /** The commit that takes it out. Null when an earlier call had made that, and left only the backlog to see to. */
  commit: string | null;
  /** The files that this commit changes, apart from Lineage's own. */
  files: string[];
  /** The path of the entry that says why. */
  entry: string;
  /** Where the commit waits for a person to merge it, and its pull request. Null when it is on the base. */
  branch: string | null;
  url: string | null;
  /** The ids of the done tasks that depend on this one. They stay done. */
  dependants: string[];
}

export interface CheckResult extends Versioned {
  clean: boolean;
  checks: Record<
    "tests" | "committed" | "finished" | "note",
    { ok: boolean; detail: string; skipped?: true }
  >;
}

export interface HandoffResult extends Versioned {
  /** The entry's path from the root. Null when the lint refused it, and nothing was written. */
  entry: string | null;
  /** The work that it is about. Null for an amendment that concerns the whole project. */
  thread?: { id: string; title: string } | null;
  lint: {
    level: "error" | "warning";
    rule: string;
    text: string;
    /** A keep or a wait that `sentence` calls for. `item` is what to give under `field`, and `command` adds it. */
    proposal?: {
      field: "keep" | "waiting_on";
      item: { what: string; why?: string; paths?: string[]; check?: string };
      sentence: string;
      command: string;
    };
  }[];
  tests: { ok: boolean; detail: string } | null;
  /** Null unless a commit was asked for. `sha` is null when git refused it. */
  commit: { sha: string | null; detail: string } | null;
  /** The unfinished entry that this one takes the place of in the summary. */
  supersedes?: { path: string; title: string };
  /** The goals of other unfinished handoffs with no task. */
  unfinished?: string[];
}

interface Commit {
  sha: string;
  subject: string;
}

/** An open keep or wait. `passed` is its check's result now, or null when none was run. */
interface OpenItem {
  id: string;
  what: string;
  check?: string;
  passed: boolean | null;
  detail: string;
}

export interface PickupResult extends Versioned {
  task: { id: string; title: string; description: string } | null;
  summary: string;
  /** The piece of work that is shown. Its `id` is a task's, or one such as `t-1a2b3c`. */
  thread: {
    id: string;
    title: string;
    /** Other work's failed attempts and refutations that concern its files. */
    related: { text: string; entry: string; at: string; work: string; files: string[] }[];
    left_out: { entries: number; related: number; unrelated: number };
    /** Its reports that `entry` does not stand on: another session's, an unmerged branch's, or one that a merge brought. */
    others: { kind: "later" | "elsewhere" | "unseen"; entry: string; branch: string | null; done: boolean }[];
  } | null;
  /** The entry that drift is measured from, with the brief of its task. */
  entry: {
    path: string;
    /** What to give `git show`, for an entry that is on the log's branch. */
    object?: string;
    /** How many newer entries only add or close items. */
    later: number;
    at: string;
    goal: string | null;
    brief: string;
    checks: readonly {
      command: string;
      commit: string;
      result: string;
      exit_code: number | null;
      at: string;
      known_failures?: number;
    }[];
    /** How many files were uncommitted when the checks ran. */
    uncommitted: number;
    proof: Proof | null;
  } | null;
  /** The file that `summary` was taken from, when there is no work log yet. */
  notes: string | null;
  drift: { from: string | null; commits: Commit[]; files: string[]; caveat: string | null };
  /** A parked task's branch. `overlap` are its files that have changed in the checkout too. */
  branch: {
    name: string;
    tip: string | null;
    commits: Commit[] | null;
    files: string[];
    overlap: string[];
  } | null;
  stale: { id: string; fact: string; files: string[] }[];
  keep: (OpenItem & { why: string; paths: string[]; changed: string[]; deleted: string[] })[];
  waiting_on: OpenItem[];
  open_goals: string[];
  /** The tasks that a run left part-way. */
  stopped: { id: string; step: string; branch: string; files: string[]; brief: string }[];
}

export interface SearchResult extends Versioned {
  entries: {
    path: string;
    /** What to give `git show`, for an entry that is on the log's branch. */
    object?: string;
    at: string;
    kind: string;
    /** Null for an amendment that concerns the whole project. */
    thread: { id: string; title: string } | null;
    outcome: string;
    /** The lines that match. `ended` is set when a later entry has ended the item. */
    lines: { field: string; text: string; ended?: "closed" | "refuted" | "overturned" }[];
  }[];
  /** At most this many older entries match too. */
  more: number;
}

export interface AdviseResult extends Versioned {
  use: "resume" | "brief";
  reasons: Reason[];
  session: {
    id: string;
    agent: "claude" | "codex";
    path: string;
    idle_seconds: number;
    context_tokens: number;
    cache_ttl_seconds: number;
  };
}

export interface AuditResult extends Versioned, Audit {}
