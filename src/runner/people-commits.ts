/** Finds the commits that people made on a task's branch. */
import { join } from "node:path";
import { type AuthoredCommit, agentRangesOf, withoutCommits } from "../core/commit/credit.ts";
import type { Journey } from "../core/journey/state.ts";
import type { Repository } from "../repo/repository.ts";
import { readText, replaceFile } from "../system/text-file.ts";

const givenFile = ({ records }: Repository, journey: string): string =>
  join(records, "output", journey, "given");

/** Notes that no person made the branch up to `commit`, for work that the journal does not know of. */
export function saveGivenCommit(repository: Repository, journey: string, commit: string): void {
  replaceFile(givenFile(repository, journey), commit);
}

export function readGivenCommit(repository: Repository, journey: string): string | undefined {
  const file = givenFile(repository, journey);
  return /^[0-9a-f]+$/.exec(readText(file, file) ?? "")?.[0];
}

/** The newest commit that the branch shares with another copy of it. The rest of that copy was never given to anybody. */
export async function findSharedCommit(
  { git }: Repository,
  branch: string,
  copy: string | null,
): Promise<string | undefined> {
  return (copy && (await git.runOrNull(["merge-base", `refs/heads/${branch}`, copy]))) || undefined;
}

/** Oldest first, without merges, and without what `bases` have. */
export async function listPeopleCommits(
  { git }: Repository,
  journey: Pick<Journey, "visits">,
  { tip, bases, given }: { tip: string; bases: readonly string[]; given: string | undefined },
): Promise<AuthoredCommit[]> {
  const earlierBases = journey.visits.flatMap(({ work, changedFrom }) => [work?.base, changedFrom?.base]);
  const readCommits = async (to: string, from?: string): Promise<AuthoredCommit[]> => {
    const excluded = [...new Set([from, ...bases, ...earlierBases])].flatMap((each) =>
      each ? `^${each}` : [],
    );
    const flags = ["-z", "--reverse", "--no-merges", "--no-show-signature", "--ignore-missing"];
    const rows = await git.list(["log", ...flags, "--format=%aN <%aE>%n%at%n%B", to, ...excluded, "--"]);
    return rows.map((row) => {
      const [author = "", authoredAt = "", ...lines] = row.split("\n");
      return { author, authoredAt, message: lines.join("\n").trim() };
    });
  };
  const byAgents: AuthoredCommit[] = [];
  for (const { from, to } of agentRangesOf(journey, given)) byAgents.push(...(await readCommits(to, from)));
  return withoutCommits(await readCommits(tip), byAgents);
}

/** Those who submitted work on the task, and those who committed to its branch before a `retry` or an `approve`. */
export async function listPeople(repository: Repository, journey: Journey): Promise<string[]> {
  const { id, work, editedAfter, people } = journey;
  const given = readGivenCommit(repository, id);
  // `submit` has counted every commit up to its own, and the gate may have added one of Lineage's since.
  const isCounted = journey.visits.slice(editedAfter ?? 0).some(({ route }) => route.byHand);
  if (!work || isCounted || (editedAfter === undefined && given === undefined)) return people;
  const commits = await listPeopleCommits(repository, journey, {
    tip: work.commit,
    bases: [work.base],
    given,
  });
  return [...people, ...commits.map(({ author }) => author)];
}
