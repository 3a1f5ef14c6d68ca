// Where a Parquet file's rows are. They have no place in the file, so each row group gives its rows offsets of their
// own, which are evenly spaced.
import type { ColumnType } from "../../column-type.ts";
import type { ByteRange, FileSplits, InputFile, Layout } from "../../file-format.ts";
import { firstIndexWhere } from "./binary-search.ts";

export interface RowGroupPlace extends ByteRange {
  /** The number of its first row in the file, from 0. */
  firstRow: number;
  /** The distance between two rows' offsets, which is an estimate of their size as text. */
  rowBytes: number;
  /** Where the footer describes the group. */
  metadata: ByteRange;
}

/** The position of a column's first leaf among the file's, or else of its value among `partitions`. */
export type ColumnSource = { firstLeaf: number } | { partition: number };

export interface ParquetLayout extends Layout {
  names: string[];
  types: ColumnType[];
  end: number;
  sources: ColumnSource[];
  /** The values that subfolders give all rows. */
  partitions: (string | null)[];
  /** Those that have rows. */
  groups: RowGroupPlace[];
  /** The most memory that a reader may hold pages in. */
  pageBytes: number;
}

/** The row group that holds an offset, which is before the layout's end. */
export function groupAt({ groups }: ParquetLayout, offset: number): RowGroupPlace {
  return groups[firstIndexWhere(groups, ({ end }) => offset < end)];
}

/** The first row's offset at or after `offset`. */
export function rowStartFrom(layout: ParquetLayout, offset: number): number {
  if (offset >= layout.end) return layout.end;
  const { start, rowBytes } = groupAt(layout, offset);
  return start + Math.ceil((offset - start) / rowBytes) * rowBytes;
}

/** The number of the row at an offset, from 0. */
export function rowNumberAt(layout: ParquetLayout, offset: number): number {
  if (offset >= layout.end) return layout.end > 0 ? rowNumberAt(layout, layout.end - 1) + 1 : 0;
  const { start, firstRow, rowBytes } = groupAt(layout, offset);
  return firstRow + Math.floor((offset - start) / rowBytes);
}

/** Two threads in one row group both unpack some of its pages, so a group stays whole up to this many splits. */
const WHOLE_UP_TO_SPLITS = 3;

/** Small row groups share a split, and large ones are divided. */
export function splitsByRowGroup(file: InputFile, splitBytes: number): FileSplits {
  const spans: (ByteRange & { firstSplit: number; splits: number })[] = [];
  let count = 0;
  for (const { start, end, rowBytes } of (file.layout as ParquetLayout).groups) {
    const last = spans.at(-1);
    if (last && end - last.start <= splitBytes) last.end = end;
    else {
      const wanted = Math.ceil((end - start) / Math.max(splitBytes, rowBytes));
      const splits = wanted > WHOLE_UP_TO_SPLITS ? wanted : 1;
      spans.push({ start, end, firstSplit: count, splits });
      count += splits;
    }
  }
  if (count === 0) return { count: 1, at: () => ({ start: 0, end: 0 }) };
  function at(index: number): ByteRange {
    const { start, end, firstSplit, splits } = spans[firstIndexWhere(spans, (span) => span.firstSplit > index) - 1];
    const bound = (split: number): number => start + Math.floor((end - start) * ((split - firstSplit) / splits));
    return { start: bound(index), end: bound(index + 1) };
  }
  return { count, at };
}
