/**
 * `lineage doctor`: tries all that a run depends on, and spends no tokens. One fault does not hide the next.
 */

import type { AgentProblem, AgentProfile } from "../agents/agent.ts";
import { createAgent } from "../agents/create.ts";
import { type AgentSettings, HOOKED_AGENTS, PROFILES } from "../agents/registry.ts";
import { describeJoinedTitles } from "../backlog/joined-titles.ts";
import { runCommand } from "../core/human-decision.ts";
import { viasOn } from "../core/line.ts";
import { LOG_BRANCH } from "../core/log/branch.ts";
import { redBaseSteps } from "../core/schedule/repair.ts";
import { agentsOn } from "../core/steps/kinds.ts";
import { count, sentence } from "../core/text.ts";
import type { Abilities } from "../core/turn.ts";
import { findHookAdvice } from "../handoff/install/advice.ts";
import { trust } from "../project/trust.ts";
import { findBase, openWorkspace, type Workspace } from "../project/workspace.ts";
import { readBaseTip } from "../repo/context.ts";
import { findOldSummary } from "../repo/log/record-place.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { worktreesFolder } from "../repo/worktree/folder.ts";
import { checkHost } from "../runner/host.ts";
import { requireLogBranch } from "../runner/log-branch.ts";
import { checkBase } from "../runner/preflight/preflight.ts";
import { MessageRefused } from "../runner/preflight/try-hooks.ts";
import { tryWrap } from "../runner/preflight/try-wrap.ts";
import { type RunnerOptions, withRun } from "../runner/run.ts";
import { InputError } from "../system/input-error.ts";
import { findDefaultSandboxFault, trySandbox } from "../system/sandbox/probe.ts";
import { ATTRIBUTES_FILE, findMissingMark } from "./generated-mark.ts";
import { findBacklog } from "./init/find-backlog.ts";

export interface Diagnosis {
  ok: boolean;
  /** What was found. For a fault, its cause and the next step. */
  detail: string;
}

export interface AgentDiagnosis extends Diagnosis {
  version: string | null;
  abilities: Abilities | null;
  /** Who pays for it. Null when the agent does not say. */
  payer: string | null;
}

export interface Health {
  healthy: boolean;
  checks: Record<"configuration" | "git" | "tests", Diagnosis> &
    Partial<Record<"sandbox" | "wrap" | "hooks" | "proof" | "feedback" | "entries" | "install", Diagnosis>>;
  agents: Record<string, AgentDiagnosis>;
}

const NOT_RUN = { ok: false, detail: "Not run, until the fault above is fixed." };

/** Throws an InputError when there is no repository or valid configuration, since nothing else can then be tried. */
export async function diagnose(options: RunnerOptions): Promise<Health> {
  const workspace = await openWorkspace(options.directory, (text) =>
    options.onProgress?.({ type: "notice", text }),
  );
  const { config, repository } = workspace;
  trust(workspace);
  const configuration = await diagnoseConfig(workspace).catch(faultOf);
  const git = await diagnoseGit(workspace).catch(faultOf);
  const wrap = config.wrap && (await diagnoseWrap(workspace).catch(faultOf));
  const sandbox = config.wrap ? null : await diagnoseSandbox(workspace).catch(faultOf);
  const base = [configuration, git, wrap, sandbox].every((each) => each?.ok !== false)
    ? await diagnoseBase(options)
    : { tests: NOT_RUN };

  const agents: Health["agents"] = {};
  const used = agentsOn(config.line);
  for (const [name, settings] of Object.entries(config.agents)) {
    options.signal?.throwIfAborted();
    if (used.includes(name) || config.defines(["agents", name]))
      agents[name] = await diagnoseAgent(settings, repository.root);
  }
  const [proof, feedback] = [diagnoseProof(workspace), diagnoseFeedback(workspace)];
  const entries = await (config.log === "branch"
    ? diagnoseLogBranch(workspace).catch(faultOf)
    : diagnoseMark(workspace));
  const install = diagnoseInstall(workspace);
  const checks = {
    configuration,
    git,
    ...(wrap && { wrap }),
    ...(sandbox && { sandbox }),
    ...base,
    ...(proof && { proof }),
    ...(feedback && { feedback }),
    ...(entries && { entries }),
    ...(install && { install }),
  };
  return {
    healthy: [...Object.values(checks), ...Object.values(agents)].every(({ ok }) => ok),
    checks,
    agents,
  };
}

