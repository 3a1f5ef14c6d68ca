import type { InputFile } from "./layout.ts";

/** A range of a file, cut by size alone. The rows that start in it are one map task's. */
export interface Cut {
  file: InputFile;
  start: number;
  end: number;
}

/** Cuts files into ranges of equal size, numbered through all files. An empty file gets one too. */
export class Cuts {
  readonly count: number;
  /** The number of each file's first cut. */
  private readonly firsts: number[] = [];

  constructor(
    private readonly files: readonly InputFile[],
    private readonly splitBytes: number,
  ) {
    let count = 0;
    for (const file of files) {
      this.firsts.push(count);
      count += this.cutsOf(file);
    }
    this.count = count;
  }

  at(number: number): Cut {
    let [low, high] = [0, this.files.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.firsts[middle] <= number) low = middle;
      else high = middle - 1;
    }
    const file = this.files[low];
    const size = Math.ceil((file.ref.size - file.layout.start) / this.cutsOf(file));
    const start = Math.min(file.ref.size, file.layout.start + (number - this.firsts[low]) * size);
    return { file, start, end: Math.min(file.ref.size, start + size) };
  }

  private cutsOf({ ref, layout }: InputFile): number {
    return Math.max(1, Math.ceil((ref.size - layout.start) / this.splitBytes));
  }
}
