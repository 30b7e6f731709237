// The mock of GitHub, for the length of one test.
import { onTestFinished } from "vitest";
import { Project, Sandbox } from "../support/project.ts";
import { GH, MockGitHub } from "./mock/server.ts";

export function requireGh({ skip }) {
  if (!GH && process.env.CI) throw new Error("gh is not installed, and in CI these tests may not be skipped");
  skip(!GH, "gh is not installed");
}

/** Without `withGh` it is only the project's bare `origin`. */
export class Host extends MockGitHub {
  static async withGh(project) {
    const host = new Host(project);
    await host.listen();
    onTestFinished(() => host.close());
    host.logIn(project);
    return host;
  }

  /** A colleague's clone. It has the project's scripted agent, and its turns count with the project's. */
  clone() {
    const clone = new Sandbox();
    clone.git("clone", "-q", this.bare, ".");
    return clone;
  }
}

/** A project whose line has no review, since these tests are about what follows it. */
export function projectWith({ config = {}, ...rest } = {}) {
  return new Project({ ...rest, config: { steps: { build: {}, land: {} }, ...config } });
}

export function states({ tasks }) {
  return Object.fromEntries(tasks.map(({ id, state }) => [id, state]));
}