function faultOf(error: unknown): Diagnosis {
  if (error instanceof InputError || error instanceof NeedsHumanError)
    return { ok: false, detail: error.message };
  throw error;
}

async function diagnoseConfig({ backlog, config: { line }, repository }: Workspace): Promise<Diagnosis> {
  const unused = backlog === null && findBacklog(repository.root);
  const none = unused
    ? `no backlog (to work ${unused}, add \`backlog: ${unused}\` to lineage.yaml)`
    : "no backlog";
  const tasks = (await backlog?.list()) ?? [];
  const found = backlog === null ? none : `${count(tasks.length, "task")} in ${backlog.name}`;
  const facts = `${found}; the steps are ${line.map(({ name }) => name).join(", ")}`;
  return { ok: true, detail: [facts, describeJoinedTitles(tasks)].filter(Boolean).join("\n") };
}

async function diagnoseGit(workspace: Workspace): Promise<Diagnosis> {
  const { repository } = workspace;
  const base = await findBase(workspace);
  await repository.requireIdentity();
  const facts = [
    await repository.git.run(["--version"]),
    `tasks land on ${base}`,
    await checkHost(workspace, base),
  ];
  return { ok: true, detail: facts.filter(Boolean).join("; ") };
}

/** Having no sandbox is not a fault: a configuration that was valid without one stays valid. */
async function diagnoseSandbox({ config, repository }: Workspace): Promise<Diagnosis> {
  if (config.sandbox) return { ok: true, detail: await trySandbox(config.sandbox, { closely: true }) };
  const fault = await findDefaultSandboxFault(repository, worktreesFolder(repository));
  const advice =
    "off, so agents and their tests run with your rights. Recommended: add `sandbox: true` to lineage.yaml";
  return {
    ok: true,
    detail: fault ? `${advice}, once it can start.\n${fault}` : `${advice}. It works on this machine`,
  };
}

/** Advice for a configuration that has tests and has not chosen. It is no fault. */
function diagnoseProof({ config }: Workspace): Diagnosis | null {
  if (config.test === null || config.defines(["proof"])) return null;
  const detail =
    "only reported, so a change that no test proves can still land unexplained. Recommended: add `proof: require` to lineage.yaml";
  return { ok: true, detail };
}

/** Advice for a configuration that opens pull requests and has not chosen. It is no fault. */
function diagnoseFeedback({ config }: Workspace): Diagnosis | null {
  if (!viasOn(config.line).includes("pr") || config.feedback !== undefined) return null;
  const detail =
    "red checks and reviews go back to the builder only with `run --watch`. Recommended: add `feedback: true` to lineage.yaml";
  return { ok: true, detail };
}

/** Advice about the hooks for work by hand. A run needs none, so even unreadable settings are no fault. */
function diagnoseInstall({ repository }: Workspace): Diagnosis | null {
  const advice = HOOKED_AGENTS.flatMap((agent) => {
    try {
      return findHookAdvice(agent, repository.root);
    } catch (error) {
      return faultOf(error).detail;
    }
  });
  return advice.length > 0 ? { ok: true, detail: advice.join("\n") } : null;
}

/** Advice, and no fault. */
async function diagnoseMark({ repository }: Workspace): Promise<Diagnosis | null> {
  const mark = await findMissingMark(repository);
  if (mark === null) return null;
  const detail = `the work log's files are shown in full in every pull request. Recommended: add \`${mark}\` to ${ATTRIBUTES_FILE}`;
  return { ok: true, detail };
}

