import { type ByteRange, endOf, type FileSplits, type InputFile } from "./file-format.ts";
import { INPUT_FORMATS } from "./formats.ts";

/** The input of one map task: the rows that start in this range of the file. */
export interface Split extends ByteRange {
  file: InputFile;
}

export function wholeFile(file: InputFile): Split {
  return { file, start: file.layout.start, end: endOf(file) };
}

/** The ranges that a split's task reads. */
export function withFollowers(split: Split): Split[] {
  return [split, ...(split.file.followers ?? []).map(wholeFile)];
}

export function bytesIn(ranges: readonly ByteRange[]): number {
  return ranges.reduce((bytes, { start, end }) => bytes + end - start, 0);
}

/**
 * Groups consecutive small files of the same input, as many as fit in one split. Every task's run is read once for
 * each partition, so with one task for each small file, the time would be quadratic in the size of the input.
 */
export function groupSmallFiles(files: readonly InputFile[], splitBytes: number): InputFile[] {
  const groups: Required<InputFile>[] = [];
  let room = 0;
  for (const file of files) {
    const group = groups.at(-1);
    if (group?.input === file.input && endOf(file) <= room) group.followers.push(file);
    else {
      groups.push({ ...file, followers: [] });
      room = splitBytes;
    }
    room -= endOf(file);
  }
  return groups;
}

/** The splits of several files, numbered consecutively. */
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
