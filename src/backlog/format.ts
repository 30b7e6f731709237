/** What a backlog format provides. */

/** A replacement of `text.slice(start, end)`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** A task as its file gives it. */
export interface Item {
  /** Its own id, if it has one. */
  id: string | undefined;
  title: string;
  description: string;
  done: boolean;
  /** The smallest edit that marks it done. */
  tick: Splice;
}

export interface Format {
  /** Judges by content, since a file's name says little. */
  recognises(text: string): boolean;
  /** Throws an InputError that names `file` and a line. */
  read(text: string, file: string): Item[];
}
