import type { InputFile } from "./layout.ts";

/** A range of a file, cut by size alone. The rows that start in it are one map task's. */
export interface Cut {
  file: InputFile;
  start: number;
  end: number;
}

export function wholeCut(file: InputFile): Cut {
  return { file, start: file.layout.start, end: file.ref.size };
}

/** The ranges that a cut's task reads. */
export function withFollowers(cut: Cut): Cut[] {
  return [cut, ...(cut.file.followers ?? []).map(wholeCut)];
}

export function bytesIn(ranges: Cut[]): number {
  return ranges.reduce((bytes, { start, end }) => bytes + end - start, 0);
}

/**
 * Makes neighbours of one input follow the first of them, as far as they fit in one cut together. Every task's run
 * is read once for each partition, so with a task for each small file, time would grow with the input's square.
 */
export function groupSmallFiles(files: readonly InputFile[], splitBytes: number): InputFile[] {
  const leaders: Required<InputFile>[] = [];
  let room = 0;
  for (const file of files) {
    const leader = leaders.at(-1);
    if (leader?.input === file.input && file.ref.size <= room) leader.followers.push(file);
    else {
      leaders.push({ ...file, followers: [] });
      room = splitBytes;
    }
    room -= file.ref.size;
  }
  return leaders;
}

/** Cuts files into ranges of equal size, numbered through all files. An empty file gets one too. */
export class Cuts {
  readonly count: number;
  /** The number of each file's first cut. */
  private readonly firsts: number[] = [];
  private readonly files: readonly InputFile[];
  private readonly splitBytes: number;

  constructor(files: readonly InputFile[], splitBytes: number) {
    this.files = files;
    this.splitBytes = splitBytes;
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
