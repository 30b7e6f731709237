/** Performs one turn: writes its prompt, runs the agent, and settles what it leaves in the worktree. */
import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent, TurnRequest } from "../../agents/agent.ts";
import type { TurnAction } from "../../core/actions.ts";
import type { Fact } from "../../core/events.ts";
import { isPause } from "../../core/journey/pauses.ts";
import { type Journey, sessionNamed, type Visit, visitNumbered } from "../../core/journey/state.ts";
import { type AgentStep, stepNamed } from "../../core/line.ts";
import { accessOf } from "../../core/memory/prompt-parts.ts";
import { commandSeconds } from "../../core/memory/test-time.ts";
import { isAgentStep, isReview } from "../../core/steps/kinds.ts";
import type { Work } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import type { Turn } from "../../core/turn.ts";
import { totalTokens } from "../../core/usage.ts";
import { composePrompt } from "../../project/prompts/compose.ts";
import { watchCheckout } from "../../repo/checkout-watch.ts";
import { branchIn, readBaseTip } from "../../repo/context.ts";
import { saveEdits } from "../../repo/worktree/save.ts";
import type { Worktree } from "../../repo/worktree/worktree.ts";
import { isReviewCopy } from "../../repo/worktree/worktrees.ts";
import { mask } from "../../system/secrets/mask.ts";
import { type OutputKind, outputFile, type Run } from "../context.ts";
import { allowedFor, hiddenFrom, undoChanges } from "./access.ts";
import { gatherPromptInput } from "./prompt.ts";
import { createSpendingRecorder, recoverKilledTurn } from "./spending.ts";
import { ensureWorktree } from "./task-worktree.ts";

/** A turn that is due, and where it takes place. */
interface DueTurn {
  run: Run;
  journey: Journey;
  visit: Visit;
  action: TurnAction;
  worktree: Worktree;
  /** A folder for the files that pass between the harness and the agent. It lasts for one turn. */
  scratch: string;
}

/** A turn for which an agent is to be called. */
type AgentCall = DueTurn & { step: AgentStep; agent: Agent };

type Told = Pick<TurnRequest, "prompt" | "keeps">;

/** `record` journals a fact in the middle of the action. `allowance` is what the run has left, in dollars. */
export async function takeTurn(
  run: Run,
  journey: Journey,
  action: TurnAction,
  record: (fact: Fact) => void,
  allowance = Infinity,
): Promise<Fact> {
  const visit = visitNumbered(journey, action.visit);
  const step = stepNamed(run.config.line, visit.step);
  const agent = visit.assignee ? run.agents.get(visit.assignee.agent) : undefined;
  const scratch = join(run.worktrees.folder, "files", `${journey.id}-${visit.number}`);
  const setup = await ensureWorktree(run, journey, visit);
  const { worktree } = setup;
  const place = { run, journey, visit, action, worktree, scratch };
  const ended = (turn: Turn, work?: Work): Fact => ({ type: "turn-ended", visit: visit.number, turn, work });
  // A run was killed during this turn. Its agent has been stopped, and its edits saved.
  if (visit.turnBegun) {
    const work = visit.work ? await worktree.readWorkSince(visit.work.base) : undefined;
    return ended(await recoverTurn(place, agent, visit.turnBegun), work);
  }
  if (!step || !isAgentStep(step) || !agent || !visit.work) {
    const reason = `lineage.yaml no longer has the step "${visit.step}" with the agent that began it`;
    return { type: "broke", visit: visit.number, reason };
  }

  const callIn = async (where: Worktree, beforehand = (): void => {}): Promise<Turn> => {
    const call = { ...place, worktree: where, step, agent };
    const told = await writePrompt(call);
    run.signal.throwIfAborted();
    beforehand();
    const turn = await runAgent(call, told, record, allowance);
    rmSync(scratch, { recursive: true, force: true });
    return turn;
  };
  const { base } = visit.work;
  // Some agents cannot take a session to another folder.
  const sessionMustStay =
    !agent.abilities.move &&
    action.start.how !== "new" &&
    sessionNamed(journey, action.start.session)?.directory === worktree.path;
  if (run.config.sandbox && isReview(step.kind) && !sessionMustStay)
    return ended(await run.worktrees.withReviewCopy(setup, base, callIn));

  const branch = branchIn(run, journey.task, visit.approach);
  const edits = accessOf(step, visit) === "edit";
  await setup.resume();
  await worktree.sync.updateClone();
  const changedInCheckout = edits && !run.config.sandbox ? await watchCheckout(run) : undefined;
  const taken = await callIn(worktree, () => {
    if (edits) worktree.editing = { branch, base };
  });
  const inCheckout = (await changedInCheckout?.()) ?? [];
  const turn = inCheckout.length > 0 ? { ...taken, inCheckout } : taken;

  if (!worktree.exists())
    return ended({ ...turn, end: { kind: "crashed", cause: "Its clone was deleted while it worked" } });
  worktree.removeLocks();
  if (!edits) return ended({ ...turn, touched: await undoChanges(worktree) });
  await worktree.sync.importFromClone(branch);
  // A paused session's edits are committed, so that it can be told afterwards what others have changed since.
  return ended(turn, isPause(turn.end) ? await saveEdits(worktree, branch, base) : undefined);
}

function outputPath({ run, journey, visit }: DueTurn, kind: OutputKind): string {
  return outputFile(run.repository.records, journey, visit.number, visit.turns.length + 1, kind);
}

