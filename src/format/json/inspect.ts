// Finds how a JSON file holds its rows. That follows from its contents, since `.json` is used for every form.

import { KB } from "../../errors/sizes.ts";
import { type OpenFile, readSome } from "../../fs/file-ref.ts";
import { TAGGED } from "../../kernel/layout.ts";
import type { ReadOptions } from "../file-format.ts";
import type { ReadBuffers } from "../read-buffers.ts";
import { textLayout } from "../text/text-layout.ts";
import type { JsonLayout } from "./json-layout.ts";
import { LineWindow } from "./line-window.ts";

/** How much of each end of a file is examined. */
const EDGE_BYTES = 4 * KB;
/** Known row starts lie this far apart, or further if there would be more than MOST_ROW_STARTS. */
const ROW_START_SPACING = 64 * KB;
const MOST_ROW_STARTS = 16384;

const ARRAY_START = /^[ \t\r\n]*\[/;
const ARRAY_OF_OBJECTS = /^[ \t\r\n]*\[[ \t\r\n]*\{/;
const EMPTY_ARRAY = /^[ \t\r\n]*\[[ \t\r\n]*\][ \t\r\n]*$/;
const ARRAY_END = /\](?=[ \t\r\n]*$)/;
/** Pretty-printers put an object's opening brace on a line of its own. */
const PRETTY_OBJECT = /^[ \t\r\n]*\{[ \t\r]*\n/;

type Form = Pick<JsonLayout, "form" | "start" | "arrayEnd">;

async function formOf(file: OpenFile, start: number): Promise<Form> {
  const lines: Form = { form: "lines", start };
  const head = (await readSome(file, start, EDGE_BYTES)).toString("latin1");
  const opening = ARRAY_START.exec(head)?.[0];
  if (!opening) return PRETTY_OBJECT.test(head) ? { ...lines, form: "objects" } : lines;
  if (start + head.length === file.size && EMPTY_ARRAY.test(head)) return { ...lines, start: file.size };
  const tailStart = Math.max(start, file.size - EDGE_BYTES);
  const closing = (await readSome(file, tailStart, EDGE_BYTES)).toString("latin1").search(ARRAY_END);
  const array: Form = { form: "array", start: start + opening.length };
  if (closing >= 0) return { ...array, arrayEnd: tailStart + closing + 1 };
  // This may be only the head of a stream, so it is left to the reader to refuse an array that is not closed.
  return ARRAY_OF_OBJECTS.test(head) ? array : lines;
}

/** Reads the whole file, unless a row is too long. The task that reads that row reports it. */
async function findRowStarts(file: OpenFile, layout: JsonLayout, buffers: ReadBuffers): Promise<number[]> {
  const spacing = Math.max(ROW_START_SPACING, Math.ceil(file.size / MOST_ROW_STARTS));
  const window = new LineWindow(file, layout, buffers);
  const rowStarts: number[] = [];
  for (let start = layout.start; start < file.size; start = await window.lineStartFrom(start, start + spacing)) {
    rowStarts.push(start);
    // A local file is read synchronously, so this is where signal handlers get to run.
    await new Promise(setImmediate);
  }
  return rowStarts;
}

export async function jsonLayout(file: OpenFile, buffers: ReadBuffers, options: ReadOptions): Promise<JsonLayout> {
  const { start, remedies } = await textLayout(file, options);
  const table = { format: "jsonl", encoding: "utf8" as const, delimiter: TAGGED, columns: 0, names: [] };
  const layout: JsonLayout = { ...table, ...(await formOf(file, start)), skippedLines: 0, remedies };
  if (layout.form !== "objects" && layout.arrayEnd === undefined) return layout;
  return { ...layout, rowStarts: await findRowStarts(file, layout, buffers) };
}
