// The stand-in for GitLab, for the length of one test.
import { onTestFinished } from "vitest";
import { Sandbox } from "../support/project.ts";
import { GitLabServer, GLAB } from "./server.ts";

export function requireGlab({ skip }) {
  if (!GLAB && process.env.CI)
    throw new Error("glab is not installed, and in CI these tests may not be skipped");
  skip(!GLAB, "glab is not installed");
}

export class GitLabHost extends GitLabServer {
  static async withGlab(project) {
    const host = await GitLabHost.start(project);
    onTestFinished(() => host.close());
    return host;
  }

  /** A colleague's clone. It has the project's scripted agent, and its turns count with the project's. */
  clone() {
    const clone = new Sandbox();
    clone.git("clone", "-q", this.bare, ".");
    return clone;
  }
}
