import type { Random } from "./random.ts";

export interface MadeUpFile {
  header?: string;
  count: number;
  line(number: number): string;
  end?: string;
  encoding?: BufferEncoding;
}

/** Every file starts from the same seed, so two makers that make the same calls get the same random values. */
export type FileMaker = (random: Random, scaled: (count: number) => number) => MadeUpFile;
