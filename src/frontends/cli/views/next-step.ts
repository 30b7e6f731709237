/** The lines with which a command ends. */
import { FIRST_COMMIT, type Repository } from "../../../repo/repository.ts";
import { paint } from "../terminal.ts";

export const DRY_RUN = "This was a dry run: no agent was started, and nothing was changed or spent.";

/** The "Next:" line for `command`. In a repository with no commit, it says to make one first. */
export async function suggestNextStep(repository: Repository, command: string): Promise<string> {
  const steps = (await repository.resolveCommit("HEAD")) ? [command] : [FIRST_COMMIT, command];
  return `Next: ${steps.map((step) => paint("bold", step)).join("\nThen: ")}`;
}
