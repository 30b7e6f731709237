/** How many of a turn's last commands its trace keeps. */
export const KEPT_COMMANDS = 12;

/** A map that forgets its oldest keys, so that an endless stream cannot fill memory. */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
  readonly #capacity: number;

  constructor(capacity: number) {
    super();
    this.#capacity = capacity;
  }

  override set(key: Key, value: Value): this {
    super.set(key, value);
    for (const oldest of this.keys()) {
      if (this.size <= this.#capacity) break;
      this.delete(oldest);
    }
    return this;
  }
}
