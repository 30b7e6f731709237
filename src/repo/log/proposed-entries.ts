/** The entries that wait on tasks' branches, in this clone or as fetched from another. */
import { LOG_FOLDER, type LoggedEntry } from "../../core/log/entry.ts";
import { parseEntry } from "../../core/log/entry-schema.ts";
import { stillProposed } from "../../core/proposal/proposal.ts";
import { branchOf } from "../../core/task.ts";
import { InputError } from "../../system/input-error.ts";
import { decode } from "../../system/text-file.ts";
import type { Repository } from "../repository.ts";

const LIST_ADDED_FILES =
  "log --format= --no-show-signature --full-history --raw --no-abbrev --no-renames --diff-filter=A".split(
    " ",
  );

export class ProposedEntries {
  readonly #repository: Repository;
  /** By blob. */
  readonly #parsed = new Map<string, LoggedEntry | undefined>();

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  /** One for each task, with the `branch` that has it. `log` is the work log at `tip`. */
  async beyond(tip: string, log: readonly LoggedEntry[]): Promise<LoggedEntry[]> {
    const { git } = this.#repository;
    const format = "--format=%(refname:lstrip=2)";
    const refs = await git.run(["for-each-ref", format, "refs/heads/lineage/", "refs/remotes/*/lineage/*"]);
    if (refs === "") return [];
    const branches = new Map(
      refs
        .split("\n")
        .toReversed()
        .map((ref) => [ref.slice(ref.lastIndexOf("lineage/")), ref]),
    );
    const unmerged = ["--branches=lineage/*", "--remotes=*/lineage/*", `^${tip}`];
    const added = await git.run([...LIST_ADDED_FILES, ...unmerged, "--", `${LOG_FOLDER}/`]);
    const known = new Set(log.flatMap(({ kind, path }) => (kind === "landed" ? [path] : [])));
    const entries: LoggedEntry[] = [];
    for (const [, blob = "", path = ""] of added.matchAll(/ (\w+) A\t(.*-landed\.md)$/gm)) {
      const entry = known.has(path) ? undefined : await this.#read(blob, path);
      // A branch that began on another base holds other tasks' entries too.
      const branch = entry?.task && branches.get(branchOf(entry.task.id));
      if (entry && branch) entries.push({ ...entry, branch });
    }
    return stillProposed(
      entries.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at)),
      log,
    );
  }

  async #read(blob: string, path: string): Promise<LoggedEntry | undefined> {
    if (!this.#parsed.has(blob)) {
      const object = await this.#repository.objects.read(blob);
      const { entry, refusal } = object ? parseEntry(path, decode(object.content).text) : {};
      if (refusal) throw new InputError({ file: `${path}, on a task's branch`, ...refusal });
      this.#parsed.set(blob, entry);
    }
    return this.#parsed.get(blob);
  }
}
