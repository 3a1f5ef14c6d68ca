import type { FileMaker } from "./made-up-file.ts";

const VOCABULARY = 100_000;
const STATIONS = 1000;

export const TEXT_FILES: Record<string, FileMaker> = {
  "words.txt": (random, scaled) => {
    const words = Array.from({ length: VOCABULARY }, () => random.word());
    return { count: scaled(1e6), line: () => Array.from({ length: 10 }, () => random.pickSkewed(words)).join(" ") };
  },
  "distinct.txt": (random, scaled) => ({
    count: scaled(3e6),
    line: (i) => `${random.word()}${random.below(1e6)}\t${i}`,
  }),
  // The date follows from the temperature, since engines break ties differently.
  "readings.csv": (random, scaled) => {
    const stations = Array.from({ length: STATIONS }, () => random.word());
    const line = (): string => {
      const tenths = random.below(650);
      const date = new Date(Date.UTC(2024, 0, 1 + (tenths % 366))).toISOString().slice(0, 10);
      return `${random.pick(stations)},${date},${((tenths - 200) / 10).toFixed(1)}`;
    };
    return { count: scaled(3e6), line };
  },
};
