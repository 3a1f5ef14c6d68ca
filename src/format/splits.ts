import { type ByteRange, endOf, type FileSplits, type InputFile, startOf } from "./file-format.ts";
import { INPUT_FORMATS } from "./formats.ts";

/** The input of one map task: the rows that start in this range of the file. */
export interface Split extends ByteRange {
  file: InputFile;
}

export function wholeFile(file: InputFile): Split {
  return { file, start: startOf(file), end: endOf(file) };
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
  const groups: (InputFile & { followers: InputFile[] })[] = [];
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
  /** The number of each file's first split. Nothing more is kept, since there may be very many files. */
  private readonly firsts: number[] = [];
  private readonly files: readonly InputFile[];
  private readonly splitBytes: number;

  constructor({ files, splitBytes }: { files: readonly InputFile[]; splitBytes: number }) {
    this.files = files;
    this.splitBytes = splitBytes;
    for (const file of files) {
      this.firsts.push(this.count);
      this.count += this.splitsOf(file).count;
    }
  }

  at(number: number): Split {
    let [low, high] = [0, this.files.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.firsts[middle] <= number) low = middle;
      else high = middle - 1;
    }
    const file = this.files[low];
    return { file, ...this.splitsOf(file).at(number - this.firsts[low]) };
  }

  private splitsOf(file: InputFile): FileSplits {
    return INPUT_FORMATS[file.layout.format].splitsOf(file, this.splitBytes);
  }
}
