/** `lineage ui`: serves the page, or exports it as one file. */
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Repository } from "../../../repo/repository.ts";
import { InputError } from "../../../system/input-error.ts";
import { readBytes, replaceFile } from "../../../system/text-file.ts";
import { catchUpWithFleet } from "../../library/fleet.ts";
import { GENERATOR } from "../../web/document.ts";
import { RecordsReader } from "../../web/records-reader.ts";
import { describeMasked } from "../../web/views/api.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withStopSignals } from "../signals.ts";
import { print, printJson, printLink, printStderr, warn } from "../terminal.ts";

interface Flags {
  port?: number;
  export?: string;
  audit?: boolean;
  output: boolean;
  json?: boolean;
}

const FLEET_MS = 2000;

export async function serveOrExportPage(flags: Flags): Promise<ExitCode> {
  const reader = await RecordsReader.open(process.cwd());
  const repository = await Repository.open(process.cwd());
  await catchUpWithFleet(repository, warn);
  await (flags.export === undefined
    ? servePage(reader, repository, flags)
    : exportPage(reader, flags.export, flags));
  return EXIT.ok;
}

async function servePage(
  reader: RecordsReader,
  repository: Repository,
  { port = 0, json }: Flags,
): Promise<void> {
  const { serve } = await import("../../web/server.ts");
  await withStopSignals(
    () => {},
    async ({ signal }) => {
      const served = await serve(reader, port);
      reader.startAudit();
      printLink(served.url, json);
      printStderr("Open that link. It works on this machine only, until you press Ctrl-C.");
      // The page only reads local records and writes to the inbox. For a fleet, this loop fetches new events and
      // forwards the inbox.
      while (await sleep(FLEET_MS, true, { signal }).catch(() => false))
        await catchUpWithFleet(repository, () => {});
      served.close();
    },
  );
}

async function exportPage(
  reader: RecordsReader,
  file: string,
  { audit, output, json }: Flags,
): Promise<void> {
  const path = resolve(file);
  if (!mayReplace(path)) {
    throw new InputError({
      cause: `${path} exists, and is not an earlier export.`,
      fix: "Name a new file, such as run.html.",
    });
  }
  if (audit) reader.startAudit();
  const { buildExport } = await import("../../web/export.ts");
  const { html, masked } = await buildExport(await reader.read(), { output });
  replaceFile(path, html);
  const bytes = Buffer.byteLength(html);
  if (json) printJson({ file: path, bytes, masked });
  else print(`Wrote ${file} (${(bytes / 1e6).toFixed(1)} MB).`);
  const holds = output ? "prompts, output and diffs" : "prompts and diffs";
  printStderr(`${describeMasked(masked)} It holds ${holds}, so share it as you would the code.`);
}

/** An export may replace only an earlier export or an empty file. */
function mayReplace(path: string): boolean {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat?.isFile()) return !stat;
  return stat.size === 0 || Boolean(readBytes(path, path, stat.size)?.subarray(0, 200).includes(GENERATOR));
}
