/** Notices entries that the base's commits cite and this clone lacks. Each may hold a keep, a park or a revert. */
import { ENTRY_TRAILER, LOG_BRANCH } from "../../core/log/branch.ts";
import { GIVEN_UP, lackedCitation } from "../../core/log/citations.ts";
import type { RepoContext } from "../context.ts";

/** Only this many of the newest commits that cite an entry are looked at. */
const MAX_CITING = 200;

/** Undefined when none is missing. */
export async function findMissingEntries(
  { repository, log }: Pick<RepoContext, "repository" | "log">,
  tip: string,
): Promise<{ cause: string; fix: string } | undefined> {
  const newest = ["log", "-z", `-${MAX_CITING}`, "--no-show-signature", "--format=%B", "--since=1.year"];
  const messages = await repository.git.list([...newest, `--grep=^ *${ENTRY_TRAILER}: `, tip, "--"]);
  if (messages.length === 0) return undefined;
  const { entries, pending, damage } = await log.abridged.onBranch.readWith(tip);
  const lacked = lackedCitation(messages, [...entries, ...pending.map(({ entry }) => entry)]);
  // An entry that cannot be read has an error of its own.
  if (lacked === undefined || damage.some(({ unreadable }) => unreadable)) return undefined;
  return {
    cause: `The commit "${lacked}" cites an entry on ${LOG_BRANCH} that this clone lacks, and that entry may name code that must stay.`,
    fix: `Run \`lineage sync\` where that commit was made, and then here. If the entry is lost, state its keeps again with \`lineage handoff\`, and run: git commit --allow-empty --only -m "Give up lost entries" -m "${GIVEN_UP}"`,
  };
}

/** For work by hand, which goes on all the same, and never uses the network. */
export async function noteMissingEntries(
  context: Pick<RepoContext, "repository" | "log" | "notice">,
): Promise<void> {
  const head = await context.repository.resolveCommit("HEAD");
  const missing = head && (await findMissingEntries(context, head));
  if (missing) context.notice(`${missing.cause} ${missing.fix}`);
}
