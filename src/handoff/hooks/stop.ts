/** The stop hook: after a turn that changed code, asks the agent for a clean exit and a handoff. */

import { existsSync, readFileSync } from "node:fs";
import { code } from "../../core/log/markdown.ts";
import { listed } from "../../core/text.ts";
import { checkExit } from "../../repo/gate/exit-check.ts";
import type { Git } from "../../repo/git/git.ts";
import { isWorkFile } from "../../repo/log/drift.ts";
import { openCheckout, requireConfig } from "../checkout.ts";
import { ASK_FIRST, howToHandOff } from "../core/rules.ts";
import { runExitCheck } from "../exit.ts";
import { findInvocation } from "../install/invocation.ts";
import { block, type HookAnswer, type HookEvent } from "./event.ts";
import type { TurnChanges } from "./snapshot.ts";

export async function answerStop(
  event: HookEvent,
  changes: TurnChanges,
  signal: AbortSignal,
): Promise<HookAnswer> {
  const checkout = await openCheckout(event.directory, { typed: false, signal, notice() {} });
  requireConfig(checkout);
  const { config, repository } = checkout;
  const changed = (await findOwnChanges(repository.git, changes)).filter((path) => isWorkFile(config, path));
  if (changed.length === 0) return null;

  // The tests are slow, and a handoff will run them. They are run here only when all else is in order.
  const untested = await checkExit(checkout, async () => ({ ok: true, detail: "" }));
  const { clean, checks } = untested.clean && checkout.trusted ? await runExitCheck(checkout) : untested;
  if (clean) return null;
  return block(
    [
      `This turn changed ${listed(changed)}, and the exit is not clean:`,
      ...Object.entries(checks).flatMap(([name, { ok, detail }]) =>
        ok ? [] : [`- ${name}: ${detail.slice(0, 2000)}`],
      ),
      "",
      `Before you stop, ${config.test === null ? "" : `have ${code(config.test)} pass, `}commit the work and write a handoff. If the work cannot be finished now, or the user does not want it committed, say why in the handoff. You are asked only once.`,
      howToHandOff(findInvocation(repository.root).typed),
      ...(checkout.trusted ? [] : [ASK_FIRST]),
    ].join("\n"),
  );
}

/** A reflog line for a commit that was made in this checkout, as opposed to fetched. */
const MADE_HERE = /^\w+ (\w+) .*\t(?:commit|cherry-pick|revert|am|[^:]*\(continue\))[ :]/gm;

/**
 * The files that the turn changed itself, without those from commits that it only pulled, merged or checked
 * out.
 */
async function findOwnChanges(git: Git, { since, files, moved }: TurnChanges): Promise<string[]> {
  if (!moved || since === null) return files;
  // Commit times are in whole seconds, so the reflog decides which commits were made here. With no reflog, a
  // commit in the turn's first second counts as the turn's.
  const reflog = existsSync(moved.reflog)
    ? readFileSync(moved.reflog).toString("utf8", moved.reflogBytes)
    : null;
  const madeHere = new Set([...(reflog ?? "").matchAll(MADE_HERE)].map(([, commit]) => commit));
  const began = Date.parse(since) - (reflog === null ? 1000 : 0);
  const log = await git.list([
    "log",
    "-z",
    "--no-show-signature",
    "--format=%H %at",
    `${moved.from}..HEAD`,
    "--",
  ]);
  const own = log.flatMap((row) => {
    const [commit = "", seconds] = row.split(" ");
    return madeHere.has(commit) || Number(seconds) * 1000 > began ? [`${commit}\n`] : [];
  });
  const diff = [
    "diff-tree",
    "--stdin",
    "-r",
    "-c",
    "--root",
    "--no-commit-id",
    "--name-only",
    "--no-renames",
    "-z",
  ];
  const touched = new Set((await git.run(diff, { input: own.join("") })).split("\0"));
  const foreign = new Set(moved.files.filter((path) => !touched.has(path)));
  return files.filter((path) => !foreign.has(path));
}
