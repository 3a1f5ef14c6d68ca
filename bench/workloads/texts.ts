import type { FileMaker } from "./made-up-file.ts";

const VOCABULARY = 100_000;

export const TEXT_FILES: Record<string, FileMaker> = {
  "words.txt": (random, scaled) => {
    const words = Array.from({ length: VOCABULARY }, () => random.word());
    return { count: scaled(1e6), line: () => Array.from({ length: 10 }, () => random.pickSkewed(words)).join(" ") };
  },
  "distinct.txt": (random, scaled) => ({
    count: scaled(3e6),
    line: (i) => `${random.word()}${random.below(1e6)}\t${i}`,
  }),
};
