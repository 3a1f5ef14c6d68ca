// Finds where rows start in the middle of a file. In some formats that can only be guessed from the bytes there: a
// line break in CSV may be quoted. But a guess is either right or wrong, so containers can scan ranges for both cases,
// in parallel, and the client then picks the right result for each range in order.

import type { Schedule } from "../../engine/program.ts";
import type { Slice } from "../../engine/stage-loop.ts";
import { type ByteRange, type RowReader, UNKNOWN_ROW_START } from "../../format/file-format.ts";
import { openReader } from "../../format/formats.ts";
import { ReadBuffers } from "../../format/read-buffers.ts";
import { type Split, SplitList } from "../../format/splits.ts";
import { Kernel } from "../../kernel/kernel.ts";

/** The start of the first row after a range, for both a right and a wrong guess of the first row start in it. */
export interface RowStartScan {
  guess: number;
  ifRight: number;
  ifWrong: number;
}

export async function scanRange(reader: RowReader, { start, end }: ByteRange): Promise<RowStartScan> {
  const guess = await reader.guessRowStart(start);
  const ifRight = await reader.findRowStart({ start: guess, end });
  const ifWrong = start === reader.layout.start ? ifRight : await reader.findRowStart({ start: guess, end }, true);
  return { guess, ifRight, ifWrong };
}

/** The first row start after a scanned range, given the first one in or after it. */
export function rowStartAfter({ guess, ifRight, ifWrong }: RowStartScan, rowStart: number, { end }: ByteRange): number {
  if (rowStart >= end) return rowStart;
  return rowStart === guess ? ifRight : ifWrong;
}

/** The range to scan to find a slice's first row. It starts at the previous slice or at the file's first row. */
export interface Gap extends Split {
  slice: Slice;
}

/** Sets `rowStart` in every slice where a guess could be wrong. The client reads the gaps that `scanGaps` omits. */
export async function alignSlices(
  slices: Slice[],
  schedule: Schedule,
  scanGaps: (gaps: Gap[]) => Promise<Map<Gap, RowStartScan>>,
  signal?: AbortSignal,
): Promise<void> {
  const splits = new SplitList(schedule);
  const gaps: Gap[] = [];
  for (const slice of slices) {
    const { file, start: end } = splits.at(slice.first);
    const start = gaps.at(-1)?.file === file ? gaps[gaps.length - 1].end : file.layout.start;
    if (file.layout.hasAmbiguousBreaks && end > file.layout.start) gaps.push({ file, slice, start, end });
  }
  if (gaps.length === 0) return;
  const scans = await scanGaps(gaps);
  const buffers = new ReadBuffers(new Kernel(), schedule.recordLimit);
  let rowStart = 0;
  for (const gap of gaps) {
    signal?.throwIfAborted();
    const start = gap.start === gap.file.layout.start ? gap.start : rowStart;
    const scanned = scans.get(gap);
    using reader = await openReader(gap.file, buffers);
    const known = scanned ? rowStartAfter(scanned, start, gap) : UNKNOWN_ROW_START;
    rowStart = known === UNKNOWN_ROW_START ? await reader.findRowStart({ start, end: gap.end }) : known;
    gap.slice.rowStart = rowStart;
  }
}
