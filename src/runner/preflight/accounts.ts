/** What a run says and checks about money before it spends any. */
import { assigneesOn } from "../../core/line.ts";
import { askForPrice } from "../../core/schedule/purse.ts";
import { InputError } from "../../system/input-error.ts";
import type { Run } from "../context.ts";

/** Says who pays for each agent. Throws an InputError for a model that the run's budget could not count. */
export function checkAccounts(run: Run, names: readonly string[]): void {
  const { config, agents, prices } = run;
  const { cap, tokenCap } = run.brakes.purse;
  const unpriced = assigneesOn(config.line).find(
    ({ agent, model }) => agents.get(agent)?.pricedBy === "table" && model !== undefined && !prices.of(model),
  );
  if (unpriced && cap !== null && tokenCap === null) throw new InputError(askForPrice(unpriced));
  for (const name of names) {
    const payer = agents.get(name)?.payer?.();
    if (payer) run.notice(`Agent "${name}" is paid for by ${payer}.`);
  }
}
