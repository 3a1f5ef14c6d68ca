// Writes a sheet as CSV with one record for each of its rows, so that CSV's rules for titles and headers apply to it.
// Which columns are in use is known only after the last row, so the rows wait in a temporary file until then.

import { DataError } from "../../errors/errors.ts";
import { formatSize, KB, MB } from "../../errors/sizes.ts";
import { csvLine } from "../csv/csv-line.ts";
import type { RecordLimit } from "../read-buffers.ts";
import { BLANK } from "../text/text-layout.ts";
import type { DecompressOptions } from "../unpack/decompress.ts";
import type { Layer } from "../unpack/layer.ts";
import type { Member } from "../zip/archive.ts";
import { HeldRows } from "./held-rows.ts";
import { RowParser, type SheetRow } from "./sheet-rows.ts";
import { SharedStrings } from "./strings.ts";
import { type Sheet, Workbook } from "./workbook.ts";
import { parseXml } from "./xml.ts";

/** The limit on a sheet's XML, and on its CSV. A small workbook can repeat one long text in every cell. */
const LARGEST_SHEET = 4096 * MB;
const CHUNK_LENGTH = 16 * KB;
/** Stands for a skipped row at the end. It is one line even if a cell has several, and is not blank. */
const FOOTER_ROW = "-";

/** The options of a reader that choose a sheet and its rows. */
export interface SheetChoice {
  sheet?: string;
  skip?: number;
  skipFooter?: number;
}

export interface SheetOptions extends SheetChoice, DecompressOptions {
  tempDir: string;
  memory: number;
  recordLimit: RecordLimit;
  signal?: AbortSignal;
}

/** What reading all of a sheet's rows has shown. */
interface Extent {
  /** The columns from the first to the last that holds a value. */
  firstColumn: number;
  width: number;
  lastRow: number;
  firstFaulty?: SheetRow;
}

function assertSmallEnough(sheetName: string, bytes: number): void {
  if (bytes <= LARGEST_SHEET) return;
  const problem = `this sheet is over ${formatSize(LARGEST_SHEET)} as XML or as CSV`;
  throw new DataError(sheetName, undefined, `${problem}; divide it, or delete any cells far outside its table`);
}

/** Adds the rows that are neither skipped at the top nor blank to `held`. */
async function readRows(sheet: Sheet, held: HeldRows, options: SheetOptions): Promise<Extent> {
  const extent: Extent = { firstColumn: Number.POSITIVE_INFINITY, width: 0, lastRow: 0 };
  let count = 0;
  function add(row: SheetRow): void {
    const { number, cells, fault } = row;
    if (number <= (options.skip ?? 0) || (!fault && cells.every((cell) => BLANK.test(cell)))) return;
    if (fault) extent.firstFaulty ??= row;
    if (cells.length > 0) extent.firstColumn = Math.min(extent.firstColumn, cells.findIndex(Boolean));
    extent.width = Math.max(extent.width, cells.length);
    extent.lastRow = number;
    held.add({ number, width: cells.length, line: csvLine(cells, ",") });
    // Every row will have a comma or a line break for each column.
    assertSmallEnough(sheet.name, Math.max(held.bytes, ++count * extent.width));
  }
  assertSmallEnough(sheet.name, sheet.part.size);
  using strings = await SharedStrings.read(sheet.sharedStrings, options);
  await parseXml(sheet.part, options, new RowParser(sheet, strings, options.recordLimit, add));
  return extent;
}

async function* csvOf(sheet: Sheet, options: SheetOptions): AsyncIterable<string> {
  using held = new HeldRows(options.tempDir);
  const { firstColumn, width, lastRow, firstFaulty } = await readRows(sheet, held, options);
  const lastRead = lastRow - (options.skipFooter ?? 0);
  if (firstFaulty?.fault && firstFaulty.number <= lastRead) {
    throw new DataError(sheet.name, firstFaulty.number, firstFaulty.fault);
  }
  let [text, written] = ["", 0];
  for (const row of held) {
    const record = row.number > lastRead ? FOOTER_ROW : row.line.slice(firstColumn) + ",".repeat(width - row.width);
    text += `${"\n".repeat(row.number - written - 1)}${record}\n`;
    written = row.number;
    if (text.length < CHUNK_LENGTH) continue;
    yield text;
    text = "";
  }
  yield text;
}

export interface SheetText extends Pick<Sheet, "name" | "otherSheets"> {
  csv: AsyncIterable<string>;
}

/** `members` are those of the workbook's archive. */
export async function sheetText(layer: Layer, members: Member[], options: SheetOptions): Promise<SheetText> {
  const sheet = await new Workbook(layer, members, options).findSheet(options.sheet);
  return { name: sheet.name, otherSheets: sheet.otherSheets, csv: csvOf(sheet, options) };
}
