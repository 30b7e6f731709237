import { idFromTitle, safeName } from "./task-id.ts";
import { oneLine, paragraphs } from "./text.ts";

/** Which backlog a task is in. `schedule/which-backlog.ts` makes it. */
export interface BacklogRef {
  /** It stays the same when the file is moved, and changes when another plan is written over it. */
  id: string;
  /** The file's path, or what the tracker is called. */
  name: string;
  /** The hashes of a few of its titles, by which it is recognised. */
  sample: string;
}

/** What tells one task from all others. Match records to it with `identity.ts`, and never by `id` alone. */
export interface TaskRef {
  id: string;
  title: string;
  /** Absent for a task that is in no backlog, and in what older releases recorded. */
  backlog?: BacklogRef;
  /** Stands in for the id in its branches and refs, where another backlog's task has taken that name. */
  alias?: string;
}

/** One backlog item. Its text is data: nothing may read it as shell, template or prompt syntax. */
export interface Task extends TaskRef {
  /** Whatever else the backlog says of the task, as Markdown. */
  description: string;
  /** More text for the agent, such as the documents beside the backlog. An edit to it is no rewording. */
  background?: string;
  /** For a backlog that is a folder: the task's own file, from the repository's root. */
  file?: string;
  /** The way in which its backlog was read, where there are several. */
  readAs?: string;
  /** It was begun under another reading than the backlog now has, and is listed until it is done. */
  carried?: true;
  /** Its backlog has no mark to tick, so it is done once its entry has landed. */
  markless?: true;
  /** `text` was typed on the command line, and `repair` makes a red base pass. Neither is in a backlog. */
  source: "backlog" | "text" | "repair";
  /** Whom the backlog gives it to. */
  owners?: readonly string[];
  /** Ids of tasks that must be done first. One that is in no backlog holds nothing up. */
  dependsOn?: readonly string[];
  /** The lowest goes first, and a task with none goes last. */
  priority?: number;
  /** For a backlog whose order is binding: the task starts once every task of a lower stage is done. */
  stage?: number;
  /** The backlog's word for why it is not to be worked, such as "deferred". */
  onHold?: string;
  /** Why no agent may be given its text until a person has looked at it, and what they can do. */
  unvetted?: string;
}

/** A commit on the task's branch, with the files in which it differs from `base`. */
export interface Work {
  base: string;
  commit: string;
  tree: string;
  files: string[];
}

/** Ids are compared without letter case, since each names a branch and most Macs' disks ignore case. */
export function caseless(id: string): string {
  return id.toLowerCase();
}

export type NamedTask = Pick<TaskRef, "id" | "alias">;

/** What the task is called in its branches and refs. */
export function refNameOf(task: NamedTask): string {
  return safeName(task.alias ?? task.id);
}

/** The branch of a task, or of one approach to it in a race. */
export function branchOf(task: NamedTask, approach?: string): string {
  const name = `${refNameOf(task)}${approach === undefined ? "" : `--${safeName(approach)}`}`;
  // lineage/log is the work log's, and no safe name ends in "_".
  return `lineage/${name}${caseless(name) === "log" ? "_" : ""}`;
}

export function taskFromText(text: string): Task {
  const whole = text.trim();
  const title = oneLine(whole.split("\n", 1)[0] ?? "", 100);
  return { id: idFromTitle(whole), title, description: whole === title ? "" : whole, source: "text" };
}

/** A task as an agent is shown it. */
export function taskText({ id, title, description, background }: Task): string {
  return paragraphs(`${title} (id: ${id})`, description, background);
}

export function hasSameText(a: Task, b: Task): boolean {
  return a.title === b.title && a.description === b.description;
}
