import { UsageError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import type { OpenFile } from "../../fs/file-ref.ts";
import { COMMA, TAB } from "../../kernel/layout.ts";
import { isPosition } from "../columns.ts";
import type { FileFormat, Layout, ReadOptions } from "../file-format.ts";
import type { ReadBuffers } from "../read-buffers.ts";
import { encodeRow, type RowEncoding } from "../row-encoding.ts";
import type { TableOutputFormat, TableSpec } from "../table-output.ts";
import { TEXT_INPUT } from "../text/text-format.ts";
import { type TextLayout, textLayout } from "../text/text-layout.ts";
import { TextReader } from "../text/text-reader.ts";
import { csvLayout } from "./csv-layout.ts";

async function firstLine(reader: TextReader, layout: TextLayout): Promise<string> {
  reader.seek(layout.start, reader.file.size, { ...layout, columns: 0, padRows: false });
  while ((await reader.next(true)) && !reader.isBadRow);
  return reader.isBadRow ? reader.badRowText() : "";
}

/** If the user has not said whether there is a header, it is inferred from the columns that they name. */
async function inspect(file: OpenFile, buffers: ReadBuffers, options: ReadOptions): Promise<Layout> {
  const { knownColumns = [], remedies } = options;
  const text = await textLayout(file, options);
  const reader = new TextReader(file, text, buffers);
  const read = (header: boolean, named: string[], skip = options.skip): Promise<TextLayout> =>
    csvLayout(reader, text, { ...options, skip, header, named });
  const named = knownColumns.filter((column) => !isPosition(column));
  if (options.header !== undefined || named.length > 0 || knownColumns.length === 0) {
    return read(options.header ?? true, named);
  }

  // All keys are numbers. One too large to be a position, such as a year, is a name. Otherwise the user must decide.
  // `skip` defaults to 0 here to turn off the preamble check, since such a name may still locate the header.
  const headless = await read(false, [], options.skip ?? 0);
  const beyond = knownColumns.filter((column) => Number(column) > headless.columns);
  if (beyond.length > 0) return read(true, beyond);
  const question = `is its first line, ${quote(await firstLine(reader, headless))}, a header?`;
  throw new UsageError(`${file.name}: the keys are positions, so ${question}\nsay ${remedies.header}`);
}

export const CSV_INPUT: FileFormat = { ...TEXT_INPUT, inspect };

function delimitedOutput(fileNames: RegExp, usualDelimiter: number): TableOutputFormat {
  const encoding = ({ delimiter = usualDelimiter, crlf }: TableSpec): RowEncoding => ({
    delimiter,
    lineEnd: crlf ? "\r\n" : "\n",
  });
  function header(table: TableSpec): string {
    const names = table.columns.map(({ name }) => name);
    return (table.bom ? "\ufeff" : "") + (table.hasHeader ? encodeRow(encoding(table), names).toString() : "");
  }
  return { fileNames, encoding, header };
}

export const CSV_OUTPUT: TableOutputFormat = delimitedOutput(/\.csv$/i, COMMA);
export const TSV_OUTPUT: TableOutputFormat = delimitedOutput(/\.tsv$/i, TAB);
