/** Where advice is asked for: in a checkout, or in a plain folder, which has no work log and no history. */
import { realpathSync } from "node:fs";
import { type Checkout, openCheckout } from "../../handoff/checkout.ts";
import { parseConfig } from "../../project/config/config.ts";
import { learnSecrets } from "../../repo/own-secrets.ts";
import { NoRepositoryError } from "../../repo/repository.ts";
import { readConfiguredPrices } from "../audit/pricing.ts";

export interface AdviceContext extends Pick<Checkout, "directory" | "config" | "notice" | "signal"> {
  root: string;
  checkout: Checkout | null;
}

/** Advice runs none of the project's commands, so asking for it does not mark the configuration as trusted. */
export async function openAdviceContext(
  directory: string,
  options: Omit<Parameters<typeof openCheckout>[1], "typed">,
): Promise<AdviceContext> {
  const { notice, signal, embedded } = options;
  try {
    const checkout = await openCheckout(directory, { ...options, typed: false });
    if (checkout.fault)
      notice(`The configuration cannot be read, so it is not used.\n${checkout.fault.message}`);
    return { ...checkout, root: checkout.repository.root, checkout };
  } catch (error) {
    if (!(error instanceof NoRepositoryError)) throw error;
  }
  const root = realpathSync(directory);
  const usual = parseConfig("test: none", root, embedded);
  const config = { ...usual, prices: { ...(await readConfiguredPrices(root, notice)), ...usual.prices } };
  await learnSecrets(root, []);
  return { directory, root, config, notice, signal, checkout: null };
}
