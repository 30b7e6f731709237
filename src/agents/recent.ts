export const KEPT_COMMANDS = 12;

/** A map that forgets its oldest keys, so that an endless stream cannot fill memory. */
export class Recent<Key, Value> extends Map<Key, Value> {
  readonly #room: number;

  constructor(room: number) {
    super();
    this.#room = room;
  }

  override set(key: Key, value: Value): this {
    super.set(key, value);
    for (const oldest of this.keys()) {
      if (this.size <= this.#room) break;
      this.delete(oldest);
    }
    return this;
  }
}
