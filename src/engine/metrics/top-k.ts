/** JSON that starts with its rank, and a text that breaks ties. */
export type Ranked = readonly [rank: number, tie: string, ...rest: unknown[]];

export interface TopKValues<Item extends Ranked = Ranked> {
  capacity: number;
  items: Item[];
}

function byRank(a: Ranked, b: Ranked): number {
  return a[0] - b[0] || (a[1] < b[1] ? -1 : Number(a[1] > b[1]));
}

/** The items of the lowest ranks. It comes out the same in whatever order they, or other shortlists, are added. */
export class TopK<Item extends Ranked = Ranked> {
  /** An item of a higher rank has no chance, and need not be made. */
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

  /** The same in no order, for much less than sorting a long list by a comparator takes. */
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

/** Names one of a tally's shortlists, and gives the type of its items. */
export interface TopKSpec<Item extends Ranked> {
  name: string;
  capacity: number;
  /** Never set. */
  item?: Item;
}
