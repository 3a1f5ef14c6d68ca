import type { ByteRange, FileSplits, InputFile } from "./file-format.ts";
import { INPUT_FORMATS } from "./formats.ts";

/** The rows that start in this range of the file are one map task's. */
export interface Split extends ByteRange {
  file: InputFile;
}

export function wholeFile(file: InputFile): Split {
  return { file, start: file.layout.start, end: file.ref.size };
}

/** The ranges that a split's task reads. */
export function withFollowers(split: Split): Split[] {
  return [split, ...(split.file.followers ?? []).map(wholeFile)];
}

export function bytesIn(ranges: readonly ByteRange[]): number {
  return ranges.reduce((bytes, { start, end }) => bytes + end - start, 0);
}

/**
 * Makes neighbours of one input follow the first of them, as far as they fit in one split together. Every task's run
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

/** The splits of several files, numbered through all of them. */
export class SplitList {
  count = 0;
  /** For each file: its splits, and the number of the first. */
  private readonly entries: { file: InputFile; splits: FileSplits; first: number }[] = [];

  constructor({ files, splitBytes }: { files: readonly InputFile[]; splitBytes: number }) {
    for (const file of files) {
      const splits = INPUT_FORMATS[file.layout.format].splitsOf(file, splitBytes);
      this.entries.push({ file, splits, first: this.count });
      this.count += splits.count;
    }
  }

  at(number: number): Split {
    let [low, high] = [0, this.entries.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.entries[middle].first <= number) low = middle;
      else high = middle - 1;
    }
    const { file, splits, first } = this.entries[low];
    return { file, ...splits.at(number - first) };
  }
}
