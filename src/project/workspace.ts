/** A repository with its configuration, backlog and work log: what every command starts from. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { NoTasksError } from "../backlog/backlog.ts";
import { createBeadsSource } from "../backlog/beads.ts";
import { isBeadsExport, isManagedByBeads } from "../backlog/beads-folder.ts";
import { createCommandSource } from "../backlog/command.ts";
import { createIssueSource } from "../backlog/issues.ts";
import type { ParsedBacklog } from "../backlog/parse.ts";
import { describeRefusedChoice } from "../backlog/readings.ts";
import type { BacklogSource } from "../backlog/source.ts";
import { openFileSource } from "../backlog/source-file.ts";
import type { History } from "../core/history.ts";
import { suggest } from "../core/nearest.ts";
import { withMerged } from "../core/proposal/proposal.ts";
import { withAliases } from "../core/schedule/aliases.ts";
import { deriveStatuses } from "../core/schedule/statuses.ts";
import { tickedByEntries } from "../core/schedule/unticked.ts";
import type { ListedTask, StatusSources, TaskStatus } from "../core/status.ts";
import type { Task } from "../core/task.ts";
import { tasksNamed, type WithTask } from "../core/task-names.ts";
import { oneLine } from "../core/text.ts";
import type { Host } from "../hosts/host.ts";
import { hostNameIn, openHost } from "../hosts/open.ts";
import { Remote } from "../repo/git/remote.ts";
import { WorkLog } from "../repo/log/work-log.ts";
import { learnSecrets } from "../repo/own-secrets.ts";
import { Repository } from "../repo/repository.ts";
import { InputError } from "../system/input-error.ts";
import { processRegistryFolder } from "../system/process/registry.ts";
import { learnVariables } from "../system/secrets/known.ts";
import { mask } from "../system/secrets/mask.ts";
import { describeLeftBehind, findTaskCommits, readBacklogRecords } from "./backlog-records.ts";
import type { Config } from "./config/config.ts";
import { loadConfig, parseConfig } from "./config/config.ts";
import type { EmbeddedSettings } from "./config/embedded.ts";
import { CONFIG_FILE } from "./config/schema.ts";
import { readFleetNote } from "./journal/fleet-note.ts";
import { readLockHolder } from "./journal/lock.ts";
import { findMissedTicks } from "./missed-ticks.ts";
import { BEADS_COMMAND, isTrustedCommand } from "./trust.ts";

export interface Workspace {
  repository: Repository;
  config: Config;
  backlog: BacklogSource | null;
  /** Always the same host, which knows of its rate limit. */
  openHost: () => Promise<Host>;
  log: WorkLog;
  notice: (text: string) => void;
}

export async function openWorkspace(
  directory: string,
  notice: Workspace["notice"],
  embedded?: EmbeddedSettings,
): Promise<Workspace> {
  const repository = await Repository.open(directory);
  return createWorkspace(repository, loadConfig(repository.root, embedded), notice);
}

/** For work by hand, which needs no lineage.yaml: without one there is no test command. */
export async function openWorkspaceByHand(
  directory: string,
  notice: Workspace["notice"],
  embedded?: EmbeddedSettings,
): Promise<Workspace & { configured: boolean }> {
  const repository = await Repository.open(directory);
  const { root } = repository;
  // A misnamed file is an error to report, and not the absence of one.
  const configured =
    embedded?.config !== undefined ||
    [CONFIG_FILE, "lineage.yml"].some((name) => existsSync(join(root, name)));
  const config = configured ? loadConfig(root, embedded) : parseConfig("test: none", root, embedded);
  return { ...(await createWorkspace(repository, config, notice)), configured };
}

/** As `openWorkspaceByHand`, but a broken lineage.yaml gives the default settings, and its error as `fault`. */
export async function openWorkspaceToRead(
  directory: string,
  notice: Workspace["notice"],
  embedded?: EmbeddedSettings,
): Promise<Workspace & { configured: boolean; fault: InputError | null }> {
  try {
    return { ...(await openWorkspaceByHand(directory, notice, embedded)), fault: null };
  } catch (fault) {
    if (!(fault instanceof InputError)) throw fault;
    const repository = await Repository.open(directory);
    const config = parseConfig("test: none", repository.root);
    return { ...(await createWorkspace(repository, config, notice)), configured: true, fault };
  }
}

/** It also learns the project's secrets, so that whatever a command goes on to write is masked. */
export async function createWorkspace(
  repository: Repository,
  config: Config,
  notice: Workspace["notice"],
): Promise<Workspace> {
  const log = new WorkLog(
    repository,
    ({ path, line, cause }) => notice(`${path}:${line}: ${cause}.`),
    config,
  );
  for (const { env } of Object.values(config.agents)) learnVariables(env);
  await learnSecrets(repository.root, config.copy, repository.git);
  let host: Promise<Host> | undefined;
  const openOnce = (): Promise<Host> => {
    host ??= findHost(repository, config);
    return host;
  };
  return {
    repository,
    config,
    backlog: backlogSourceOf(repository, config, openOnce, notice),
    openHost: openOnce,
    log,
    notice,
  };
}

async function findHost(repository: Repository, { host, remoteName }: Config): Promise<Host> {
  return openHost(host ?? hostNameIn(await new Remote(repository, remoteName).readUrl()), repository.root);
}

export function findBase({ repository, config }: Workspace): Promise<string> {
  return repository.resolveBase(
    config.base,
    (cause, fix) => new InputError(config.complaint(["base"], cause, fix)),
  );
}

