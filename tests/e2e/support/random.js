import { createHash } from 'node:crypto';

/** Choices that repeat from run to run. `SEED` in the environment gives others. */
export class Random {
  #seed = process.env.SEED ?? '1';
  #draws = 0;

  constructor(test) {
    test.diagnostic(`SEED=${this.#seed}`);
  }

  below(bound) {
    const hash = createHash('sha256').update(`${this.#seed} ${this.#draws++}`).digest();
    return hash.readUInt32BE() % bound;
  }

  pick(items) {
    return items[this.below(items.length)];
  }
}
