/** Performs one turn: writes its prompt, runs the agent, and undoes what a read-only one changed. */
import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { TurnAction } from "../../core/actions.ts";
import type { Fact } from "../../core/events.ts";
import { isPause } from "../../core/journey/pauses.ts";
import { type Journey, sessionNamed, visitNumbered } from "../../core/journey/state.ts";
import { type AgentStep, isAgentStep, stepNamed } from "../../core/line.ts";
import { LOG_FOLDER } from "../../core/log/entry.ts";
import { type Access, accessOf } from "../../core/memory/telling.ts";
import { listed } from "../../core/text.ts";
import type { Turn } from "../../core/turn.ts";
import { totalTokens } from "../../core/usage.ts";
import { composePrompt } from "../../prompts/compose.ts";
import { baseTip, branchIn } from "../../repo/site.ts";
import { saveWork } from "../../repo/worktree/save.ts";
import type { Worktree } from "../../repo/worktree/worktree.ts";
import { type OutputKind, outputFile, type Run } from "../context.ts";
import { Activity } from "./activity.ts";
import { promptInputOf } from "./prompt.ts";
import { killedTurn, spendingIn } from "./spending.ts";
import { worktreeOf } from "./task-worktree.ts";

/** `record` journals a fact in the middle of the action. `allowance` is what the run has left, in dollars. */
export async function takeTurn(
  run: Run,
  journey: Journey,
  action: TurnAction,
  record: (fact: Fact) => void,
  allowance = Infinity,
): Promise<Fact> {
  const visit = visitNumbered(journey, action.visit);
  const branch = branchIn(run, journey.task.id, visit.approach);
  const output = (kind: OutputKind): string =>
    outputFile(run.repository.records, journey, visit.number, visit.turns.length + 1, kind);
  const agent = visit.assignee ? run.agents.get(visit.assignee.agent) : undefined;
  const scratch = join(run.worktrees.folder, "files", `${journey.id}-${visit.number}`);
  // A run was killed during this turn. Its agent has been stopped, and its edits saved.
  if (visit.turnBegun) {
    const { worktree } = await worktreeOf(run, journey, visit);
    const work = visit.work ? await worktree.workSince(visit.work.base) : undefined;
    mkdirSync(scratch, { recursive: true, mode: 0o700 });
    const turn = await killedTurn(output("spent.json"), agent, {
      session: visit.session ?? "",
      began: visit.turnBegun,
      model: visit.assignee?.model,
      directory: worktree.path,
      scratch,
      ledger: run.ledger,
      prices: run.prices,
    });
    return { type: "turn-ended", visit: visit.number, turn, work };
  }
  const step = stepNamed(run.config.line, visit.step);
  if (!step || !isAgentStep(step) || !agent || !visit.work) {
    return {
      type: "broke",
      visit: visit.number,
      reason: `lineage.yaml no longer has the step "${visit.step}" with the agent that began it`,
    };
  }

  const { worktree } = await worktreeOf(run, journey, visit);
  const entries = await run.log.all(await baseTip(run));
  const { input, files } = await promptInputOf(run, {
    journey,
    visit,
    step,
    action,
    entries,
    reportsBy: agent.reportsBy,
    directory: worktree.path,
    scratch,
  });
  const prompt = composePrompt(run.config.templates, input);
  // A report that a killed turn left there has been counted.
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch, { recursive: true, mode: 0o700 });
  for (const [path, text] of [...files, [output("prompt.md"), run.secrets.maskNow(prompt)] as const]) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, text, { mode: 0o600 });
  }

  const { start } = action;
  const access = accessOf(step, visit);
  const session = start.how === "resume" ? start.session : randomUUID();
  const source = start.how === "new" ? undefined : sessionNamed(journey, start.session);
  const before = access === "edit" ? null : await worktree.head();
  run.signal.throwIfAborted();
  if (access === "edit") worktree.editing = { branch, base: visit.work.base };
  record({ type: "turn-started", visit: visit.number, session, directory: worktree.path });

  const noteSpending = spendingIn(output("spent.json"));
  const activity = new Activity((text) =>
    run.onProgress({
      type: "activity",
      task: journey.task.id,
      visit: visit.number,
      text: run.secrets.maskNow(text.slice(0, 2000)),
    }),
  );
  let leading = visit.approach !== undefined && !visit.warmed;
  const capped = allowance < (action.budget.usd ?? Infinity);
  const taken = await agent.turn({
    ...visit.assignee,
    task: journey.task.id,
    step: step.name,
    kind: step.kind,
    prompt,
    start,
    session,
    runningTotal: source?.runningTotal,
    source,
    budget: capped ? { ...action.budget, usd: allowance } : action.budget,
    directory: worktree.path,
    scratch,
    access,
    allow: allowedFor(run, step, access),
    hidden: [
      ...hiddenFrom(run, worktree, access),
      ...(source && source.directory !== worktree.path ? [source.directory] : []),
    ],
    mcp: step.mcp,
    env: {
      LINEAGE_SLOT: String(worktree.slot),
      LINEAGE_TASK: journey.task.id,
      LINEAGE_STEP: step.name,
      LINEAGE_APPROACH: visit.approach,
    },
    log: output("log"),
    ledger: run.ledger,
    signal: run.signal,
    prices: run.prices,
    onActivity: (text) => activity.take(text),
    onKnown: noteSpending,
    onResponse(usage) {
      run.onProgress({ type: "spending", task: journey.task.id, visit: visit.number, usage });
      if (leading) record({ type: "cache-warmed", visit: visit.number });
      leading = false;
    },
  });
  activity.close();
  // The run's cap is no failure of the visit's.
  const paused = capped && taken.end.kind === "over-budget" && taken.end.limit === "usd";
  const turn: Turn = paused ? { ...taken, end: { kind: "interrupted" } } : taken;
  if (turn.usage.usd !== null || totalTokens(turn.usage) > 0) noteSpending(turn);
  worktree.unlock();
  rmSync(scratch, { recursive: true, force: true });
  if (step.budget.usd !== undefined && turn.usage.usd === null && turn.requests > 0) {
    run.notice(
      `The dollar budget of "${step.name}" cannot be kept, since its agent's cost is unknown. Set the step's \`model\`, and its price under \`prices\`.`,
    );
  }
  const ended = { type: "turn-ended", visit: visit.number, turn } as const;
  if (!worktree.exists())
    return {
      ...ended,
      turn: { ...turn, end: { kind: "crashed", cause: "Its worktree was deleted while it worked" } },
    };
  if (before !== null)
    return { ...ended, turn: { ...turn, touched: await undoChanges(worktree, branch, before) } };
  if (!isPause(turn.end)) return ended;
  // A commit of what the session leaves lets it be told, after the pause, what others have changed.
  const { work, setAside } = await saveWork(worktree, branch, visit.work.base, { takeOut: false });
  if (setAside.length > 0) run.notice(`Kept out of git, in ${run.repository.gitFolder}: ${listed(setAside)}`);
  return { ...ended, work };
}

