// Parquet as an output of a join. Each block of rows becomes one row group.
import { TAGGED_ROWS } from "../../row-encoding.ts";
import type { TableOutputFormat } from "../../table-output.ts";

export const PARQUET_OUTPUT: TableOutputFormat = {
  fileNames: /\.(parquet|parq|pq)$/i,
  isBinary: true,
  partExtension: ".parquet",
  encoding: () => TAGGED_ROWS,
  header: () => "PAR1",
  async createEncoder(table, kernel) {
    const { RowGroupEncoder } = await import("./row-group.ts");
    const encoder = new RowGroupEncoder(table, kernel);
    return (block) => encoder.encode(block);
  },
  footer: async (table, summaries) => (await import("./footer.ts")).footerOf(table, summaries as string[]),
};
