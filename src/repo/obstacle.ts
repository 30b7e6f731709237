/** Only a person can clear this. It unwinds an action, which the runner then records as held. */
export class Obstacle extends Error {
  override readonly name = "Obstacle";
  /** Whether it would stop every other task too. */
  readonly pausesRun: boolean;

  constructor(reason: string, { pausesRun = false } = {}) {
    super(reason);
    this.pausesRun = pausesRun;
  }
}
