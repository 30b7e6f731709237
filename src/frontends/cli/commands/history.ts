/** `lineage history`: finds past tasks, with no agent unless one is asked to describe them. */

import { namesOf } from "../../../core/proof/judge.ts";
import { paragraphs } from "../../../core/text.ts";
import { type Checkout, requireConfig } from "../../../handoff/checkout.ts";
import { mayBeMachine, SKIP_REASONS } from "../../../history/core/skip.ts";
import { costText, type Description, descriptionText, summaryText } from "../../../history/core/summary.ts";
import type { DescribeRequest } from "../../../history/describe.ts";
import { findPastTasks, type PastTasks } from "../../../history/find.ts";
import { InputError } from "../../../system/input-error.ts";
import { findSettings, type TestFlags } from "../../../verify/settings.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withCheckout } from "../interruptible.ts";
import { print, printJson, printStderr } from "../terminal.ts";

interface Flags extends TestFlags, Pick<DescribeRequest, "agent" | "model" | "budget" | "dryRun"> {
  commits: number;
  retry?: boolean;
  skipped?: boolean;
  texts?: boolean;
  describe?: boolean;
  json?: boolean;
}

export function history(flags: Flags): Promise<ExitCode> {
  const { agent, model, budget, dryRun } = flags;
  const [stray] =
    Object.entries({ agent, model, budget, "dry-run": dryRun }).find(([, value]) => value !== undefined) ??
    [];
  if (stray && !flags.describe)
    throw new InputError({
      cause: `--${stray} is for --describe. Without that, no agent runs and nothing is spent.`,
      fix: `Add --describe, or leave --${stray} out.`,
    });
  return withCheckout(async (checkout) => {
    requireConfig(checkout);
    try {
      return await findAndShow(checkout, flags);
    } finally {
      if (checkout.signal?.aborted)
        printStderr("Stopped. What was found is kept, and the same command carries on.");
    }
  });
}

async function findAndShow(checkout: Checkout, flags: Flags): Promise<ExitCode> {
  const { commits, retry } = flags;
  const config = await findSettings(checkout, flags, "history");
  const workspace = { ...checkout, config };
  const search = {
    commits,
    signal: checkout.signal ?? new AbortController().signal,
    onProgress: printStderr,
  };
  let found = await findPastTasks(workspace, { ...search, retry });
  let described: Description | undefined;
  if (flags.describe) {
    const { describeThinTasks } = await import("../../../history/describe.ts");
    described = await describeThinTasks(workspace, found, {
      ...flags,
      onEstimate: (cost) => flags.dryRun || printStderr(costText(cost)),
      onProgress: printStderr,
    });
    if (described.written.length > 0) found = await findPastTasks(workspace, search);
  }

  if (flags.json) printJson({ ...jsonOf(found, config.test ?? ""), described });
  else {
    const commandsOf = ({ test, setup, results }: typeof config): string =>
      JSON.stringify([test, setup, results]);
    const summary = summaryText(found, {
      commits,
      listsSkipped: flags.skipped === true,
      showsTexts: flags.texts === true,
      offersDescribe: !described,
      isAsConfigured: commandsOf(config) === commandsOf(checkout.config),
    });
    print(paragraphs(summary, described && descriptionText(described, flags.dryRun === true)));
  }
  if (described?.stopped) return EXIT.paused;
  return described?.refused.length ? EXIT.failed : EXIT.ok;
}

/** As in `verify`, the command stands for the tests of a runner that gives no names. */
function jsonOf({ tasks, skipped }: PastTasks, command: string): object {
  return {
    commits: tasks.length + skipped.length,
    tasks: tasks.map(({ failedBefore, passing, ...task }) => ({
      ...task,
      failed_before: failedBefore.length > 0 ? namesOf(failedBefore) : [command],
      by_name: passing.length > 0,
    })),
    skipped: skipped.map((each) => ({
      commit: each.commit,
      title: each.title,
      reason: each.reason,
      cause: SKIP_REASONS[each.reason],
      detail: each.detail ?? null,
      retryable: mayBeMachine(each),
    })),
  };
}
