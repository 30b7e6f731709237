// The two hosts, for tests that must hold on each.
import { vi } from "vitest";
import { Host, requireGh } from "../github/host.ts";
import { GitLabHost, requireGlab } from "../gitlab/host.ts";

export const HOSTS = [
  { name: "github", require: requireGh, open: (project) => Host.withGh(project) },
  { name: "gitlab", require: requireGlab, open: (project) => GitLabHost.withGlab(project) },
];

export const WATCH = ["run", "--watch", "--interval", "0.3s"];

/** Fails with what the run has printed, if it ends first or takes too long. */
export async function until(run, condition) {
  const isOver = () => run.child.exitCode !== null;
  await vi.waitUntil(() => condition() || isOver(), { timeout: 90_000, interval: 50 }).catch(() => {});
  if (!condition()) throw new Error(`It never held that ${condition}\n${run.soFar.stderr}`);
}
