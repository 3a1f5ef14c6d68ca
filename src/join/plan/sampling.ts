// Reads samples of an input without scanning the whole of it.

import { DataError } from "../../errors/errors.ts";
import { clamp, KB } from "../../errors/sizes.ts";
import type { InputFile, RowReader } from "../../format/file-format.ts";
import { endOf } from "../../format/file-format.ts";
import { openReader } from "../../format/formats.ts";
import type { ReadBuffers } from "../../format/read-buffers.ts";
import type { Side, SideFile } from "./side.ts";

const MIN_SAMPLE_BYTES = 8 * KB;
const MAX_SAMPLES = 32;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/**
 * Calls `onBatch` for the rows in `size` bytes near `start`. The row start is a guess, so bad data ends the sample.
 * Returns whether the sample was read to its end. Columns of the side other than `columns` may be read as null.
 */
export async function readSample(
  buffers: ReadBuffers,
  file: InputFile & Pick<SideFile, "columnOrder">,
  start: number,
  size: number,
  onBatch: (reader: RowReader) => void,
  columns?: readonly number[],
): Promise<boolean> {
  using reader = await openReader(file, buffers);
  reader.findsLines = false;
  if (columns) reader.select?.(columns.map((column) => file.columnOrder?.[column] ?? column));
  try {
    const rowStart = await reader.guessRowStart(start);
    reader.seek(rowStart, rowStart + size);
    while (await reader.next(true)) if (reader.rows > 0) onBatch(reader);
    return true;
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
    return false;
  }
}

/** Samples about `budget` bytes from all over a side, or reads all of a smaller one. Returns the fraction read. */
export async function sampleSide(
  buffers: ReadBuffers,
  { files, bytes }: Side,
  budget: number,
  onBatch: (file: SideFile, reader: RowReader) => void,
  columns?: readonly number[],
): Promise<number> {
  if (bytes <= budget) {
    let missed = 0;
    for (const file of files) {
      const take = (reader: RowReader): void => onBatch(file, reader);
      if (!(await readSample(buffers, file, file.layout.start, endOf(file), take, columns))) missed++;
    }
    // A file that ended early is taken to be half read.
    return 1 - missed / files.length / 2;
  }
  const places = clamp(Math.floor(budget / MIN_SAMPLE_BYTES), 1, MAX_SAMPLES);
  const size = Math.floor(budget / places);
  const stride = bytes / places;
  let read = 0;
  // Rows that are longer than a sample use the budget up early.
  for (let place = 0; place < places && read < 2 * budget; place++) {
    // Offsets are irregular and differ by side, so that periodic data or two sorted files do not bias the sample.
    const shift = ((place + 1) * (files[0].input + 1) * GOLDEN_RATIO) % 1;
    const origin = Math.floor(place * stride + shift * (stride - size));
    const file = files.findLast((other) => other.origin <= origin) as SideFile;
    const start = Math.max(file.layout.start, origin - file.origin);
    const take = (reader: RowReader): void => {
      read += reader.batchSpan ?? reader.batchBytes;
      onBatch(file, reader);
    };
    await readSample(buffers, file, start, size, take, columns);
  }
  return clamp(read, 1, bytes - 1) / bytes;
}
