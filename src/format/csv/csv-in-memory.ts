// CSV that mrjoin reads back from memory: the join's own output, sampled keys, and lists in options.

import { DataError } from "../../errors/errors.ts";
import { COMMA } from "../../kernel/layout.ts";
import type { InputFile } from "../file-format.ts";
import { openReader } from "../formats.ts";
import type { ReadBuffers } from "../read-buffers.ts";
import { JOB_REMEDIES, type TextLayout } from "../text/text-layout.ts";

/** Rows of `columns` fields each, with no header. */
export function csvInMemory(name: string, bytes: Uint8Array, columns: number, delimiter: number = COMMA): InputFile {
  const shape = { columns, delimiter, quotes: true, padRows: false, keepsBlank: true, start: 0, skippedLines: 0 };
  const layout: TextLayout = { ...shape, format: "csv", encoding: "utf8", remedies: JOB_REMEDIES };
  return { ref: { name, size: bytes.length, bytes }, layout, input: 0 };
}

/** The fields of one CSV line, or undefined if it is not one line of CSV. */
export async function parseCsvLine(buffers: ReadBuffers, line: string): Promise<string[] | undefined> {
  // With no columns expected, the line arrives as a bad row, whatever its width.
  const file = csvInMemory(line, Buffer.from(line), 0);
  using reader = await openReader(file, buffers);
  try {
    while ((await reader.next(true)) && !reader.isBadRow);
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
  }
  return reader.isBadRow && reader.batchBytes === file.ref.size ? reader.copyBatch().fields(0) : undefined;
}
