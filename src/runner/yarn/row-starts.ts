// Finds where rows start in the middle of a file. In some formats that can only be guessed from the bytes there: a
// line break in CSV may be quoted. But a guess is either right or wrong, so containers can survey ranges both ways,
// side by side, and the client then picks the right answers one after another.

import type { Schedule } from "../../engine/program.ts";
import type { Slice } from "../../engine/stage-loop.ts";
import type { ByteRange, RowReader } from "../../format/file-format.ts";
import { openReader } from "../../format/formats.ts";
import { ReadBuffers } from "../../format/read-buffers.ts";
import { type Split, SplitList } from "../../format/splits.ts";
import { Kernel } from "../../kernel/kernel.ts";

/** Where the first row after a range starts, depending on the guess of where the first row in it starts. */
export interface Survey {
  guess: number;
  ifRight: number;
  ifWrong: number;
}

export async function surveyRange(reader: RowReader, { start, end }: ByteRange): Promise<Survey> {
  const guess = await reader.guessRowStart(start);
  const ifRight = await reader.findRowStart({ start: guess, end });
  const ifWrong = start === reader.layout.start ? ifRight : await reader.findRowStart({ start: guess, end }, true);
  return { guess, ifRight, ifWrong };
}

/** The first row start after a surveyed range, given the first one in or after it. */
export function rowStartAfter({ guess, ifRight, ifWrong }: Survey, rowStart: number, { end }: ByteRange): number {
  if (rowStart >= end) return rowStart;
  return rowStart === guess ? ifRight : ifWrong;
}

/** The bytes that must be read to find where a slice's rows start: those since the slice or file start before it. */
export interface Gap extends Split {
  slice: Slice;
}

/** Sets `rowStart` in every slice where a guess could be wrong. The client reads the gaps that `survey` leaves out. */
export async function alignSlices(
  slices: Slice[],
  schedule: Schedule,
  survey: (gaps: Gap[]) => Promise<Map<Gap, Survey>>,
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
  const surveys = await survey(gaps);
  const buffers = new ReadBuffers(new Kernel(), schedule.recordLimit);
  let rowStart = 0;
  for (const gap of gaps) {
    signal?.throwIfAborted();
    const start = gap.start === gap.file.layout.start ? gap.start : rowStart;
    const surveyed = surveys.get(gap);
    using reader = await openReader(gap.file, buffers);
    rowStart = surveyed ? rowStartAfter(surveyed, start, gap) : await reader.findRowStart({ start, end: gap.end });
    gap.slice.rowStart = rowStart;
  }
}
