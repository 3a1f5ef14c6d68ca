// Scripts that take a join's rows one by one as lists of strings, and write them. No field needs quotes.

const WRITE_ROWS = `
  const fd = openSync(output, "w");
  let text = "header\\n";
  const write = (fields) => {
    text += fields.join() + "\\n";
    if (text.length > 65536) text = writeSync(fd, text) ? "" : text;
  };`;

/** Its argument is the arguments of `join()`, as JSON. */
export const MRJOIN_ROWS = `
  import { openSync, writeSync } from "node:fs";
  import { joinRows } from "mrjoin";
  const [left, right, { output, ...options }] = JSON.parse(process.argv[1]);
  ${WRITE_ROWS}
  for await (const row of joinRows(left, right, options)) write(row.toArray());
  writeSync(fd, text);`;

/** Its arguments are a query and the output. */
export const DUCKDB_ROWS = `
  import { openSync, writeSync } from "node:fs";
  import { DuckDBInstance } from "@duckdb/node-api";
  const [query, output] = process.argv.slice(1);
  const connection = await (await DuckDBInstance.create(":memory:", { preserve_insertion_order: "false" })).connect();
  ${WRITE_ROWS}
  for await (const rows of (await connection.stream(query)).yieldRows()) rows.forEach(write);
  writeSync(fd, text);`;

export function polarsRows(frame: string, output: string): string {
  return `import polars as pl
with open('${output}', 'w') as out:
    out.write('header\\n')
    out.writelines(','.join(row) + '\\n' for row in ${frame}.collect(engine='streaming').iter_rows())`;
}
