/** Performs one turn: writes its prompt, runs the agent, and undoes what a read-only one changed. */
import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Access } from "../agents/agent.ts";
import type { TurnAction } from "../core/actions.ts";
import type { Fact } from "../core/events.ts";
import { type Journey, sessionNamed, type Visit, visitNumbered } from "../core/journey/state.ts";
import { type AgentStep, edits, isAgentStep, stepNamed } from "../core/line.ts";
import { LOG_FOLDER } from "../core/log/entry.ts";
import { branchOf } from "../core/task.ts";
import { bareTurn } from "../core/turn.ts";
import { composePrompt } from "../prompts/compose.ts";
import { moveBranch } from "../repo/save.ts";
import { baseTip } from "../repo/site.ts";
import type { Worktree } from "../repo/worktree.ts";
import { outputFile, type Run } from "./context.ts";
import { draftOf } from "./draft.ts";
import { worktreeOf } from "./task-worktree.ts";

/** `record` journals a fact in the middle of the action. */
export async function takeTurn(
  run: Run,
  journey: Journey,
  action: TurnAction,
  record: (fact: Fact) => void,
): Promise<Fact> {
  const visit = visitNumbered(journey, action.visit);
  // A run was killed during this turn. Its agent has been stopped, and its edits saved.
  if (visit.turnBegun)
    return { type: "turn-ended", visit: visit.number, turn: bareTurn({ kind: "interrupted" }) };
  const step = stepNamed(run.config.line, visit.step);
  const agent = visit.worker && run.agents.get(visit.worker.agent);
  if (!step || !isAgentStep(step) || !agent || !visit.work) {
    return {
      type: "broke",
      visit: visit.number,
      reason: `lineage.yaml no longer has the step "${visit.step}" with the agent that began it`,
    };
  }

  const { worktree } = await worktreeOf(run, journey, visit);
  const branch = branchOf(journey.task.id, visit.approach);
  const scratch = join(run.worktrees.folder, "files", `${journey.id}-${visit.number}`);
  const entries = await run.log.all(await baseTip(run));
  const { draft, files } = await draftOf(run, {
    journey,
    visit,
    step,
    action,
    entries,
    reportsBy: agent.reportsBy,
    directory: worktree.path,
    scratch,
  });
  const prompt = composePrompt(run.config.templates, draft);
  const output = (kind: "log" | "prompt.md"): string =>
    outputFile(run.repository.records, journey, visit.number, visit.turns.length + 1, kind);
  mkdirSync(scratch, { recursive: true, mode: 0o700 });
  for (const [path, text] of [...files, [output("prompt.md"), prompt] as const]) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, text, { mode: 0o600 });
  }

  const { start } = action;
  const access = accessOf(step, visit);
  const session = start.how === "resume" ? start.session : randomUUID();
  const source = start.how === "new" ? undefined : sessionNamed(journey, start.session);
  const before = access === "edit" ? null : await worktree.git.run(["rev-parse", "HEAD"]);
  run.signal.throwIfAborted();
  if (access === "edit") worktree.editing = { branch, base: visit.work.base };
  record({ type: "turn-started", visit: visit.number, session, directory: worktree.path });

  let leading = visit.approach !== undefined && !visit.warmed;
  const turn = await agent.turn({
    ...visit.worker,
    task: journey.task.id,
    step: step.name,
    kind: step.kind,
    prompt,
    start,
    session,
    runningTotal: source?.runningTotal,
    source,
    budget: action.budget,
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
    onActivity: (text) => run.onProgress({ type: "activity", visit: visit.number, text }),
    onResponse(usage) {
      run.onProgress({ type: "spending", visit: visit.number, usage });
      if (leading) record({ type: "cache-warmed", visit: visit.number });
      leading = false;
    },
  });
  rmSync(scratch, { recursive: true, force: true });
  const touched = before === null ? undefined : await undoChanges(worktree, branch, before);
  return { type: "turn-ended", visit: visit.number, turn: { ...turn, touched } };
}

/** A review is sealed unless its line asks for a fresh or briefed reviewer in so many words. */
function accessOf(step: AgentStep, { memory }: Visit): Access {
  if (edits(step.kind)) return "edit";
  const open = memory?.used === "fresh" || memory?.used === "brief";
  return memory?.used === "cold" || (step.kind === "review" && !open) ? "sealed" : "read";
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
  const [head, ref] = (await git.run(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"])).split("\n");
  const touched = [
    ...(await worktree.dirtyFiles()),
    ...(head === commit ? [] : await git.changedBetween(commit, "HEAD")),
  ];
  if (touched.length > 0 || head !== commit || ref !== `refs/heads/${branch}`) {
    await moveBranch(worktree, branch, commit);
    await worktree.sweep({ ignored: false });
  }
  return touched;
}
