// A container takes seconds to start, so it runs many of the engine's tasks: a slice of a stage. The tasks themselves
// are the embedded engine's, which is why both runners give the same bytes and counters.
import { bytesIn, type Cut, type Cuts, withFollowers } from "../../format/splits.ts";
import type { Slice } from "../local/task-thread.ts";

/** Slices of about equal size, none much over `mapBytes` unless one cut is. Small files share a slice. */
export function sliceCuts(cuts: Cuts, totalBytes: number, mapBytes: number): Slice[] {
  const target = totalBytes / Math.ceil(totalBytes / mapBytes);
  const slices: Slice[] = [];
  let [before, current] = [0, -1];
  for (let number = 0; number < cuts.count; number++) {
    const bytes = bytesIn(withFollowers(cuts.at(number)));
    // A cut belongs where its middle lies.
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
export function rangesOf(cuts: Cuts, { first, end }: Slice): Cut[] {
  const ranges: Cut[] = [];
  for (let number = first; number < end; number++) {
    const [cut, last] = [cuts.at(number), ranges.at(-1)];
    if (last?.file === cut.file) last.end = cut.end;
    else for (const range of withFollowers(cut)) ranges.push(range);
  }
  return ranges;
}
