import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { scratch } from "../../support/files.ts";

const duckdb = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();

export const query = async (sql) => (await duckdb.runAndReadAll(sql)).getRowsJS();

/** The bytes of the Parquet file that DuckDB writes for a query. */
export async function parquetOf(sql, options = "") {
  const path = join(scratch(), "t.parquet");
  await query(`COPY (${sql}) TO '${path}' (FORMAT parquet${options && `, ${options}`})`);
  return readFileSync(path);
}
