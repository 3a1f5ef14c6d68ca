// The table of formats. A new format is a new folder and a new line here.

import { DataError } from "../errors/errors.ts";
import { openFile } from "../fs/file-ref.ts";
import { CSV_INPUT, CSV_OUTPUT, TSV_OUTPUT } from "./csv/csv-format.ts";
import { endOf, type FileFormat, type InputFile, type RowReader } from "./file-format.ts";
import { JSON_INPUT, JSON_OUTPUT } from "./json/json-format.ts";
import { PARQUET_INPUT } from "./parquet/read/parquet-format.ts";
import { PARQUET_OUTPUT } from "./parquet/write/parquet-output.ts";
import type { ReadBuffers } from "./read-buffers.ts";
import type { RowEncoding } from "./row-encoding.ts";
import type { TableOutputFormat, TableSpec } from "./table-output.ts";
import { TEXT_INPUT } from "./text/text-format.ts";

/** A workbook's sheet is read from a copy as CSV. */
export const INPUT_FORMATS: Record<string, FileFormat> = {
  csv: CSV_INPUT,
  text: TEXT_INPUT,
  jsonl: JSON_INPUT,
  xlsx: CSV_INPUT,
  parquet: PARQUET_INPUT,
};

/** The key of the format that a file's name gives. The name has no ending for compression. */
export function formatKeyFor(name: string): string {
  return Object.keys(INPUT_FORMATS).find((key) => INPUT_FORMATS[key].fileNames?.test(name)) ?? "csv";
}

export const OUTPUT_FORMATS: Record<string, TableOutputFormat> = {
  csv: CSV_OUTPUT,
  tsv: TSV_OUTPUT,
  parquet: PARQUET_OUTPUT,
  jsonl: JSON_OUTPUT,
};

export function encodingOf(table: TableSpec): RowEncoding {
  return OUTPUT_FORMATS[table.format].encoding(table);
}

/** Opens a reader that is positioned on all rows of the file. */
export async function openReader(
  { ref, layout }: Pick<InputFile, "ref" | "layout">,
  buffers: ReadBuffers,
): Promise<RowReader> {
  const reader = await INPUT_FORMATS[layout.format].open(await openFile(ref), layout, buffers);
  reader.seek(layout.start, endOf({ ref, layout }));
  return reader;
}

/** An empty file among the files of an input holds no rows. Throws if all are empty and a header was expected. */
export function assertSomeHeader(files: readonly InputFile[]): void {
  const fault = files[0]?.layout.emptyFault;
  if (fault && files.every(({ layout }) => layout.emptyFault)) throw new DataError(files[0].ref.name, undefined, fault);
}
