import type { Given } from "../../project/config/given.ts";
import type { Versioned } from "./types/results.ts";

/** Who calls a library function: a command that was typed in a folder, or a program. */
export interface Caller {
  directory: string;
  notice: (text: string) => void;
  /** What a program gives in place of lineage.yaml, or beside it. */
  given?: Given;
}

/** A result without its `version`, which `jsonOf` adds. */
export type Fields<Result extends Versioned> = Omit<Result, "version">;
