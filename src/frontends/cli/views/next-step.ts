/** The lines with which a command ends. */
import { FIRST_COMMIT, type Repository } from "../../../repo/repository.ts";
import { paint } from "../terminal.ts";

export const DRY_RUN = "This was a dry run: no agent was started, and nothing was changed or spent.";

/** For a command that needs a base to build on, which a new repository lacks. */
export async function nextStep(repository: Repository, command: string): Promise<string> {
  const steps = (await repository.commitOf("HEAD")) ? [command] : [FIRST_COMMIT, command];
  return `Next: ${steps.map((step) => paint("bold", step)).join("\nThen: ")}`;
}
