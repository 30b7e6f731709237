/** Any tracker as a backlog, through a command of the user's. docs/reference/trackers.md has the contract. */
import { FORMATS } from "../core/formats.ts";
import type { ListedTask } from "../core/status.ts";
import type { Task } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import { InputError } from "../system/input-error.ts";
import { ProcessRegistry } from "../system/process/registry.ts";
import { describeExit, type LaunchOptions, succeeded, supervise } from "../system/process/supervise.ts";
import { mask } from "../system/secrets/mask.ts";
import { decode, MAX_TEXT_BYTES } from "../system/text-file.ts";
import { type BacklogSource, cachedListing, type RevertNews, type TaskNews } from "./source.ts";

export interface BacklogCommand {
  /** A line for the shell. Only `list` or `report` is ever added to it. */
  line: string;
  directory: string;
  timeoutSeconds: number;
  /** The folder of the run's process registry. */
  registry: string;
  /** Asked before each use. */
  isTrusted: () => boolean;
}

const MAX_SECONDS = 60;
const MAX_CAUSE = 500;

export function createCommandSource(command: BacklogCommand): BacklogSource {
  const listing = cachedListing(() => listTasks(command));
  return {
    // Entries know their backlog by this, so it must outlast an edit to the command.
    name: "the tracker",
    doneBy: "entry",
    async list() {
      requireTrust(command);
      return listing.list();
    },
    refresh: listing.refresh,
    tell: (task, news) => report(command, task, news),
    reopen: (task, news) => report(command, task, news),
  };
}

function requireTrust({ line, isTrusted }: BacklogCommand): void {
  if (isTrusted()) return;
  throw new InputError({
    cause: `The backlog's command is new here or has changed, so it was not run: ${oneLine(line, MAX_CAUSE)}`,
    fix: "It runs only after the user has read it, and typed `lineage pickup`, `lineage doctor` or `lineage run`.",
  });
}

async function listTasks(command: BacklogCommand): Promise<ListedTask[]> {
  const chunks: Buffer[] = [];
  const tooMuch = new AbortController();
  let bytes = 0;
  const onOutput = (chunk: Buffer): void => {
    bytes += chunk.length;
    if (bytes > MAX_TEXT_BYTES) tooMuch.abort();
    else chunks.push(Buffer.from(chunk));
  };
  const failure = await call(command, "list", { onOutput, signal: tooMuch.signal });
  const file = lineFor(command, "list");
  if (tooMuch.signal.aborted)
    throw new InputError({
      file,
      cause: `It printed more than ${MAX_TEXT_BYTES / 1e6} MB, which is the limit.`,
      fix: "Have it list fewer tickets, such as the open ones that have a label.",
    });
  if (failure) throw failure;
  // It brings a Markdown parser, which other backlogs need not load.
  const { tasksInOutput } = await import("./command-listing.ts");
  try {
    return tasksInOutput(decode(Buffer.concat(chunks)).text);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(...error.complaints.map((complaint) => ({ ...complaint, file })));
  }
}

async function report(command: BacklogCommand, task: Task, news: TaskNews | RevertNews): Promise<void> {
  requireTrust(command);
  const { key, event, text, commit = null } = news;
  const facts = {
    version: FORMATS.tracker,
    key,
    event,
    task: { id: task.id, title: mask(task.title) },
    text: mask(text),
    url: ("url" in news && news.url) || null,
    commit,
  };
  const failure = await call(command, "report", {
    stdin: `${JSON.stringify(facts)}\n`,
    // A report that outlived a kill could post while its repeat looks for the key, so the next run stops it first.
    processes: new ProcessRegistry(command.registry),
  });
  if (failure) throw failure;
}

/** Masked, since a line may set a token. */
function lineFor({ line }: BacklogCommand, verb: string): string {
  return `${oneLine(mask(line), 120)} ${verb}`;
}

/** Returns why the command failed, if it did. */
async function call(
  command: BacklogCommand,
  verb: "list" | "report",
  options: Partial<LaunchOptions>,
): Promise<InputError | undefined> {
  const seconds = Math.min(MAX_SECONDS, command.timeoutSeconds);
  // After the line feed that ends a block in YAML, the verb would be a command of its own.
  const line = `${command.line.trimEnd()} ${verb}`;
  const exit = await supervise({ ...options, command: line, directory: command.directory, seconds });
  if (succeeded(exit)) return undefined;
  const ending = exit.stopped === "time" ? `gave no answer in ${seconds} seconds` : describeExit(exit);
  const said = oneLine(exit.stderr || exit.output, MAX_CAUSE);
  return new InputError({
    file: lineFor(command, verb),
    cause: `It ${ending}${said ? `: ${said}` : "."}`,
    fix: "Fix that, or wait if the tracker is down, and try again.",
  });
}
