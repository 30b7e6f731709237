/** How well the trials of past tasks are kept from the answers, and the words for that. */
import { listed } from "../../core/text.ts";

/** A trial's repository never has a later object, ref or log entry. The rest depends on the settings. */
export interface Seal {
  /** `sealed` needs the sandbox, a list of hosts and no gap. */
  level: "sealed" | "partial" | "git-only";
  /** Whether the sandbox hid the checkout, and the other copies of the repository that Lineage found. */
  disk: boolean;
  /** The hosts that could be reached. Null for an open network. */
  network: string[] | null;
  /** Each other way to an answer that Lineage knows of, as a sentence. */
  gaps: string[];
}

export function sealOf(facts: Omit<Seal, "level">): Seal {
  const { disk, network, gaps } = facts;
  return { level: disk ? (network && gaps.length === 0 ? "sealed" : "partial") : "git-only", ...facts };
}

const HEADLINES: Record<Seal["level"], string> = {
  sealed: "Sealed.",
  partial: "Partly sealed.",
  "git-only": "Sealed in git only.",
};

export function sealText({ level, disk, network, gaps }: Seal): string {
  const hosts = network?.length ? `Only ${listed(network, 8)} can be reached.` : "No host can be reached.";
  return [
    HEADLINES[level],
    "A trial's repository has nothing later than its task.",
    disk
      ? "The sandbox hides your checkout, and its copies beside it. Lineage does not look for copies elsewhere, so list any under `sandbox.hide`."
      : "Without `sandbox`, an agent that searches the disk can find your checkout, which has the answers.",
    network
      ? hosts
      : "The network is open, so an agent can fetch a published fix; --close-network stops that.",
    ...gaps,
  ].join(" ");
}
