/** What a backlog format implements and returns. Every position in a file is an offset into its decoded text. */

export const MAX_TASKS = 50_000;

/** A replacement of `text.slice(start, end)`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** A dependency as the file writes it. */
export interface NamedDependency {
  name: string;
  offset: number;
  /**
   * How sure it is that this names a task.
   * - `stated`: it must name one, or the task is on hold.
   * - `prose`: it may be ordinary words, so one that names no task is only noted.
   * - `inferred`: a guess, which is dropped in silence if it names no task or makes a cycle.
   */
  kind: "stated" | "prose" | "inferred";
}

/** A task as its file gives it. */
export interface BacklogItem {
  offset: number;
  /** Its own id, if it has one. */
  id: string | undefined;
  /** Another name that a dependency may call it by. */
  alias?: string;
  title: string;
  /** The title's lines, when it has several. */
  titleLines?: string[];
  /**
   * The task's own text, and the headings that it is under. Tasks that share an id and a title are told apart by
   * this.
   */
  description: string;
  /** Text from elsewhere in the file that the agent is shown too. It has no effect on the task's id. */
  context?: string;
  done: boolean;
  /** Why it is not to be worked now, such as "deferred". */
  onHold?: string;
  owners?: string[];
  /** Lower comes first. */
  priority?: number;
  /** It waits for every task of a lower stage. */
  stage?: number;
  dependencies: NamedDependency[];
  /** The id of the task that it is a part of, which is in another file of its folder. */
  parent?: string;
  /** The ids of the tasks that wait for it, which are in other files of its folder. */
  blocks?: string[];
  /** Its place among the files of its folder, lowest first, where it gives one. */
  ordinal?: number;
  /** Text that the agent is shown, and that is no part of the task's wording: an edit to it sends no task back. */
  background?: string;
  /** It has nothing that a tick could change, so it is done by the work log. */
  markless?: true;
  /** The smallest edits that mark it done, in the file's order. */
  tick: () => Splice[];
  /** The smallest edits that clear a mark which says that it is done. A task may have two such marks. */
  untick: () => Splice[];
}

export interface Remark {
  offset: number;
  text: string;
}

export interface BacklogFault {
  offset: number;
  cause: string;
  fix: string;
}

/** What a reader collects besides tasks: lines that it left out, notes, and faults. */
export interface Remarks {
  leftOut: (Remark & { why: string })[];
  notes: Remark[];
  /** Any fault stops a run from starting. Tasks can still be ticked. */
  faults: BacklogFault[];
}

/** A task to add. */
export interface NewTask {
  title: string;
  description: string;
  steps: string[];
  /** The earlier new tasks that it builds on, by index. */
  after: number[];
}

/** The tasks that `lineage draft` adds for one goal. */
export interface TaskAddition {
  goal: string;
  newTasks: readonly NewTask[];
  /** An ISO time, for a format that dates its tasks. */
  at: string;
}

/** A kind of backlog file. To add one, list it in `registry.ts`. */
export interface BacklogFormat {
  /** Whether a file is in this format, by its content alone. It is asked of every file, so keep it cheap and strict. */
  recognises(text: string): boolean;
  /**
   * Adds what it skips or finds wrong to `remarks`. Throws an UnreadableBacklog when it cannot go on. It reads the file
   * in the way that `readAs` names if it can, and otherwise in its own.
   */
  read(text: string, remarks: Remarks, readAs: ReadAs): BacklogContents;
}

/** The name of a `Reading`. Undefined leaves the choice to the format. */
export type ReadAs = string | undefined;

/** One way to read a file. */
export interface Reading {
  /** What `read_as` takes: "boxes", "headings", "rows", "file", or a name of the file's own, such as a tag. */
  name: string;
  /** What is then a task, as in "each Task heading". */
  tasks: string;
  /** A Task Master tag is a list of its own, where other readings are views of one list. */
  isTag?: boolean;
}

/** What a format reads from one file. */
export interface BacklogContents {
  /** The format's name, as it is shown. */
  format: string;
  items: BacklogItem[];
  /** The way that it was read, and then any other that its author may have meant or an earlier release took. */
  readings?: Reading[];
  /** The edit that adds tasks in the file's own style. Null when the file has no place for them. */
  append: (addition: TaskAddition) => Splice | null;
}

/** Thrown by a reader that cannot go on. */
export class UnreadableBacklog extends Error {
  readonly fault: BacklogFault;

  constructor(fault: BacklogFault) {
    super(fault.cause);
    this.fault = fault;
  }
}

export function tooManyTasks(offset: number): UnreadableBacklog {
  return new UnreadableBacklog({
    offset,
    cause: `It has more than ${MAX_TASKS.toLocaleString("en-US")} tasks, which is the limit.`,
    fix: "Split it, or move what is done to another file.",
  });
}

export function insertion(offset: number, text: string): Splice {
  return { start: offset, end: offset, text };
}

/** The line ending that a file uses. */
export function lineEndOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

/** Adds whole lines to the end of a file. */
export function linesAtEnd(text: string, lines: readonly string[]): Splice {
  const eol = lineEndOf(text);
  return insertion(text.length, (/[^\r\n]/.test(text.slice(-1)) ? eol : "") + lines.join(eol) + eol);
}
