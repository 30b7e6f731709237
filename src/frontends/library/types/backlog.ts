/** Tasks from a store of your own. Each call has a minute to answer. */
export interface Backlog {
  /** What messages call it. It also tells these tasks from another backlog's of the same ids, so keep it the same. */
  name?: string;
  /** The tasks, in their order. It is called often, and may leave out those that are done. */
  list(): readonly BacklogTask[] | Promise<readonly BacklogTask[]>;
  /**
   * Called when a task is on the base branch. It must be safe to repeat: after a throw or a kill,
   * the next run calls it again, and does not build the task again.
   */
  onLanded?(task: LandedTask): unknown;
  /** Called when `revert` has taken a task's work out, so that `list` has it open again. It must be safe to repeat. */
  onReverted?(task: Pick<BacklogTask, "id" | "title">): unknown;
}

export interface BacklogTask {
  /** It must never pass to another task, since the work log knows a task by it. */
  id: string;
  title: string;
  /** Markdown. */
  description?: string;
  done?: boolean;
  owner?: string;
  /** Ids of tasks that must be done first. One that is not in the list holds nothing up. */
  depends_on?: readonly string[];
  /** The lowest goes first, and a task with none goes last. */
  priority?: number;
}

export interface LandedTask {
  id: string;
  title: string;
  commit: string;
}
