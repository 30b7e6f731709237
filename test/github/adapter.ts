// GitHub's adapter in this process, with the real gh and a sandbox's environment in place of the process's own.
import { onTestFinished, vi } from "vitest";
import { GitHub } from "../../src/hosts/github/github.ts";
import { Host, projectWith, requireGh } from "./host.ts";

/** The mock has one pull request, from the branch "work". */
export async function openAdapter(context) {
  requireGh(context);
  const repo = projectWith();
  const host = await Host.withGh(repo);
  for (const name of Object.keys({ ...process.env, ...repo.env })) vi.stubEnv(name, repo.env[name]);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    vi.useRealTimers();
  });
  host.git("branch", "work", "main");
  const { number, html_url, head } = host.openPull("work");
  const github = new GitHub(repo.root);
  await github.findRepository();
  host.requests = [];
  return { repo, host, github, pull: { number, url: html_url, state: "open", commit: head.sha, body: "" } };
}

export function passSeconds(seconds) {
  vi.setSystemTime(Date.now() + seconds * 1000);
}

export function times(count, act) {
  return Array.from({ length: count }, (_, index) => act(index + 1));
}
