/** Asking for a clean exit and a handoff, at a stop that changed code. */

import { code } from "../../core/log/markdown.ts";
import { listed } from "../../core/text.ts";
import { checkExit } from "../../repo/gate/exit-check.ts";
import { isWork } from "../../repo/log/drift.ts";
import { openCheckout, requireConfig } from "../checkout.ts";
import { ASK_FIRST, howToHandOff } from "../core/rules.ts";
import { exitOf } from "../exit.ts";
import { invocationIn } from "../install/invocation.ts";
import { block, type HookAnswer, type HookEvent } from "./event.ts";
import { ownChanges } from "./own-changes.ts";
import type { Changes } from "./snapshot.ts";

export async function stopAnswer(
  event: HookEvent,
  changes: Changes,
  signal: AbortSignal,
): Promise<HookAnswer> {
  const checkout = await openCheckout(event.directory, { typed: false, signal, notice() {} });
  requireConfig(checkout);
  const { config, repository } = checkout;
  const changed = (await ownChanges(repository.git, changes)).filter((path) => isWork(config, path));
  if (changed.length === 0) return null;

  // The tests are slow, and a handoff will run them. They are run here only when all else is in order.
  const untested = await checkExit(checkout, async () => ({ ok: true, detail: "" }));
  const { clean, checks } = untested.clean && checkout.trusted ? await exitOf(checkout) : untested;
  if (clean) return null;
  return block(
    [
      `This turn changed ${listed(changed)}, and the exit is not clean:`,
      ...Object.entries(checks).flatMap(([name, { ok, detail }]) =>
        ok ? [] : [`- ${name}: ${detail.slice(0, 2000)}`],
      ),
      "",
      `Before you stop, ${config.test === null ? "" : `have ${code(config.test)} pass, `}commit the work and write a handoff. If the work cannot be finished now, or the user does not want it committed, say why in the handoff. You are asked only once.`,
      howToHandOff(invocationIn(repository.root).typed),
      ...(checkout.trusted ? [] : [ASK_FIRST]),
    ].join("\n"),
  );
}
