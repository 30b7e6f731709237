/** Runs one piece of work at a time, in the order of asking. Work must not join a queue that it is in. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();

  join<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }
}
