/** The commands as methods. Each checks its arguments, and calls what the command calls. */
import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { HumanDecision } from "../../core/events.ts";
import { adviseOn } from "../../cost/advice/advise.ts";
import { openPlace } from "../../cost/advice/place.ts";
import { timeSince } from "../../cost/audit/local-time.ts";
import { correctionsOf } from "../../cost/core/advice/question.ts";
import { type Checkout, openCheckout } from "../../handoff/checkout.ts";
import { draftSchema } from "../../handoff/core/draft.ts";
import { exitOf } from "../../handoff/exit.ts";
import { pickUp } from "../../handoff/pickup.ts";
import { recordHandoff } from "../../handoff/record.ts";
import type { Given } from "../../project/config/given.ts";
import { InputError } from "../../system/input-error.ts";
import { Secrets } from "../../system/secrets/secrets.ts";
import { adviceJson } from "./advice.ts";
import { checked, OPTIONS, text } from "./arguments.ts";
import { readAudit } from "./audit.ts";
import type { Caller } from "./caller.ts";
import { embeddedRun } from "./embedded-run.ts";
import { jsonOf } from "./json.ts";
import { ownAgent } from "./own-agent.ts";
import { ownBacklog } from "./own-backlog.ts";
import { dryRunJson, foreseeRun } from "./run.ts";
import { readStatus, statusJson } from "./status.ts";
import { stopRun } from "./stop.ts";
import { readTasks, tasksJson } from "./tasks.ts";
import { readTrees, treeJson } from "./tree.ts";
import type { Lineage, LineageOptions } from "./types/lineage.ts";
import type { Versioned } from "./types/results.ts";
import { retryParked, sayWord } from "./words.ts";

export function lineageFor(opening: LineageOptions): Lineage {
  const caller = callerOf(opening);
  const secrets = new Secrets(process.env);
  const result = <Fields extends object>(fields: Fields): Fields & Versioned =>
    JSON.parse(jsonOf(fields, secrets)) as Fields & Versioned;
  const say = async <Spoken extends HumanDecision>(
    task: string,
    word: Spoken,
  ): Promise<Versioned & { task: string; recorded: Spoken["type"] }> =>
    result((await sayWord(caller, checked("task", text, task), word)).json);

  return {
    async run(options = {}) {
      checked("options", OPTIONS.run, options);
      return result(await embeddedRun(caller, options, secrets, opening.backlog));
    },
    async dryRun(options = {}) {
      return result(dryRunJson(await foreseeRun(caller, checked("options", OPTIONS.dryRun, options))));
    },
    async stop(options = {}) {
      return result(await stopRun(caller, checked("options", OPTIONS.stop, options).now ?? false));
    },
    async status() {
      return result(statusJson(await readStatus(caller)));
    },
    async tree(options = {}) {
      return result(treeJson(await readTrees(caller, checked("options", OPTIONS.tree, options).task)));
    },
    async tasks(options = {}) {
      return result(tasksJson(await readTasks(caller, checked("options", OPTIONS.tasks, options).file)));
    },
    approve: (task) => say(task, { type: "approved" }),
    reject: async (task, options) =>
      say(task, { type: "rejected", ...checked("options", OPTIONS.reject, options) }),
    retry: (task) => say(task, { type: "retried" }),
    retryAll: async () => result((await retryParked(caller)).json),
    async check(options = {}) {
      checked("options", OPTIONS.check, options);
      return result(await byHand(caller, options.signal, exitOf));
    },
    async handoff(report, options = {}) {
      const { task, commit } = checked("options", OPTIONS.handoff, options);
      const draft = checked("report", draftSchema, report);
      return result(
        await byHand(caller, options.signal, (checkout) => recordHandoff(checkout, { draft, task, commit })),
      );
    },
    async pickup(options = {}) {
      const { task } = checked("options", OPTIONS.pickup, options);
      return result(await byHand(caller, options.signal, (checkout) => pickUp(checkout, task)));
    },
    async advise(options = {}) {
      const { session, ...corrections } = checked("options", OPTIONS.advise, options);
      const place = await openPlace(caller.directory, caller);
      return result(adviceJson(await adviseOn(place, session, correctionsOf(corrections))));
    },
    async audit(options = {}) {
      checked("options", OPTIONS.audit, options);
      const since =
        typeof options.since === "string" ? await timeSince(options.since) : options.since?.getTime();
      return result(await readAudit(caller, { ...options, since }));
    },
  };
}

function callerOf(options: LineageOptions): Caller {
  checked("options", OPTIONS.open, options);
  const { config, agents = {}, backlog, onNotice = () => {} } = options;
  const directory = resolve(options.directory);
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError({ cause: `There is no folder ${directory}.`, fix: "Correct `directory`." });
  const own = Object.entries(agents).map(([name, agent]) => [name, ownAgent(agent)] as const);
  const given: Given = { config, agents: Object.fromEntries(own), backlog: backlog && ownBacklog(backlog) };
  const givesAny = config !== undefined || backlog !== undefined || own.length > 0;
  return { directory: realpathSync(directory), notice: onNotice, given: givesAny ? given : undefined };
}

/** A call from code consents to the configuration's commands, as typing one does. */
async function byHand<Result>(
  caller: Caller,
  signal: AbortSignal | undefined,
  work: (checkout: Checkout) => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted();
  try {
    return await work(await openCheckout(caller.directory, { ...caller, typed: true, signal }));
  } catch (error) {
    throw signal?.aborted ? signal.reason : error;
  }
}