function recoverTurn(place: DueTurn, agent: Agent | undefined, began: string): Promise<Turn> {
  const { run, visit, worktree, scratch } = place;
  mkdirSync(scratch, { recursive: true, mode: 0o700 });
  return recoverKilledTurn(outputPath(place, "spent.json"), agent, {
    session: visit.session ?? "",
    began,
    model: visit.assignee?.model,
    directory: worktree.path,
    scratch,
    processes: run.processes,
    prices: run.prices,
  });
}

/** Returns what the agent is told. It writes the files that the prompt names, and a masked copy for `logs`. */
async function writePrompt(call: AgentCall): Promise<Told> {
  const { run, journey, visit, step, action, agent, worktree, scratch } = call;
  const entries = await run.log.readAll(await readBaseTip(run));
  const known = {
    slot: worktree.slot,
    throwaway: isReviewCopy(worktree),
    baseTestSeconds: run.baseTestSeconds,
    journeys: run.journal.history.whole,
  };
  const where = { reportsBy: agent.reportsBy, directory: worktree.path, scratch, ...known };
  const { input, files, keeps } = await gatherPromptInput(run, {
    journey,
    visit,
    step,
    action,
    entries,
    ...where,
  });
  const prompt = composePrompt(run.config.templates, input);
  // Any report that a killed turn left in the folder has already been read.
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch, { recursive: true, mode: 0o700 });
  for (const [path, content] of [...files, [outputPath(call, "prompt.md"), mask(prompt)] as const]) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if (typeof content === "string") writeFileSync(path, content, { mode: 0o600 });
    else await content();
  }
  return { prompt, keeps };
}

async function runAgent(
  call: AgentCall,
  told: Told,
  record: (fact: Fact) => void,
  allowance: number,
): Promise<Turn> {
  const { run, journey, visit, step, action, agent, worktree, scratch } = call;
  const { start } = action;
  const access = accessOf(step, visit);
  const session = start.how === "resume" ? start.session : randomUUID();
  const source = start.how === "new" ? undefined : sessionNamed(journey, start.session);
  const answers = journey.answers.length || undefined;
  record({ type: "turn-started", visit: visit.number, session, directory: worktree.path, answers });

  const about = { task: journey.task.id, visit: visit.number };
  const noteSpending = createSpendingRecorder(outputPath(call, "spent.json"));
  const activity = [
    new ActivityThrottle(SHOW_MS, (text) =>
      run.onProgress({ type: "activity", ...about, text: text.slice(0, 2000) }),
    ),
    new ActivityThrottle(NOTE_MS, (text) => noteSpending({ activity: oneLine(mask(text), 200) })),
  ];
  let leading = visit.approach !== undefined && !visit.warmed;
  const capped = allowance < (action.budget.usd ?? Infinity);
  const taken = await agent.turn({
    ...visit.assignee,
    task: journey.task.id,
    step: step.name,
    kind: step.kind,
    ...told,
    start,
    session,
    runningTotal: source?.runningTotal,
    source,
    budget: capped ? { ...action.budget, usd: allowance } : action.budget,
    commandSeconds: commandSeconds(run.config, start, {
      journey,
      baseTestSeconds: run.baseTestSeconds,
      journeys: run.journal.history.whole,
    }),
    tokensCapped: run.limits.budget.tokenCap !== null,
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
      ...worktree.variables,
      LINEAGE_TASK: journey.task.id,
      LINEAGE_STEP: step.name,
      LINEAGE_APPROACH: visit.approach,
    },
    log: outputPath(call, "log"),
    processes: run.processes,
    signal: run.signal,
    prices: run.prices,
    onActivity(text) {
      for (const throttle of activity) throttle.take(text);
    },
    onKnown: noteSpending,
    onNotice: run.notice,
    onResponse(usage) {
      run.onProgress({ type: "spending", ...about, usage });
      if (leading) record({ type: "cache-warmed", visit: visit.number });
      leading = false;
    },
  });
  for (const throttle of activity) throttle.close();
  // Reaching the run's budget pauses the visit. It does not count against the visit's own budget.
  const paused = capped && taken.end.kind === "over-budget" && taken.end.limit === "usd";
  const turn: Turn = paused ? { ...taken, end: { kind: "interrupted" } } : taken;
  if (turn.usage.usd !== null || totalTokens(turn.usage) > 0) noteSpending(turn);
  if (step.budget.usd !== undefined && turn.usage.usd === null && turn.requests > 0) {
    run.notice(
      `The dollar budget of "${step.name}" cannot be enforced, since its agent's cost is unknown. Set the step's \`model\`, and its price under \`prices\`.`,
    );
  }
  return turn;
}

/** How often an agent's activity goes to the terminal, and to the file that the page reads. */
const [SHOW_MS, NOTE_MS] = [100, 1000];

/** Passes on what an agent is doing no faster than a person can read it. An agent may print without end. */
class ActivityThrottle {
  readonly #intervalMs: number;
  readonly #show: (text: string) => void;
  #timer: NodeJS.Timeout | undefined;
  #waiting: string | undefined;

  constructor(intervalMs: number, show: (text: string) => void) {
    this.#intervalMs = intervalMs;
    this.#show = show;
  }

  take(text: string): void {
    this.#waiting = text;
    if (!this.#timer) this.#pass();
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  #pass(): void {
    const text = this.#waiting;
    this.#waiting = undefined;
    this.#timer = text === undefined ? undefined : setTimeout(() => this.#pass(), this.#intervalMs);
    if (text !== undefined) this.#show(text);
  }
}
