/** Proves the user's checkout against a base, with no agent, in a clean checkout that is removed afterwards. */
import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { isGreen } from "../core/check.ts";
import { failuresOf } from "../core/proof/results.ts";
import type { TestedCommit } from "../core/proof/tries.ts";
import type { Decision } from "../core/report.ts";
import type { Config } from "../project/config/config.ts";
import type { Workspace } from "../project/workspace.ts";
import type { RepoContext } from "../repo/context.ts";
import { prove } from "../repo/proof/prove.ts";
import { testCommit, testFirst } from "../repo/proof/suite.ts";
import { CleanCheckout } from "../repo/worktree/clean-checkout.ts";
import { worktreesFolder } from "../repo/worktree/folder.ts";
import { removeTree } from "../repo/worktree/untrusted.ts";
import { Worktree } from "../repo/worktree/worktree.ts";
import { detect, findEnvFiles } from "../setup/init/detect.ts";
import { InputError } from "../system/input-error.ts";
import { listFolder } from "../system/paths.ts";
import { ProcessRegistry } from "../system/process/registry.ts";
import { findProcess } from "../system/process/table.ts";
import { Queue } from "../system/queue.ts";
import { trySandbox } from "../system/sandbox/probe.ts";
import { isAccepted, type Verification } from "./core/verification.ts";
import { findSubject } from "./subject.ts";

export interface VerifyRequest {
  base?: string;
  /** These four outrank lineage.yaml, and what is detected without one. `setup` may be "none". */
  test?: string;
  setup?: string;
  results?: string[];
  knownFailures?: boolean;
  /** The author's decisions, which may answer findings. */
  decisions?: readonly Decision[];
  /** Called as each part begins. */
  onStage?: (text: string) => void;
}

type Verified = Workspace & { configured: boolean; signal?: AbortSignal | undefined };

/** Each process has a folder of its own, so that several can verify at once, and beside a run. */
const FOLDER = /^verify-(\d+)$/;

export async function verifyCheckout(workspace: Verified, request: VerifyRequest): Promise<Verification> {
  const { repository } = workspace;
  const config = await findSettings(workspace, request);
  await repository.loadSettings();
  if (config.sandbox) await trySandbox(config.sandbox);
  const own = join(worktreesFolder(repository), `verify-${process.pid}`);
  mkdirSync(own, { recursive: true, mode: 0o700 });
  const folder = realpathSync(own);
  const context: RepoContext = {
    ...workspace,
    config,
    base: "",
    processes: new ProcessRegistry(join(folder, "processes")),
    signal: workspace.signal ?? new AbortController().signal,
    setups: new Queue(),
  };
  const clean = new CleanCheckout(context, folder, 0);
  try {
    await removeAbandoned(context);
    const { base, work, uncommitted } = await findSubject(workspace, request.base, folder);
    context.baseCommit = work.base;
    request.onStage?.(`Testing ${base} with \`${config.test}\``);
    const onBase = await testFirst(clean, work.base);
    request.onStage?.("Testing this checkout");
    const now =
      work.files.length > 0
        ? await testCommit(clean, work.commit, { base: work.base, confirmFlakes: true })
        : onBase;
    const proof = await prove(clean, work, { now, base: onBase }, request.decisions ?? []);
    const advice = adviceOn(onBase, config);
    return {
      ok: isAccepted(now.check, proof),
      base,
      uncommitted,
      tests: now.check,
      proof,
      advice: isGreen(now.check) ? null : advice,
    };
  } finally {
    await clean.stop();
    clean.worktree.remove();
    removeTree(folder);
  }
}

/** Throws an InputError when there is no test command. */
async function findSettings(
  { repository, config, configured }: Verified,
  request: VerifyRequest,
): Promise<Config> {
  const detected = configured ? undefined : detect(repository.root);
  const test = request.test ?? detected?.test ?? config.test;
  if (!test)
    throw new InputError({
      cause: configured ? "lineage.yaml has `test: none`." : "No test command was found.",
      fix: 'Give one, as in `lineage verify --test "make test"`.',
    });
  if (request.results?.some((glob) => glob.trim() === ""))
    throw new InputError({
      cause: "--results is empty.",
      fix: 'Give a file or a glob, as in --results "reports/*.xml".',
    });
  const setup = request.setup ?? detected?.setup ?? config.setup;
  return {
    ...config,
    test,
    setup: setup === "none" || setup === "" ? null : setup,
    copy: configured ? config.copy : await findEnvFiles(repository),
    results: request.results ?? config.results,
    knownFailures: request.knownFailures ?? config.knownFailures,
    proof: "report",
  };
}

function adviceOn(onBase: TestedCommit, { test, knownFailures }: Config): string | null {
  if (isGreen(onBase.check)) return null;
  if (failuresOf(onBase).length > 0 && !knownFailures)
    return "Tests fail on the base too. With --known-failures, those hold nothing up.";
  const flag = onBase.check.command === test ? "--test, or what it needs with --setup" : "--setup";
  return `It fails on the base too, in a clean checkout. Give the right command with ${flag}.`;
}

/** Removes what a `verify` that was killed left behind. */
async function removeAbandoned(context: RepoContext): Promise<void> {
  const parent = realpathSync(worktreesFolder(context.repository));
  for (const name of listFolder(parent)) {
    const pid = FOLDER.exec(name)?.[1];
    if (pid === undefined || findProcess(Number(pid))) continue;
    const folder = join(parent, name);
    await new ProcessRegistry(join(folder, "processes")).stopLeftovers();
    new Worktree(context, folder, 0).remove();
    removeTree(folder);
  }
}
