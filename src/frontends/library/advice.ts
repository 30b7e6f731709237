import type { Advice } from "../../cost/advice/advise.ts";
import type { Unversioned } from "./caller.ts";
import type { AdviseResult } from "./types/results.ts";

/** Advice as `--json` prints it and the library returns it. */
export function adviceJson({ use, reasons, transcript, figures }: Advice): Unversioned<AdviseResult> {
  const session = {
    id: transcript.session,
    agent: transcript.agent,
    path: transcript.path,
    idle_seconds: Math.round(figures.idleSeconds),
    context_tokens: figures.contextTokens,
    cache_ttl_seconds: figures.cacheTtlSeconds,
  };
  return { use, reasons, session };
}
