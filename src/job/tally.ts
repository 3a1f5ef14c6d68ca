import { Counters, type CounterValues } from "./counters.ts";

const SAMPLES = 5;

/** Every `context.warn` with one message, from all tasks. */
export interface Warning {
  message: string;
  count: number;
  /** The first few in text order, so that they do not depend on which task ran when. */
  samples: string[];
}

export interface TallyValues {
  counters: CounterValues;
  warnings: Warning[];
}

/** What tasks report beside their output. Tallies add up in any order. */
export class Tally {
  readonly counters = new Counters();
  private readonly byMessage = new Map<string, Warning>();

  get warnings(): Warning[] {
    return [...this.byMessage.values()].sort((a, b) => (a.message < b.message ? -1 : 1));
  }

  warn({ message, count, samples }: Warning): void {
    const warning = this.byMessage.get(message) ?? { message, count: 0, samples: [] };
    this.byMessage.set(message, warning);
    warning.count += count;
    for (const sample of samples) {
      const kept = warning.samples;
      if (kept.includes(sample) || sample > kept[SAMPLES - 1]) continue;
      warning.samples = [...kept, sample].sort().slice(0, SAMPLES);
    }
  }

  add({ counters, warnings }: TallyValues): void {
    this.counters.add(counters);
    for (const warning of warnings) this.warn(warning);
  }

  toJSON(): TallyValues {
    return { counters: this.counters.toJSON(), warnings: this.warnings };
  }
}
