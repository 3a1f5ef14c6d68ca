import { INPUT_FORMATS, openReader } from "../../../src/format/formats.ts";
import { ReadBuffers } from "../../../src/format/read-buffers.ts";
import { SplitList } from "../../../src/format/splits.ts";
import { openFile } from "../../../src/fs/file-ref.ts";
import { Kernel } from "../../../src/kernel/kernel.ts";
import { TAG_NULL } from "../../../src/kernel/layout.ts";

const kernel = new Kernel();
const shared = new ReadBuffers(kernel, { bytes: 2 ** 22, option: "--memory" });

/**
 * The `names` and `rows` of a Parquet file, as texts and nulls. `order` rearranges the splits, which are of
 * `splitBytes`, and their rows are put back in place.
 */
export async function readRows(
  bytes,
  { splitBytes = 2 ** 40, order = (all) => all, columns, pageBytes = 2 ** 24 } = {},
) {
  const ref = { name: "t.parquet", size: bytes.length, bytes };
  const buffers = new ReadBuffers(kernel, { ...shared.limit, pageBytes }, shared);
  const layout = await INPUT_FORMATS.parquet.inspect(await openFile(ref), buffers, {});
  const file = { ref, layout, input: 0 };
  const splits = new SplitList({ files: [file], splitBytes });
  const parts = Array.from({ length: splits.count }, () => []);
  for (const number of order([...parts.keys()])) {
    using reader = await openReader(file, buffers);
    const { start, end } = splits.at(number);
    if (columns) reader.select(columns);
    reader.seek(await reader.guessRowStart(start), end);
    while (await reader.next()) {
      const batch = reader.copyBatch();
      for (let row = 0; row < batch.rows; row++) {
        parts[number].push(
          batch.fields(row).map((text, column) => (batch.tagOf(row, column) === TAG_NULL ? null : text)),
        );
      }
    }
  }
  return { names: layout.names, rows: parts.flat() };
}
