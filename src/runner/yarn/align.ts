import type { Schedule } from "../../engine/program.ts";
import type { InputFile } from "../../format/layout.ts";
import type { Cuts } from "../../format/splits.ts";
import { RowReader } from "../../format/text/text-reader.ts";
import { withSource } from "../../fs/source.ts";
import { Kernel } from "../../kernel/kernel.ts";
import type { Slice } from "../local/task-thread.ts";
import { type Range, rowStartAfter, type Survey, settle } from "./row-starts.ts";

/** The bytes that must be read to find where a slice's rows start: those since the slice or file start before it. */
export interface Gap extends Range {
  file: InputFile;
  slice: Slice;
}

interface Surveyor {
  /** The most bytes that the client reads from HDFS itself. */
  clientBytes: number;
  survey(gaps: Gap[]): Promise<Survey[]>;
}

/** Sets `rowStart` in every slice that starts in the middle of a file whose line breaks may be quoted. */
export async function alignSlices(
  slices: Slice[],
  cuts: Cuts,
  { recordLimit }: Schedule,
  surveyor: Surveyor,
  signal?: AbortSignal,
): Promise<void> {
  const gaps: Gap[] = [];
  for (const slice of slices) {
    const { file, start: end } = cuts.at(slice.first);
    const before = gaps.at(-1);
    if (file.layout.quotes && end > file.layout.start)
      gaps.push({ file, slice, start: before?.file === file ? before.end : file.layout.start, end });
  }
  if (gaps.length === 0) return;
  const remote = gaps.filter(({ file }) => "hdfs" in file.ref);
  const remoteBytes = remote.reduce((bytes, { start, end }) => bytes + end - start, 0);
  const found = remoteBytes > surveyor.clientBytes ? await surveyor.survey(remote) : [];
  const surveys = new Map(found.map((survey, index) => [remote[index], survey]));

  const reader = new RowReader(new Kernel(), recordLimit);
  let rowStart = 0;
  for (const gap of gaps) {
    signal?.throwIfAborted();
    const { ref, layout } = gap.file;
    const start = gap.start === layout.start ? gap.start : rowStart;
    const survey = surveys.get(gap);
    rowStart = survey
      ? settle(survey, start, gap)
      : await withSource(ref, (source) => rowStartAfter(reader, source, layout, { start, end: gap.end }));
    gap.slice.rowStart = rowStart;
  }
}
