// The adapter in this process, with a sandbox's environment in place of its own.
import { onTestFinished, vi } from "vitest";
import { GitLab } from "../../src/hosts/gitlab/gitlab.ts";
import { Project } from "../support/project.ts";
import { GitLabHost, requireGlab } from "./host.ts";

export async function connect(context) {
  requireGlab(context);
  const repo = new Project();
  const host = await GitLabHost.withGlab(repo);
  for (const name of Object.keys({ ...process.env, ...repo.env })) vi.stubEnv(name, repo.env[name]);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    vi.useRealTimers();
  });
  const gitlab = new GitLab(repo.root);

  /** Pushes a new commit to the branch "work", and returns it. */
  const push = () => {
    repo.commit({ "src/app.txt": `${repo.read("src/app.txt")}more\n` });
    repo.git("push", "-q", "origin", "HEAD:refs/heads/work");
    return host.tipOf("work");
  };
  const source = { branch: "work", remoteUrl: host.bare };
  const open = (body = "", title = "Work") => {
    push();
    return gitlab.openPull(source, { base: "main", title, body });
  };
  /** The requests that an action takes. */
  const requestsOf = async (action) => {
    const before = host.requests.length;
    await action();
    return host.requests.slice(before);
  };
  return { repo, host, gitlab, source, push, open, requestsOf };
}

export function passSeconds(seconds) {
  vi.setSystemTime(Date.now() + seconds * 1000);
}
