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
import { isAccepted, type Verification } from "./core/verification.ts";
import { findSettings, type TestFlags } from "./settings.ts";
import { findSubject } from "./subject.ts";

export interface VerifyRequest extends TestFlags {
  base?: string;
  /** The author's decisions, which may answer findings. */
  decisions?: readonly Decision[];
  /** Called as each part begins. */
  onStage?: (text: string) => void;
}

type Verified = Workspace & { configured: boolean; signal?: AbortSignal | undefined };

export async function verifyCheckout(workspace: Verified, request: VerifyRequest): Promise<Verification> {
  const { repository } = workspace;
  const config = await findSettings(workspace, request, "verify");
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

function adviceOn(onBase: TestedCommit, { test, knownFailures }: Config): string | null {
  if (isGreen(onBase.check)) return null;
  if (failuresOf(onBase).length > 0 && !knownFailures)
    return "Tests fail on the base too. With --known-failures, those hold nothing up.";
  const flag = onBase.check.command === test ? "--test, or what it needs with --setup" : "--setup";
  return `It fails on the base too, in a clean checkout. Give the right command with ${flag}.`;
}
