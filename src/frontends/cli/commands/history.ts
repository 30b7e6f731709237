/** `lineage history`: finds past tasks, with no agent. */
import { requireConfig } from "../../../handoff/checkout.ts";
import { SKIP_REASONS } from "../../../history/core/skip.ts";
import { summaryText } from "../../../history/core/summary.ts";
import { findPastTasks } from "../../../history/find.ts";
import { findSettings, type TestFlags } from "../../../verify/settings.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withCheckout } from "../interruptible.ts";
import { print, printJson, printStderr } from "../terminal.ts";

interface Flags extends TestFlags {
  commits: number;
  retry?: boolean;
  skipped?: boolean;
  texts?: boolean;
  json?: boolean;
}

export function history(flags: Flags): Promise<ExitCode> {
  return withCheckout(async (checkout) => {
    requireConfig(checkout);
    const config = await findSettings(checkout, flags, "history");
    const signal = checkout.signal ?? new AbortController().signal;
    const found = await findPastTasks({ ...checkout, config }, { ...flags, signal, onProgress: printStderr });
    if (flags.json) printJson({ tasks: found.tasks, skipped: found.skipped, SKIP_REASONS });
    else
      print(
        summaryText(found, {
          commits: flags.commits,
          listsSkipped: !!flags.skipped,
          showsTexts: !!flags.texts,
          isAsConfigured: true,
        }),
      );
    return EXIT.ok;
  });
}
