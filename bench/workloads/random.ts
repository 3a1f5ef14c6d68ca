/** A small seeded generator (SplitMix32), so that inputs are the same bytes on every machine. */
export class Random {
  private state: number;

  constructor(state: number) {
    this.state = state;
  }

  below(limit: number): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let x = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    x = Math.imul(x ^ (x >>> 15), 0x735a2d97);
    return ((x ^ (x >>> 15)) >>> 0) % limit;
  }

  pick<T>(items: ArrayLike<T>): T {
    return items[this.below(items.length)];
  }

  /** Favours early items, as word counts and the sizes of regions do (Zipf's law). */
  pickSkewed<T>(items: T[]): T {
    return items[Math.floor((items.length + 1) ** (this.below(2 ** 32) / 2 ** 32)) - 1];
  }

  /** `count` numbers from `first` on, in random order. */
  shuffled(count: number, first: number): Int32Array {
    const numbers = Int32Array.from({ length: count }, (_, i) => first + i);
    for (let i = count - 1; i > 0; i--) {
      const j = this.below(i + 1);
      [numbers[i], numbers[j]] = [numbers[j], numbers[i]];
    }
    return numbers;
  }

  decimal(): string {
    return `${this.below(100)}.${this.below(1e6)}`;
  }

  /** Two to five syllables in lower case. About one word in ten has an accent from Latin-1. */
  word(): string {
    const syllable = (): string => this.pick("bdfghklmnprstvz") + this.pick(this.below(35) ? "aeiou" : "áéñöü");
    return Array.from({ length: 2 + this.below(4) }, syllable).join("");
  }
}
