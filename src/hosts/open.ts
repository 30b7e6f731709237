/** Chooses the host of a repository. Each host's code is loaded only when it is the one. */
import type { Host, HostName } from "./host.ts";

/** The host that a remote's address suggests. */
export function hostNameIn(remoteUrl: string): HostName {
  const server = /^(?:\w+:\/\/)?(?:[^@/]*@)?([^/:]*)/.exec(remoteUrl)?.[1] ?? "";
  return /gitlab/i.test(server) ? "gitlab" : "github";
}

export async function openHost(name: HostName, directory: string): Promise<Host> {
  return name === "github"
    ? new (await import("./github/github.ts")).GitHub(directory)
    : new (await import("./gitlab/gitlab.ts")).GitLab(directory);
}
