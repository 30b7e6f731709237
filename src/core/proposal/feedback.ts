/** Decides which of a pull request's checks and comments go back to the builder. */

export interface FeedbackSettings {
  /** How often a pull request may send its task back before a person is needed. */
  rounds: number;
  /** The logins of bots and others whose comments count as a writer's do. */
  trust: readonly string[];
}

export const USUAL_FEEDBACK: FeedbackSettings = { rounds: 3, trust: [] };
