/** The four exit checks, on the user's own checkout. It changes nothing there. */
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { type Change, MAX_FILE_BYTES, MAX_NEW_FILES } from "../../core/gate/changes.ts";
import { judgeFinished } from "../../core/gate/judge.ts";
import { LOG_FOLDER, type LoggedEntry, reportsWork } from "../../core/log/entry.ts";
import { openOf } from "../../core/log/standing.ts";
import { count, listed, oneLine } from "../../core/text.ts";
import { readText } from "../../input/text-file.ts";
import { unfinishedOperation } from "../git/checkout.ts";
import { isIgnored } from "../landing/landing.ts";
import { driftsIn, isWork, keptDrift, uncommittedFiles } from "../log/drift.ts";
import type { Site } from "../site.ts";
import { blank, trackedChanges } from "./changes.ts";

export interface Verdict {
  ok: boolean;
  detail: string;
}

export interface ExitCheck {
  clean: boolean;
  checks: { tests: Verdict; committed: Verdict; finished: Verdict; note: Verdict };
}

export type Checkout = Pick<Site, "repository" | "config" | "log" | "secrets">;

/** `tests` gives the verdict on the tests, which not every caller may run. */
export async function checkExit(checkout: Checkout, tests: () => Promise<Verdict>): Promise<ExitCheck> {
  const { repository, config } = checkout;
  const head = await repository.commitOf("HEAD");
  const dirty = (await uncommittedFiles(repository)).filter(
    (path) => path !== config.notes && !path.startsWith(`${LOG_FOLDER}/`),
  );
  const entries = await checkout.log.current();
  const since = driftsIn(checkout);
  const newest = checkout.log.inCheckout().findLast(reportsWork);
  const drift = newest && (await since(newest));
  const unnoted = drift?.files.filter((path) => isWork(config, path)) ?? [];
  const lost: string[] = [];
  for (const keep of openOf(entries).keeps) {
    const { deleted } = await keptDrift(repository, entries, keep, since);
    if (deleted.length > 0)
      lost.push(
        `deleted while its keep is open: ${listed(deleted)} (${keep.id}: ${oneLine(keep.what, 100)}). Restore it, or close the keep with \`lineage handoff --resolves\``,
      );
  }
  const rest = await finishedVerdict(checkout, drift?.from ?? head);
  const finished =
    lost.length === 0 ? rest : { ok: false, detail: [...lost, ...(rest.ok ? [] : [rest.detail])].join("\n") };

  const checks = await checkout.secrets.mask({
    tests: await tests(),
    committed:
      dirty.length === 0
        ? { ok: true, detail: `all work is committed${await entryCaveat(checkout, entries.at(-1))}` }
        : { ok: false, detail: `not committed: ${listed(dirty, 8)}` },
    finished,
    note: !newest
      ? {
          ok: false,
          detail: `the work log has no entry${entries.length > 0 ? " that reports work" : ""}. Write one with \`lineage handoff\``,
        }
      : unnoted.length > 0
        ? {
            ok: false,
            detail: `${count(unnoted.length, "file")} changed since the newest entry (${listed(unnoted)}). Write one with \`lineage handoff\``,
          }
        : { ok: true, detail: `${newest.path} covers the work` },
  });
  return { clean: Object.values(checks).every(({ ok }) => ok), checks };
}

/** An entry outside git fails no check, but no other clone will see it. */
async function entryCaveat(checkout: Checkout, entry: LoggedEntry | undefined): Promise<string> {
  if (!entry || (await checkout.repository.fileAt("HEAD", entry.path))) return "";
  const why = (await isIgnored(checkout, entry.path)) ? "is ignored by git" : "is not committed";
  return `, but the entry ${entry.path} ${why}, so other clones will not have it`;
}

async function finishedVerdict(
  { repository, config, secrets }: Checkout,
  since: string | null,
): Promise<Verdict> {
  const { git, root } = repository;
  const operation = unfinishedOperation(root);
  if (operation) return { ok: false, detail: `a git ${operation} is unfinished` };

  const changes = since === null ? [] : await trackedChanges(git, since, secrets);
  const untracked = await git.list(["ls-files", "-z", "--others", "--exclude-standard"]);
  // With no entry to measure from, a marker that was committed is still half-done work.
  const marked = ((await git.ask(["grep", "-lzI", "-E", "^(<{7}|>{7}) "])) ?? "")
    .split("\0")
    .filter((path) => path && !changes.some((each) => each.path === path));
  for (const path of [...untracked, ...marked]) {
    const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
    const change: Change = { ...blank(path, "added"), bytes: stat?.size ?? 0 };
    changes.push(change);
    if (!stat?.isFile() || stat.size > MAX_FILE_BYTES || untracked.length > MAX_NEW_FILES) continue;
    const text = readText(join(root, path), path) ?? "";
    change.added = text.split(/\r?\n/).map((each, index) => ({ line: index + 1, text: each }));
    change.secret = await secrets.kindIn(path, text);
  }
  const problems = judgeFinished(
    changes.filter(({ path }) => isWork(config, path)),
    config.exempt,
  );
  if (problems.length === 0)
    return { ok: true, detail: "no conflict marker, unfinished git operation, secret or huge file" };
  return {
    ok: false,
    detail: problems
      .slice(0, 8)
      .map(({ text }) => text)
      .join("\n"),
  };
}
