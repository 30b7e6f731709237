/** Where tasks come from: a file, an issue tracker, or a program's own store. */
import type { ListedTask } from "../core/status.ts";
import type { Task } from "../core/task.ts";

/** What a task's ticket is told. */
export interface TaskNews {
  /** The same each time that this news is told again, and for no other. Letters, digits, dots, dashes and underscores. */
  key: string;
  /** `question` and `parked` both need a person. `proposed` has a pull request. */
  event: "question" | "parked" | "proposed" | "landed";
  /** A comment for people to read, in Markdown. Its secrets are masked. */
  text: string;
  /** The pull request, if there is one. */
  url?: string;
  /** For `landed`. */
  commit?: string;
}

/** What a ticket is told as it is opened again. */
export interface RevertNews extends Pick<TaskNews, "key" | "text"> {
  event: "reverted";
  /** The commit whose work was taken out. */
  commit: string;
}

export interface BacklogSource {
  /** What messages call it, as in "3 tasks in TODO.md". */
  readonly name: string;
  /**
   * What marks a task done on the base branch: a tick in the backlog's file, or the task's entry in the work
   * log. Both are in the task's own commit, so every clone that has the work knows that it is done.
   */
  readonly doneBy: "tick" | "entry";
  /**
   * The tasks, in their order. It may leave out those that are done. A run calls it before each task.
   * Throws an InputError when they cannot be read, and a run then goes on with the last list.
   */
  list(): Promise<ListedTask[]>;
  /** Which of several ways the last list was read in, and how to choose another. */
  describeReadings?(): string | undefined;
  /** The file's Task Master tags. The one that was read comes first. */
  listTags?(): string[];
  /** The tasks under every other way. */
  listOtherwise?(): ListedTask[];
  /** Whether `listed` is only `earlier` without what its reader never saw, which an older release left in. */
  isOnlyCleaned?(earlier: Task, listed: Task): boolean;
  /** Has the next `list` ask again, if the source keeps its last answer. */
  refresh?(): void;
  /** Writes on the task's ticket. It must be safe to repeat, and fails as `close` does. `landed` comes before `close`. */
  tell?(task: Task, news: TaskNews): Promise<void>;
  /**
   * Tells the source that a task is on the base. It must be safe to repeat.
   * Throws an InputError when it fails, which undoes nothing: the task waits, and the next run tries again.
   */
  close?(task: Task, commit: string): Promise<void>;
  /** Undoes `close`, for a task whose work was reverted. It must be safe to repeat, and fails as `close` does. */
  reopen?(task: Task, news: RevertNews): Promise<void>;
}

/** How long a tracker's list is kept. A run asks before each task, and each time costs requests. */
const FRESH_MS = 60_000;

/** A failure is kept too, so that during an outage not every call waits for a timeout. */
export function cachedListing(
  list: BacklogSource["list"],
  freshMs = FRESH_MS,
): Required<Pick<BacklogSource, "list" | "refresh">> {
  let last: { at: number; tasks: Promise<ListedTask[]> } | undefined;
  return {
    list() {
      if (!last || Date.now() - last.at > freshMs) last = { at: Date.now(), tasks: list() };
      return last.tasks;
    },
    refresh() {
      last = undefined;
    },
  };
}
