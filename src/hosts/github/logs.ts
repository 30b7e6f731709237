/** What GitHub has to say of one check: a job's log, or else the check's own words. */
import { z } from "zod";
import type { HostCheck } from "../../core/proposal/review.ts";
import { messageOf } from "../../system/input-error.ts";
import { unlessMissing } from "../api.ts";
import { listStatuses, NEEDS_ACTIONS, NEEDS_CHECKS } from "./checks.ts";
import { type Client, explainForbidden } from "./client.ts";

type OnLine = (line: string) => void;

const text = z.string().nullish();
const checkRun = z.object({
  output: z.object({ title: text, summary: text, text, annotations_count: z.int() }),
});
const annotation = z.object({
  path: z.string(),
  start_line: z.int(),
  annotation_level: text,
  message: text,
  raw_details: text,
});

export async function readLog(client: Client, check: HostCheck, onLine: OnLine): Promise<void> {
  const [kind, id = "", commit = ""] = check.id.split(":");
  if (kind === "job" && (await streamJobLog(client, id, onLine))) return;
  const parts =
    kind === "status"
      ? [(await listStatuses(client, commit)).find((each) => String(each.id) === id)?.description]
      : await explainForbidden(readOutput(client, id), "read check runs", NEEDS_CHECKS);
  for (const line of parts.flatMap((part) => (part ? part.split(/\r?\n/) : []))) onLine(line);
}

/** False if there is no log: it has expired, or a workflow made this check and it is no job. */
async function streamJobLog(client: Client, id: string, onLine: OnLine): Promise<boolean> {
  const stream = (flags: readonly string[]): Promise<void> =>
    client.stream(`actions/jobs/${id}/logs`, onLine, { flags });
  // A newer gh prints no log that has colours without this flag. An older one rejects it before it sends anything.
  const streamed = stream(["--allow-escape-sequences"]).catch((error: unknown) => {
    if (!messageOf(error).includes("unknown flag")) throw error;
    return stream([]);
  });
  const found = unlessMissing(streamed.then(() => true));
  return (await explainForbidden(found, "read a job's log", NEEDS_ACTIONS)) ?? false;
}

async function readOutput(client: Client, id: string): Promise<(string | null | undefined)[]> {
  const output = (await unlessMissing(client.send(`check-runs/${id}`, checkRun)))?.output;
  if (!output) return [];
  const notes =
    output.annotations_count > 0
      ? await client.list(`check-runs/${id}/annotations`, z.array(annotation))
      : [];
  return [
    output.title,
    output.summary,
    output.text,
    ...notes.flatMap((note) => [
      `${note.path}:${note.start_line}: ${note.annotation_level ?? "notice"}: ${note.message ?? ""}`,
      note.raw_details,
    ]),
  ];
}