/** Throws an InputError when the backlog cannot be read. For a run that `watches`, a file may have no task yet. */
export async function listBacklog({
  backlog,
  notice,
  watches,
}: Workspace & { watches?: boolean }): Promise<ListedTask[]> {
  try {
    return (await backlog?.list()) ?? [];
  } catch (error) {
    if (!(watches && error instanceof NoTasksError)) throw error;
    notice(error.message);
    return [];
  }
}

/** Where every task stands. `commits` finds each done task's commit, at the price of reading the base's history. */
export async function readTaskStatuses(
  workspace: Workspace,
  history: History,
  fromSource: readonly ListedTask[],
  { commits = true, requested }: { commits?: boolean; requested?: Task } = {},
): Promise<TaskStatus[]> {
  const { repository } = workspace;
  const records = await readBacklogRecords(workspace, history, fromSource);
  const { entries, proposed, others } = records;
  const leftBehind = describeLeftBehind(records);
  if (leftBehind) workspace.notice(leftBehind);
  const { listed, journeys } = withMerged(records.listed, records.journeys, entries);
  const ticked = async (): Promise<Pick<StatusSources, "listed" | "onBase">> => {
    const missed = new Set((await findMissedTicks(workspace, records)).map(({ id }) => id));
    return {
      listed: listed.map((task) => (missed.has(task.id) ? { ...task, done: true } : task)),
      onBase: records.onBase,
    };
  };
  const fleet = readFleetNote(repository.records);
  const statuses = deriveStatuses({
    ...(workspace.backlog?.doneBy === "entry" ? tickedByEntries(listed, entries, journeys) : await ticked()),
    requested,
    proposed: new Map(proposed.map((entry) => [entry.task?.id, entry])),
    entries,
    commits: commits ? await findTaskCommits(repository, records) : new Map(),
    journeys,
    running: new Set((fleet?.going ? fleet : readLockHolder(repository.records))?.tasks),
  });
  const hasOthers = others.entries.length + others.journeys.length > 0;
  const branches = hasOthers ? await repository.listTaskBranches() : [];
  return withAliases(statuses, [...entries, ...proposed], { ...others, branches });
}

/** For display only. A run needs each title as it is written, to find the task's line in the backlog. */
export function withMaskedTitle<Named extends WithTask>(named: Named): Named {
  return { ...named, task: { ...named.task, title: mask(named.task.title) } };
}

/** As `withMaskedTitle`, with one search for secrets in place of one for each task. */
export function withMaskedTitles<Named extends WithTask>(all: readonly Named[]): Named[] {
  const titles = mask(all.map(({ task }) => task.title));
  return all.map((named, index) =>
    titles[index] === named.task.title ? named : { ...named, task: { ...named.task, title: titles[index] } },
  );
}

const MAX_LISTED = 10;

/**
 * Finds a task by its id, its title, or the start of either. Throws an InputError that lists the tasks if the name fits
 * several. Where an unknown name starts something new, pass `prefixes: false`.
 */
export function findTask<Named extends WithTask>(
  all: readonly Named[],
  name: string,
  options?: { prefixes: boolean },
): Named | undefined {
  const found = tasksNamed(all, name, options);
  if (found.length <= 1) return found[0];
  const shown = withMaskedTitles(found.slice(0, MAX_LISTED)).map(
    ({ task }) => `${task.id} (${oneLine(task.title, 60)})`,
  );
  const more = found.length > MAX_LISTED ? ` and ${found.length - MAX_LISTED} more` : "";
  throw new InputError({
    cause: `"${name}" fits ${found.length} tasks: ${shown.join(", ")}${more}.`,
    fix: "Give more of the id.",
  });
}

/** As `findTask`, but for an unknown name it throws an InputError that suggests the nearest id. */
export function requireTask<Named extends WithTask>(all: readonly Named[], name: string): Named {
  const found = findTask(all, name);
  if (found) return found;
  const ids = [...new Set(all.map(({ task }) => task.id))];
  throw new InputError({
    cause: `There is no task "${name}".`,
    fix: ids.length > 0 ? suggest(name, ids) : "`lineage status` lists the tasks.",
  });
}

/** The backlog that the configuration names. Null if it names none. */
function backlogSourceOf(
  { root, records }: Repository,
  config: Config,
  host: Workspace["openHost"],
  notice: (text: string) => void,
): BacklogSource | null {
  const { backlog, issues, backlogCommand, ownBacklog } = config;
  if (ownBacklog) return ownBacklog;
  if (issues) return createIssueSource(host, issues);
  if (backlogCommand !== null)
    return createCommandSource({
      line: backlogCommand,
      directory: root,
      timeoutSeconds: config.timeoutSeconds,
      registry: processRegistryFolder(records),
      isTrusted: () => isTrustedCommand(records, backlogCommand),
    });
  if (backlog === null) return null;
  if (isManagedByBeads(join(root, backlog)))
    return createBeadsSource(root, backlog, () => isTrustedCommand(records, BEADS_COMMAND), notice);
  const fix = isBeadsExport(backlog)
    ? "Put `bd` on PATH and give this clone a database with `bd bootstrap`, or correct the path."
    : "Create it, or correct the path. It starts at the repository's root.";
  const missing = (): InputError =>
    new InputError(config.complaint(["backlog"], `There is no file ${backlog}.`, fix));
  const { readAs } = config;
  const requireChosen = ({ readings }: ParsedBacklog): void => {
    const refusal = readAs && config.defines(["read_as"]) && describeRefusedChoice(backlog, readAs, readings);
    if (refusal) throw new InputError(config.complaint(["read_as"], refusal.cause, refusal.fix));
  };
  return openFileSource({ root, path: backlog, readAs, missing, requireChosen });
}
