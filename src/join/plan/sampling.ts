// Reads samples of an input, without passing over the rest.
import { DataError } from "../../errors/errors.ts";
import { clamp, KB } from "../../errors/sizes.ts";
import type { InputFile } from "../../format/layout.ts";
import type { RowReader } from "../../format/text/text-reader.ts";
import { withSource } from "../../fs/source.ts";
import type { Side, SideFile } from "./side.ts";

const SMALLEST_PLACE = 8 * KB;
const MOST_PLACES = 32;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/**
 * Calls `onBatch` for the rows in `size` bytes from the first line start after `start`. A place may lie inside
 * quotes, so what cannot be read is left out.
 */
export function readSample(
  reader: RowReader,
  { ref, layout }: InputFile,
  start: number,
  size: number,
  onBatch: () => void,
): Promise<void> {
  return withSource(ref, async (source) => {
    try {
      reader.open(source, { ...layout, quotes: false }, start, start + 1);
      const lineStart = start === layout.start ? start : await reader.skipRange();
      reader.open(source, layout, lineStart, lineStart + size);
      while (await reader.next(true)) if (reader.rows > 0) onBatch();
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
    }
  });
}

/** Reads about `budget` bytes from all over a side, or the whole of a smaller one. Returns the part that it read. */
export async function sampleSide(
  reader: RowReader,
  { files, bytes }: Side,
  budget: number,
  onBatch: (file: SideFile) => void,
): Promise<number> {
  if (bytes <= budget) {
    for (const file of files) await readSample(reader, file, file.layout.start, file.ref.size, () => onBatch(file));
    return 1;
  }
  const places = clamp(Math.floor(budget / SMALLEST_PLACE), 1, MOST_PLACES);
  const size = Math.floor(budget / places);
  const stride = bytes / places;
  let read = 0;
  // Rows that are longer than a place use the budget up early.
  for (let place = 0; place < places && read < 2 * budget; place++) {
    // Uneven, and unlike on the two sides, so that neither a pattern in a file nor two sorted files mislead.
    const shift = ((place + 1) * (files[0].input + 1) * GOLDEN_RATIO) % 1;
    const origin = Math.floor(place * stride + shift * (stride - size));
    const file = files.findLast((other) => other.origin <= origin) as SideFile;
    const start = Math.max(file.layout.start, origin - file.origin);
    await readSample(reader, file, start, size, () => {
      read += reader.position - reader.batchStart;
      onBatch(file);
    });
  }
  return clamp(read, 1, bytes - 1) / bytes;
}
