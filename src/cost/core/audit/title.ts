/** What a session is called. */

/** How a run's prompt gives its task, after instructions that are the same for every task. */
const TASK = /^<task>\n(.+) \(id: .+\)$/m;

/** The task that a run's session was given, or else the prompt itself. It is not yet cut to length. */
export function titleIn(firstPrompt: string): string {
  return TASK.exec(firstPrompt)?.[1] ?? firstPrompt;
}
