/** A JSON tuple that starts with its rank and a string that breaks ties. */
export type Ranked = readonly [rank: number, tie: string, ...rest: unknown[]];

export interface TopKValues<Item extends Ranked = Ranked> {
  capacity: number;
  items: Item[];
}

function byRank(a: Ranked, b: Ranked): number {
  return a[0] - b[0] || (a[1] < b[1] ? -1 : Number(a[1] > b[1]));
}

/** Keeps the `capacity` items with the lowest ranks. The result does not depend on the order of insertion. */
export class TopK<Item extends Ranked = Ranked> {
  /** An item with a higher rank than this would be dropped, so callers can skip creating it. */
  worst = Number.POSITIVE_INFINITY;
  private pool: Item[] = [];
  readonly capacity: number;

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  /** In the order of their ranks. */
  get items(): Item[] {
    this.prune();
    return this.pool;
  }

  /** The same items in any order, which is much faster than sorting a long list with a comparator. */
  get unordered(): Item[] {
    if (this.pool.length <= this.capacity) return this.pool;
    const worst = new Float64Array(this.pool.map((item) => item[0])).sort()[this.capacity - 1];
    const kept = this.pool.filter((item) => item[0] <= worst);
    return kept.length === this.capacity ? kept : this.items;
  }

  add(item: Item): void {
    if (item[0] <= this.worst && this.pool.push(item) > 4 * this.capacity) this.prune();
  }

  toJSON(): TopKValues<Item> {
    return { capacity: this.capacity, items: this.pool };
  }

  private prune(): void {
    this.pool = this.pool.sort(byRank).slice(0, this.capacity);
    if (this.pool.length === this.capacity) this.worst = this.pool[this.capacity - 1][0];
  }
}

/** Identifies a `TopK` in `TaskMetrics`. */
export interface TopKSpec<Item extends Ranked> {
  name: string;
  capacity: number;
  /** Never set. It only carries the type of the items. */
  item?: Item;
}
