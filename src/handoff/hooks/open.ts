/** Opens the checkout for a hook that has something to do. */
import { type Checkout, openCheckout } from "../checkout.ts";
import type { HookCall } from "./call.ts";

export function openForHook(
  { event, signal }: HookCall,
  notice: (text: string) => void = () => {},
): Promise<Checkout> {
  return openCheckout(event.directory, { typed: false, signal, notice, session: event.session });
}
