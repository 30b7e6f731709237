/** The commands as methods. Each checks its arguments, and calls what the command calls. */
import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { HumanDecision } from "../../core/events.ts";
import { adviseOn } from "../../cost/advice/advise.ts";
import { openAdviceContext } from "../../cost/advice/context.ts";
import { parseSince } from "../../cost/audit/local-time.ts";
import { correctionsOf } from "../../cost/core/advice/question.ts";
import { type Checkout, openCheckout } from "../../handoff/checkout.ts";
import { draftSchema } from "../../handoff/core/draft.ts";
import { runExitCheck } from "../../handoff/exit.ts";
import { pickUp } from "../../handoff/pickup.ts";
import { recordHandoff } from "../../handoff/record.ts";
import { searchLog } from "../../handoff/search.ts";
import type { EmbeddedSettings } from "../../project/config/embedded.ts";
import { openWorkspaceToRead } from "../../project/workspace.ts";
import { newAnswer } from "../../runner/decisions.ts";
import { InputError } from "../../system/input-error.ts";
import { adviceJson } from "./advice.ts";
import { checkArgument, OPTIONS, text } from "./arguments.ts";
import { readAudit } from "./audit.ts";
import type { Caller } from "./caller.ts";
import { retryParked, submitDecision } from "./decisions.ts";
import { runEmbedded } from "./embedded-run.ts";
import { jsonOf } from "./json.ts";
import { ownAgent } from "./own-agent.ts";
import { ownBacklog } from "./own-backlog.ts";
import { revertLanded } from "./revert.ts";
import { dryRunJson, planRun } from "./run.ts";
import { dismissItems, readStatus, statusJson } from "./status.ts";
import { stopRun } from "./stop.ts";
import { submitWork, takeOver } from "./take-over.ts";
import { readTasks, tasksJson } from "./tasks.ts";
import { readTrees, treeJson } from "./tree.ts";
import type { Lineage, LineageOptions } from "./types/lineage.ts";
import type { Versioned } from "./types/results.ts";

export function createLineage(openOptions: LineageOptions): Lineage {
  const caller = createCaller(openOptions);
  const result = <Fields extends object>(fields: Fields): Fields & Versioned =>
    JSON.parse(jsonOf(fields)) as Fields & Versioned;
  const decide = async <Decision extends HumanDecision>(
    task: string,
    decision: Decision,
  ): Promise<Versioned & { task: string; recorded: Decision["type"] }> =>
    result((await submitDecision(caller, checkArgument("task", text, task), decision)).json);

  return {
    async run(options = {}) {
      checkArgument("options", OPTIONS.run, options);
      return result(await runEmbedded(caller, options, openOptions.backlog));
    },
    async dryRun(options = {}) {
      return result(dryRunJson(await planRun(caller, checkArgument("options", OPTIONS.dryRun, options))));
    },
    async stop(options = {}) {
      return result(await stopRun(caller, checkArgument("options", OPTIONS.stop, options).now ?? false));
    },
    async status() {
      return result(statusJson(await readStatus(caller)));
    },
    async tree(options = {}) {
      return result(treeJson(await readTrees(caller, checkArgument("options", OPTIONS.tree, options).task)));
    },
    async tasks(options = {}) {
      return result(tasksJson(await readTasks(caller, checkArgument("options", OPTIONS.tasks, options))));
    },
    answer: async (task, answer) => decide(task, newAnswer(checkArgument("text", text, answer))),
    dismiss: async (names) => result(await dismissItems(caller, checkArgument("names", text.array(), names))),
    approve: async (task, options = {}) =>
      decide(task, { type: "approved", ...checkArgument("options", OPTIONS.approve, options) }),
    reject: async (task, options) =>
      decide(task, { type: "rejected", ...checkArgument("options", OPTIONS.reject, options) }),
    retry: (task) => decide(task, { type: "retried" }),
    retryAll: async () => result((await retryParked(caller)).json),
    async take(task, options = {}) {
      checkArgument("options", OPTIONS.take, options);
      const request = { name: checkArgument("task", text, task), signal: options.signal };
      return result((await cancellably(options.signal, () => takeOver(caller, request))).json);
    },
    async submit(task, options = {}) {
      const words = checkArgument("options", OPTIONS.submit, options);
      const request = { ...words, name: checkArgument("task", text, task), signal: options.signal };
      return result((await cancellably(options.signal, () => submitWork(caller, request))).json);
    },
    async revert(task, options) {
      const { why } = checkArgument("options", OPTIONS.revert, options);
      const { signal } = options;
      const request = { name: checkArgument("task", text, task), why, signal };
      return result(await cancellably(signal, () => revertLanded(caller, request)));
    },
    async check(options = {}) {
      checkArgument("options", OPTIONS.check, options);
      return result(await withCheckout(caller, options.signal, runExitCheck));
    },
    async handoff(report, options = {}) {
      const { task, commit } = checkArgument("options", OPTIONS.handoff, options);
      const draft = checkArgument("report", draftSchema, report);
      return result(
        await withCheckout(caller, options.signal, (checkout) =>
          recordHandoff(checkout, { draft, task, commit }),
        ),
      );
    },
    async pickup(options = {}) {
      const { task } = checkArgument("options", OPTIONS.pickup, options);
      return result(await withCheckout(caller, options.signal, (checkout) => pickUp(checkout, task)));
    },
    async search(words, options = {}) {
      const request = {
        text: checkArgument("text", text, words),
        ...checkArgument("options", OPTIONS.search, options),
      };
      return result(
        await searchLog(await openWorkspaceToRead(caller.directory, caller.notice, caller.embedded), request),
      );
    },
    async advise(options = {}) {
      const { session, ...corrections } = checkArgument("options", OPTIONS.advise, options);
      const place = await openAdviceContext(caller.directory, caller);
      return result(adviceJson(await adviseOn(place, session, correctionsOf(corrections))));
    },
    async audit(options = {}) {
      checkArgument("options", OPTIONS.audit, options);
      const since =
        typeof options.since === "string" ? await parseSince(options.since) : options.since?.getTime();
      return result(await readAudit(caller, { ...options, since }));
    },
  };
}

function createCaller(options: LineageOptions): Caller {
  checkArgument("options", OPTIONS.open, options);
  const { config, agents = {}, backlog, onNotice = () => {} } = options;
  const directory = resolve(options.directory);
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError({ cause: `There is no folder ${directory}.`, fix: "Correct `directory`." });
  const own = Object.entries(agents).map(([name, agent]) => [name, ownAgent(agent)] as const);
  const embedded: EmbeddedSettings = {
    config,
    agents: Object.fromEntries(own),
    backlog: backlog && ownBacklog(backlog),
  };
  const givesAny = config !== undefined || backlog !== undefined || own.length > 0;
  return { directory: realpathSync(directory), notice: onNotice, embedded: givesAny ? embedded : undefined };
}

/**
 * Runs `work` on the checkout. A library call is consent to run the configuration's commands, as typing a
 * command is.
 */
function withCheckout<Result>(
  caller: Caller,
  signal: AbortSignal | undefined,
  work: (checkout: Checkout) => Promise<Result>,
): Promise<Result> {
  return cancellably(signal, async () =>
    work(await openCheckout(caller.directory, { ...caller, typed: true, signal })),
  );
}

/** Once the signal is aborted, any failure of `work` rejects with the signal's reason. */
async function cancellably<Result>(
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted();
  try {
    return await work();
  } catch (error) {
    throw signal?.aborted ? signal.reason : error;
  }
}
