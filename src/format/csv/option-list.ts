import { DataError } from "../../errors/errors.ts";
import { openSource } from "../../fs/source.ts";
import { JOB_REMEDIES } from "../input-formats.ts";
import type { RowReader } from "../text/text-reader.ts";

const COMMA = 44;

/** The fields of one CSV line, as an option gives it, or undefined if it is not one line of CSV. */
export async function parseCsvLine(reader: RowReader, line: string): Promise<string[] | undefined> {
  const bytes = Buffer.from(line);
  const shape = { delimiter: COMMA, quotes: true, columns: 0, padRows: false, start: 0, skippedLines: 0 };
  reader.open(
    openSource({ name: line, size: bytes.length, bytes }),
    { ...shape, encoding: "utf8", remedies: JOB_REMEDIES },
    0,
    bytes.length,
  );
  try {
    while ((await reader.next(true)) && !reader.raggedFields);
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
  }
  return reader.raggedFields && reader.position === bytes.length ? reader.copyBatch().fields(0) : undefined;
}
