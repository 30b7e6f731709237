/** Proves the user's checkout against a base, with no agent, in a clean checkout that is removed afterwards. */
import { isGreen } from "../core/check.ts";
import { failuresOf } from "../core/proof/results.ts";
import type { TestedCommit } from "../core/proof/tries.ts";
import type { Decision } from "../core/report.ts";
import type { Config } from "../project/config/config.ts";
import type { Workspace } from "../project/workspace.ts";
import { prove } from "../repo/proof/prove.ts";
import { testCommit, testFirst } from "../repo/proof/suite.ts";
import { withThrowawayCheckout } from "../repo/worktree/throwaway.ts";
import { detect, findEnvFiles } from "../setup/init/detect.ts";
import { InputError } from "../system/input-error.ts";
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

export async function verifyCheckout(workspace: Verified, request: VerifyRequest): Promise<Verification> {
  const { repository } = workspace;
  const config = await findSettings(workspace, request);
  await repository.loadSettings();
  const signal = workspace.signal ?? new AbortController().signal;
  return withThrowawayCheckout(
    { ...workspace, config, base: "", signal },
    0,
    async (clean, context, folder) => {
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
    },
  );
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
