// JSON Lines in the tables of formats. Its code is loaded only when it is used.

import { UsageError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import type { FileFormat } from "../file-format.ts";
import { TAGGED_ROWS } from "../row-encoding.ts";
import type { TableOutputFormat, TableSpec } from "../table-output.ts";
import { TEXT_INPUT } from "../text/text-format.ts";
import type { JsonLayout } from "./json-layout.ts";

/** A file does not list its columns, so its layout has none until `withColumns` has added those of a `FieldSurvey`. */
export const JSON_INPUT: FileFormat = {
  fileNames: /\.(jsonl|ndjson|json)$/i,
  needsUtf8: true,
  unbrokenStart: /^\s*\[/,
  // A join must be able to read all rows again, since any of them may add a column.
  canStream: (layout) => !!(layout as JsonLayout).keepsRowsWhole && (layout as JsonLayout).form === "lines",
  splitsOf: TEXT_INPUT.splitsOf,
  async inspect(file, buffers, options) {
    const { jsonLayout } = await import("./inspect.ts");
    return jsonLayout(file, buffers, options);
  },
  async open(file, layout, buffers) {
    const { JsonReader } = await import("./json-reader.ts");
    return new JsonReader(file, layout as JsonLayout, buffers);
  },
};

/** Of two fields with one name, most readers of JSON would drop the first. */
function header({ columns }: TableSpec): string {
  const seen = new Set<string>();
  for (const { name } of columns) {
    const remedy = "rename one, leave one out with --select, or write CSV";
    if (seen.has(name)) throw new UsageError(`JSON Lines cannot hold two columns named ${quote(name)}; ${remedy}`);
    seen.add(name);
  }
  return "";
}

export const JSON_OUTPUT: TableOutputFormat = {
  fileNames: /\.(jsonl|ndjson)$/i,
  encoding: () => TAGGED_ROWS,
  header,
  async createEncoder(table, kernel) {
    const { jsonEncoder } = await import("./json-encoder.ts");
    return jsonEncoder(table, kernel);
  },
};
