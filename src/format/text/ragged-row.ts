// Works out what a row of the wrong width may be, so that its error names the right option.

import { DataError } from "../../errors/errors.ts";
import { KB } from "../../errors/sizes.ts";
import type { OpenFile } from "../../fs/file-ref.ts";
import type { RowReader } from "../file-format.ts";
import { describeRagged } from "./faults.ts";
import { countLinesFrom } from "./lines-before.ts";
import type { TextLayout } from "./text-layout.ts";

/** A row this close to the top suggests that the line which set the number of columns is not the header. */
const NEAR_TOP_BYTES = 2 * KB;
/** Rows are called a footer only this close to the end. */
const LONGEST_FOOTER = 64 * KB;

interface RaggedRow {
  start: number;
  end: number;
  fields: number;
  text: string;
}

type Reader = RowReader & { file: OpenFile; layout: TextLayout };

/** If no good row follows this one, the number of lines from it to the end of the file. Otherwise 0. */
async function footerLines(reader: Reader, { start, end, fields }: RaggedRow): Promise<number> {
  const { file, layout } = reader;
  // If the very first row is too wide, the header is the likelier fault.
  if (file.size - start > LONGEST_FOOTER || (start === layout.start && fields > layout.columns)) return 0;
  reader.seek(end, file.size);
  try {
    while (await reader.next(true)) if (reader.rows > 0) return 0;
  } catch (error) {
    // A footer need not be valid CSV.
    if (!(error instanceof DataError)) throw error;
  }
  return countLinesFrom(file, start);
}

/** The problem and its remedies. This moves the reader. */
export async function raggedFault(reader: Reader, row: RaggedRow): Promise<string> {
  const { layout } = reader;
  const { columns, names, remedies } = layout;
  const isNearTop = row.start - layout.start < NEAR_TOP_BYTES;
  const advice = [row.fields > columns ? remedies.longRow : remedies.shortRow];
  const lines = await footerLines(reader, row);
  if (lines > 0) {
    const option = remedies.footer.replace("COUNT", String(lines));
    advice[0] = `this is a footer, unless the file was cut short; skip a footer with ${option}; otherwise ${advice[0]}`;
  }
  if (row.text.startsWith("#")) advice.push(`if the line is a comment, use ${remedies.comment}`);
  if (names && row.fields === columns + 1 && (isNearTop || layout.hasTrailingDelimiter))
    advice.push(`if the header has no name for the first column, use ${remedies.rowNames}`);
  if (isNearTop && (row.fields > columns || row.start === layout.start))
    advice.push(`if there are lines above the header, use ${remedies.skip}`);
  if (columns === 1) advice.push(`if the file has one column, name an unused delimiter with ${remedies.delimiter}`);
  return `${describeRagged(row.fields, layout)}; ${advice.join("; ")}`;
}
