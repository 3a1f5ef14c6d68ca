// DuckDB, as the judge of the Parquet files that we write.
import { DuckDBInstance } from "@duckdb/node-api";
import { expect } from "vitest";

const duckdb = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();

export const query = async (sql) => (await duckdb.runAndReadAll(sql)).getRowsJson();

export const typesOf = async (source) => (await query(`DESCRIBE FROM ${source}`)).map(([name, type]) => [name, type]);

/** Every value as DuckDB spells it, which tells -0 from 0. */
export const textsOf = (source) => query(`SELECT COLUMNS(*)::VARCHAR FROM ${source}`);

/** The statistics of each row group must be those of its rows. `columns` must be flat. */
export async function expectTrueStatistics(file, columns) {
  for (const [name, type] of columns) {
    const stated = `SELECT sum(row_group_num_rows) OVER (ORDER BY row_group_id) AS stop, stop - row_group_num_rows AS start,
      stats_min_value AS low, stats_max_value AS high, stats_null_count AS nulls, min_is_exact AS is_exact
      FROM parquet_metadata('${file}') WHERE path_in_schema = '${name}'`;
    const isFloat = /DOUBLE|FLOAT/.test(type);
    const hasNaN = isFloat ? `bool_or(isnan(${name}))` : "false";
    // DuckDB shows an infinite bound as null.
    const [low, high] = ["low", "high"].map((bound) => (isFloat ? `coalesce(${bound}, 'inf')` : bound));
    const wrong = await query(`SELECT start FROM (${stated}) JOIN read_parquet('${file}', file_row_number = true)
      ON file_row_number >= start AND file_row_number < stop GROUP BY start, low, high, nulls, is_exact
      HAVING NOT coalesce(nulls = count(*) - count(${name}) AND CASE
        WHEN count(${name}) = 0 OR ${hasNaN} THEN low IS NULL AND high IS NULL
        WHEN is_exact THEN ${low}::${type} = min(${name}) AND ${high}::${type} = max(${name})
        ELSE low::${type} <= min(${name}) AND high::${type} >= max(${name}) END, false)`);
    expect(wrong, `the statistics of ${name} ${type}`).toEqual([]);
  }
}
