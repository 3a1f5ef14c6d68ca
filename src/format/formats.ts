// The table of formats. A new format is a new folder and a new line here.

import { DataError } from "../errors/errors.ts";
import { openFile } from "../fs/file-ref.ts";
import { CSV_INPUT, CSV_OUTPUT } from "./csv/csv-format.ts";
import type { FileFormat, InputFile, RowReader } from "./file-format.ts";
import type { ReadBuffers } from "./read-buffers.ts";
import type { TableOutputFormat } from "./table-output.ts";
import { TEXT_INPUT } from "./text/text-format.ts";

export const INPUT_FORMATS: Record<string, FileFormat> = { csv: CSV_INPUT, text: TEXT_INPUT };

/** The format of a table that is read from a file of this name. */
export function inputFormatFor(name: string): FileFormat {
  return Object.values(INPUT_FORMATS).find(({ fileNames }) => fileNames?.test(name)) ?? CSV_INPUT;
}

const OUTPUT_FORMATS: TableOutputFormat[] = [CSV_OUTPUT];

/** The format of a table that is written to this place. */
export function outputFormatFor(place: unknown): TableOutputFormat {
  return OUTPUT_FORMATS.find(({ fileNames }) => typeof place === "string" && fileNames?.test(place)) ?? CSV_OUTPUT;
}

/** Opens a reader that is positioned on all rows of the file. */
export async function openReader(
  { ref, layout }: Pick<InputFile, "ref" | "layout">,
  buffers: ReadBuffers,
): Promise<RowReader> {
  const reader = INPUT_FORMATS[layout.format].open(await openFile(ref), layout, buffers);
  reader.seek(layout.start, ref.size);
  return reader;
}

/** An empty file among the files of an input holds no rows. Throws if all are empty and a header was expected. */
export function assertSomeHeader(files: readonly InputFile[]): void {
  const fault = files[0]?.layout.emptyFault;
  if (fault && files.every(({ layout }) => layout.emptyFault)) throw new DataError(files[0].ref.name, undefined, fault);
}
