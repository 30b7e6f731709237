import type { EmbeddedSettings } from "../../project/config/embedded.ts";
import type { Versioned } from "./types/results.ts";

/** Who calls a library function: a command that was typed in a folder, or a program. */
export interface Caller {
  directory: string;
  notice: (text: string) => void;
  /** What a program gives in place of lineage.yaml, or beside it. */
  embedded?: EmbeddedSettings;
}

/** A result without its `version`, which `jsonOf` adds. */
export type Unversioned<Result extends Versioned> = Omit<Result, "version">;
