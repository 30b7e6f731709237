/** What a backlog's reader provides. Every place in a file is an offset into its decoded text. */

export const MAX_TASKS = 50_000;

/** A replacement of `text.slice(start, end)`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** A dependency as the file writes it. */
export interface Need {
  name: string;
  offset: number;
  /** One that may be `prose` need not name a task. One that is `inferred` also gives way if it makes a cycle. */
  kind: "stated" | "prose" | "inferred";
}

/** A task as its file gives it. */
export interface Item {
  offset: number;
  /** Its own id, if it has one. */
  id: string | undefined;
  /** Another name that a dependency may call it by. */
  alias?: string;
  title: string;
  /** What it says itself, and its heading. Tasks that share an id and a title are told apart by this. */
  description: string;
  /** What the file says around it. */
  context?: string;
  done: boolean;
  onHold?: string;
  owners?: string[];
  priority?: number;
  stage?: number;
  needs: Need[];
  /** The smallest edit that marks it done. */
  tick: () => Splice;
}

export interface Remark {
  offset: number;
  text: string;
}

export interface Fault {
  offset: number;
  cause: string;
  fix: string;
}

/** What a reader notices on its way. */
export interface Remarks {
  leftOut: (Remark & { why: string })[];
  notes: Remark[];
  /** A note that is too grave to wait for `lineage tasks`: it is said wherever the backlog is read. */
  warning?: string;
  /** Each stops a run from starting. None stops a tick of another task. */
  faults: Fault[];
}

/** A task to add. */
export interface NewTask {
  title: string;
  description: string;
  steps: string[];
  /** The earlier new tasks that it builds on, by index. */
  after: number[];
}

export interface Addition {
  goal: string;
  newTasks: readonly NewTask[];
  /** An ISO time, for a format that dates its tasks. */
  at: string;
}

export interface Reading {
  /** The format's name, as it is shown. */
  format: string;
  items: Item[];
  /** The edit that adds tasks in the file's own style. Null when the file has no place for them. */
  append: (addition: Addition) => Splice | null;
}

/** Thrown by a reader that cannot go on. */
export class Unreadable extends Error {
  readonly fault: Fault;

  constructor(fault: Fault) {
    super(fault.cause);
    this.fault = fault;
  }
}

export function tooMany(offset: number): Unreadable {
  return new Unreadable({
    offset,
    cause: `It has more than ${MAX_TASKS.toLocaleString("en-US")} tasks, which is the limit.`,
    fix: "Split it, or move what is done to another file.",
  });
}

export function insertion(offset: number, text: string): Splice {
  return { start: offset, end: offset, text };
}

export function lineEndOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

/** Adds whole lines to the end of a file. */
export function linesAtEnd(text: string, lines: readonly string[]): Splice {
  const eol = lineEndOf(text);
  return insertion(text.length, (/[^\r\n]/.test(text.slice(-1)) ? eol : "") + lines.join(eol) + eol);
}