function allowedFor({ config }: Run, step: AgentStep, access: Access): string[] {
  if (access === "sealed") return [...step.allow];
  const own = access === "edit" ? [config.test, config.setup] : [config.test];
  return [...own.filter((command) => command !== null), ...config.allow, ...step.allow];
}

function hiddenFrom({ repository, config, worktrees }: Run, worktree: Worktree, access: Access): string[] {
  const others = worktrees.othersThan(worktree);
  if (access !== "sealed") return [repository.records, ...others];
  // The author's reports are in the work log and the summary, and its messages in git's own files.
  const reports = [worktree.path, repository.root].flatMap((checkout) => [
    join(checkout, LOG_FOLDER),
    join(checkout, config.notes),
  ]);
  return [repository.gitFolder, ...others, ...reports];
}

async function undoChanges(worktree: Worktree, branch: string, commit: string): Promise<string[]> {
  const { git } = worktree;
  const head = await worktree.head();
  const touched = [
    ...(await worktree.dirtyFiles()),
    ...(head === commit ? [] : await git.changedBetween(commit, "HEAD")),
  ];
  if (touched.length > 0 || head !== commit || (await git.branch()) !== branch) {
    await worktree.switchTo({ branch, commit });
    await worktree.sweep({ ignored: false });
  }
  return touched;
}