async function diagnoseLogBranch(workspace: Workspace): Promise<Diagnosis> {
  const { repository, config } = workspace;
  const tip = await readBaseTip({ repository, base: await findBase(workspace) });
  await requireLogBranch(workspace, tip);
  const sharing =
    config.remote === null ? "`lineage sync` shares" : `each run shares through ${config.remote}`;
  const old = await findOldSummary(workspace, tip);
  const advice = old ? `. The summary block in ${old} is no longer rewritten. Recommended: delete it` : "";
  return { ok: true, detail: `on the branch ${LOG_BRANCH}, which ${sharing}${advice}` };
}

async function diagnoseWrap(workspace: Workspace): Promise<Diagnosis> {
  const detail = (await tryWrap(workspace))?.gitWritable
    ? "commands run under the prefix, but can write git's settings, which lets them escape. Make $LINEAGE_GIT_DIR read-only"
    : "commands run under the prefix, and cannot write git's settings";
  return { ok: true, detail };
}

async function diagnoseBase(options: RunnerOptions): Promise<Pick<Health["checks"], "hooks" | "tests">> {
  try {
    return { tests: await testBase(options) };
  } catch (error) {
    return error instanceof MessageRefused
      ? { hooks: faultOf(error), tests: NOT_RUN }
      : { tests: faultOf(error) };
  }
}

/** Runs the same check of the base that a run begins with, and so takes the run lock. */
function testBase(options: RunnerOptions): Promise<Diagnosis> {
  return withRun(options, async (run, listed) => {
    const red = await checkBase(
      run,
      listed.find(({ done }) => !done),
    );
    if (red) {
      const steps = red.repairable && redBaseSteps(red, runCommand());
      return {
        ok: false,
        detail: [sentence(red.cause), red.output, red.advice, steps].filter(Boolean).join("\n"),
      };
    }
    const { test } = run.config;
    const known = run.baseKnownFailures
      ? `, apart from ${count(run.baseKnownFailures, "known failure")}`
      : "";
    const detail =
      test === null
        ? "`test: none`, so nothing will prove a task done"
        : `\`${test}\` passes in a clone${known}`;
    return { ok: true, detail };
  });
}

async function diagnoseAgent(settings: AgentSettings, root: string): Promise<AgentDiagnosis> {
  const agent = await createAgent(settings, root);
  const faulty = ({ cause, fix }: AgentProblem): AgentDiagnosis => ({
    ok: false,
    detail: `${cause}\n${fix}`,
    version: null,
    abilities: null,
    payer: null,
  });
  const found = (await agent.probe()) ?? (await agent.examine?.());
  if (found && "cause" in found) return faulty(found);

  const profile = PROFILES.get(settings.type);
  const [version, abilities] = [found?.version ?? null, found?.abilities ?? agent.abilities];
  const program = [profile?.title ?? settings.command.join(" "), version].filter(Boolean).join(" ");
  const facts = [program, found?.login, describeAbilities(abilities)].filter(Boolean).join("; ");
  const advice = profile && version ? ageAdvice(version, profile) : [];
  const payer = agent.payer?.() ?? null;
  const paid = payer ? [`It is paid for by ${payer}.`] : [];
  return { ok: true, detail: [facts, ...paid, ...advice].join("\n"), version, abilities, payer };
}

function describeAbilities({ resume, fork, move }: Abilities): string {
  const can = [resume && "resumes", fork && "forks"].filter(Boolean).join(" and ");
  if (!can) return "cannot resume a session, so each new one gets a brief of the work so far";
  return move ? can : `${can}, in the same clone only`;
}

function ageAdvice(version: string, { tested, older, package: name }: AgentProfile): string[] {
  if (version.localeCompare(tested, "en", { numeric: true }) >= 0) return [];
  return [
    `This is older than ${tested}, the version that Lineage is tested with. To upgrade: npm install -g ${name}`,
    ...(older ? [sentence(older)] : []),
  ];
}
