/** `lineage statusline`: prints Claude Code's status line. */
import { fstatSync, readFileSync, writeSync } from "node:fs";
import { type ClaudeStatus, readClaudeStatus } from "../../../agents/claude/status.ts";
import type { Price } from "../../../core/usage.ts";
import { statusLine } from "../../../cost/core/status-line.ts";
import { packageFile } from "../../../system/package-file.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";

export async function showStatusLine(): Promise<ExitCode> {
  const status = readStatus();
  if (!status) {
    console.error(
      "This command reads the JSON that Claude Code gives a status line, on stdin, and got none.\nTo set it up: lineage install statusline",
    );
    return EXIT.badInput;
  }
  const session = { ...status, expiresAt: status.cache?.expiresAt, rewriteUsd: readRewritePrice(status) };
  // `process.stdout` and `Intl` each take longer to load than all the rest.
  const line = statusLine(session, Date.now(), (moment) => new Date(moment).toTimeString().slice(0, 5));
  if (line) writeSync(1, `${line}\n`);
  return EXIT.ok;
}

function readStatus(): ClaudeStatus | null {
  try {
    return fstatSync(0).isCharacterDevice() ? null : readClaudeStatus(readFileSync(0, "utf8"));
  } catch {
    return null;
  }
}

/** The whole price table is too slow to load here, so the build writes Claude's prices to a file of their own. */
function readRewritePrice({ model, contextTokens, cache }: ClaudeStatus): number | undefined {
  const table = JSON.parse(readFileSync(packageFile("dist/claude-prices.json"), "utf8")) as [
    model: string,
    tiers: { above: number; price: Price }[],
  ][];
  const tiers = new Map(table).get(model.replace(/(-\d{8})?(\[.*\])?$/, ""));
  const price = tiers?.findLast(({ above }) => above <= contextTokens)?.price;
  return price && (contextTokens * (cache?.forAnHour ? price.cache_write_1h : price.cache_write)) / 1_000_000;
}
