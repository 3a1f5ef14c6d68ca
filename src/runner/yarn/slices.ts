// A container takes seconds to start, so it runs many of the engine's tasks: a slice of a stage. The tasks themselves
// are the embedded engine's, which is why both runners give the same bytes and counters.

import type { Slice } from "../../engine/stage-loop.ts";
import { bytesIn, type Split, type SplitList, withFollowers } from "../../format/splits.ts";

/** Slices of about equal size, none much over `mapBytes` unless one split is. Small files share a slice. */
export function sliceSplits(splits: SplitList, totalBytes: number, mapBytes: number): Slice[] {
  const target = totalBytes / Math.ceil(totalBytes / mapBytes);
  const slices: Slice[] = [];
  let [before, current] = [0, -1];
  for (let number = 0; number < splits.count; number++) {
    const bytes = bytesIn(withFollowers(splits.at(number)));
    // A split goes to the slice that contains its midpoint.
    const place = Math.floor(Math.min(before + bytes / 2, totalBytes - 1) / target) || 0;
    if (place > current) slices.push({ first: number, end: number });
    slices[slices.length - 1].end++;
    [before, current] = [before + bytes, place];
  }
  return slices;
}

export function slicePartitions(partitions: number, count: number): Slice[] {
  const bound = (slice: number): number => Math.floor((slice * partitions) / count);
  return Array.from({ length: count }, (_, slice) => ({ first: bound(slice), end: bound(slice + 1) }));
}

/** A slice's input: one range for each of its files. */
export function rangesOf(splits: SplitList, { first, end }: Slice): Split[] {
  const ranges: Split[] = [];
  for (let number = first; number < end; number++) {
    const [split, last] = [splits.at(number), ranges.at(-1)];
    if (last?.file === split.file) last.end = split.end;
    else for (const range of withFollowers(split)) ranges.push(range);
  }
  return ranges;
}
