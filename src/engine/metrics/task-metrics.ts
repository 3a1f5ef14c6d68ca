import { Counters, type CounterValues } from "./counters.ts";
import { type Ranked, TopK, type TopKSpec, type TopKValues } from "./top-k.ts";

const SAMPLES = 5;

/** Every `context.warn` with one message, from all tasks. */
export interface Warning {
  message: string;
  /** 0 for a warning of the engine's about the whole job. */
  count: number;
  /** The first few in text order, so that they do not depend on which task ran when. */
  samples: string[];
}

export interface MetricValues {
  counters: CounterValues;
  warnings: Warning[];
  sums?: Record<string, number>;
  topKs?: Record<string, TopKValues>;
}

/** What tasks report in addition to their output. Metrics can be merged in any order with the same result. */
export class TaskMetrics {
  readonly counters = new Counters();
  /** Totals that are not among the counters that users see, and may exceed 2^53. */
  readonly sums: Record<string, number> = {};
  private readonly topKs = new Map<string, TopK>();
  private readonly byMessage = new Map<string, Warning>();

  get warnings(): Warning[] {
    return [...this.byMessage.values()].sort((a, b) => (a.message < b.message ? -1 : 1));
  }

  warn({ message, count, samples }: Warning): void {
    const warning = this.byMessage.getOrInsert(message, { message, count: 0, samples: [] });
    warning.count += count;
    for (const sample of samples) {
      const kept = warning.samples;
      const isLate = sample > (kept.at(-1) ?? "");
      if ((isLate && kept.length === SAMPLES) || kept.includes(sample)) continue;
      warning.samples = [...kept, sample].sort().slice(0, SAMPLES);
    }
  }

  addToSum(name: string, amount: number): void {
    this.sums[name] = (this.sums[name] ?? 0) + amount;
  }

  topK<Item extends Ranked>({ name, capacity }: TopKSpec<Item>): TopK<Item> {
    return this.topKs.getOrInsertComputed(name, () => new TopK(capacity)) as TopK<Item>;
  }

  add({ counters, warnings, sums = {}, topKs = {} }: MetricValues): void {
    this.counters.add(counters);
    for (const warning of warnings) this.warn(warning);
    for (const [name, amount] of Object.entries(sums)) this.addToSum(name, amount);
    for (const [name, { capacity, items }] of Object.entries(topKs)) {
      const list = this.topK({ name, capacity });
      for (const item of items) list.add(item);
    }
  }

  toJSON(): MetricValues {
    const topKs = Object.fromEntries([...this.topKs].map(([name, list]) => [name, list.toJSON()]));
    return { counters: this.counters.toJSON(), warnings: this.warnings, sums: this.sums, topKs };
  }
}
