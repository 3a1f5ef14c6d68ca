// Parquet as an input format. Its code and libraries are loaded only once a file needs them.
import type { FileFormat } from "../../file-format.ts";
import { type ParquetLayout, splitsByRowGroup } from "./parquet-layout.ts";

export const PARQUET_INPUT: FileFormat = {
  fileNames: /\.(parquet|parq|pq)$/i,
  isBinary: true,
  inspect: async (file, buffers) => (await import("./inspect.ts")).inspectParquet(file, buffers),
  splitsOf: splitsByRowGroup,
  async open(file, layout, buffers) {
    const { ParquetReader } = await import("./parquet-reader.ts");
    return new ParquetReader(file, layout as ParquetLayout, buffers);
  },
};
