/** What the command definitions share: common flags, and parsers for the values of flags. */
import { InvalidArgumentError } from "commander";
import type { ExitCode } from "./exit-codes.ts";

/**
 * Wraps a command's handler so that its module is imported only when the command runs. The handler gets the
 * command's arguments, and then its options.
 */
export type LazyAction = <Arguments extends unknown[]>(
  load: () => Promise<(...args: Arguments) => Promise<ExitCode>>,
) => (...args: Arguments) => Promise<void>;

export const JSON_FLAG = ["--json", "print one JSON object"] as const;

export function parseCount(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError("It must be a whole number of 1 or more.");
  return Number(value);
}

/** Returns seconds. The minimum is 3, since a worker sends one heartbeat a second. */
export function parseWorkerTimeout(value: string): number {
  const [, amount = 0, unit] = /^(\d+)([sm]?)$/.exec(value) ?? [];
  const seconds = Number(amount) * (unit === "m" ? 60 : 1);
  if (seconds < 3)
    throw new InvalidArgumentError(
      "It must be whole seconds or minutes, such as 45s or 2m, and at least 3s.",
    );
  return seconds;
}

/** Returns seconds. */
export function parseInterval(value: string): number {
  const [, amount = 0, unit] = /^(\d+(?:\.\d+)?)([smh]?)$/.exec(value) ?? [];
  const seconds = Number(amount) * (unit === "h" ? 3600 : unit === "m" ? 60 : 1);
  if (seconds <= 0) throw new InvalidArgumentError("It must be a time above 0, such as 30s or 5m.");
  return seconds;
}

export function parsePort(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65_535)
    throw new InvalidArgumentError("It must be a whole number up to 65535.");
  return Number(value);
}

export function parseDollars(value: string): number {
  const amount = /^\$?(\d+\.?\d*|\.\d+)$/.test(value) ? Number(value.replace("$", "")) : 0;
  if (amount <= 0)
    throw new InvalidArgumentError("It must be an amount in dollars above 0, such as 20 or 2.50.");
  return amount;
}

export function parseTokens(value: string): number {
  const [, amount = 0, unit = ""] = /^(\d+(?:\.\d+)?(?=[kKM])|\d+)([kKM]?)$/.exec(value) ?? [];
  const count = Math.round(Number(amount) * (unit === "M" ? 1e6 : unit ? 1e3 : 1));
  if (count < 1)
    throw new InvalidArgumentError("It must be a number of tokens above 0, such as 500k or 20M.");
  return count;
}

export function parseShare(value: string): number {
  const amount = value.endsWith("%") ? Number(value.slice(0, -1)) / 100 : Number(value);
  if (amount > 0 && amount < 1) return amount;
  throw new InvalidArgumentError("It must be between 0 and 1, such as 0.1 or 10%.");
}

/** For a flag whose second use would silently replace the first. */
export function onlyOnce(value: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError("It can be given only once.");
  return value;
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
