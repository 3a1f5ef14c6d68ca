// Writes a sheet as CSV with one record for each of its rows, so that CSV's rules for titles and headers apply to it.
// Which columns are in use is known only after the last row, so the rows wait in a temporary file until then.

import { DataError } from "../../errors/errors.ts";
import { formatSize, KB, MB } from "../../errors/sizes.ts";
import { readFully } from "../../fs/local/descriptor.ts";
import { TempFile } from "../../fs/local/temp-file.ts";
import type { DecompressOptions } from "../compression.ts";
import { csvLine } from "../csv/csv-line.ts";
import type { RecordLimit } from "../read-buffers.ts";
import { BLANK } from "../text/text-layout.ts";
import type { Layer } from "../unpack/layer.ts";
import type { Member } from "../zip/archive.ts";
import { RowParser, type SheetRow } from "./sheet-rows.ts";
import { SharedStrings } from "./strings.ts";
import { type Sheet, Workbook } from "./workbook.ts";
import { parseXml } from "./xml.ts";

/** The limit on a sheet's XML, and on its CSV. A small workbook can repeat one long text in every cell. */
const LARGEST_SHEET = 4096 * MB;
/** Texts of this size are made and freed in V8's young generation. */
const CHUNK_BYTES = 32 * KB;
/** Stands for a row that is skipped. It is one line even if a cell has several, and is not blank. */
const SKIPPED_ROW = "-";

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

/** `line` is the CSV of the row's first `width` cells. */
type HeldRow = [number: number, width: number, line: string, fault?: string];

/** The rows that are not blank, kept on disk as batches of JSON. */
class HeldRows implements Disposable {
  /** The range of the columns that hold a value. */
  firstColumn = Number.POSITIVE_INFINITY;
  width = 0;
  lastRow = 0;
  private count = 0;
  private readonly sheetName: string;
  private readonly file: TempFile;
  private readonly batchEnds: number[] = [];
  private batch: HeldRow[] = [];
  private batchLength = 0;

  constructor(sheetName: string, tempDir: string) {
    this.sheetName = sheetName;
    this.file = new TempFile(tempDir);
  }

  add({ number, cells, fault }: SheetRow): void {
    if (!fault && cells.every((cell) => BLANK.test(cell))) return;
    if (cells.length > 0) this.firstColumn = Math.min(this.firstColumn, cells.findIndex(Boolean));
    this.width = Math.max(this.width, cells.length);
    this.lastRow = number;
    // Every row will have a comma or a line break for each column.
    assertSmallEnough(this.sheetName, Math.max(this.file.size, ++this.count * this.width));
    const line = csvLine(cells, ",");
    this.batch.push(fault ? [number, cells.length, line, fault] : [number, cells.length, line]);
    this.batchLength += line.length + 1;
    if (this.batchLength >= CHUNK_BYTES) this.flush();
  }

  *[Symbol.iterator](): Generator<HeldRow> {
    this.flush();
    for (const [at, end] of this.batchEnds.entries()) {
      const start = this.batchEnds[at - 1] ?? 0;
      const bytes = Buffer.allocUnsafeSlow(end - start);
      readFully(this.sheetName, this.file.id, bytes, start);
      const rows: HeldRow[] = JSON.parse(bytes.toString());
      bytes.buffer.transfer(0);
      yield* rows;
    }
  }

  [Symbol.dispose](): void {
    this.file[Symbol.dispose]();
  }

  private flush(): void {
    this.file.append(Buffer.from(JSON.stringify(this.batch)));
    this.batchEnds.push(this.file.size);
    this.batch = [];
    this.batchLength = 0;
  }
}

function assertSmallEnough(sheetName: string, bytes: number): void {
  if (bytes <= LARGEST_SHEET) return;
  const problem = `this sheet is over ${formatSize(LARGEST_SHEET)} as XML or as CSV`;
  throw new DataError(sheetName, undefined, `${problem}; divide it, or delete any cells far outside its table`);
}

async function* csvOf(sheet: Sheet, options: SheetOptions): AsyncIterable<string> {
  const { skip = 0, skipFooter = 0 } = options;
  assertSmallEnough(sheet.name, sheet.part.size);
  using rows = new HeldRows(sheet.name, options.tempDir);
  {
    using strings = await SharedStrings.read(sheet.sharedStrings, options);
    const parser = new RowParser(sheet, strings, options.recordLimit, (row) => row.number > skip && rows.add(row));
    await parseXml(sheet.part, options, parser);
  }
  let [text, written] = ["", 0];
  for (const [number, width, line, fault] of rows) {
    const isInFooter = number > rows.lastRow - skipFooter;
    if (fault && !isInFooter) throw new DataError(sheet.name, number, fault);
    const record = isInFooter ? SKIPPED_ROW : line.slice(rows.firstColumn) + ",".repeat(rows.width - width);
    text += `${"\n".repeat(number - written - 1)}${record}\n`;
    written = number;
    if (text.length < CHUNK_BYTES) continue;
    yield text;
    text = "";
  }
  yield text;
}

export interface SheetText {
  /** What messages call the sheet. */
  name: string;
  csv: AsyncIterable<string>;
}

/** `members` are those of the workbook's archive. */
export async function sheetText(layer: Layer, members: Member[], options: SheetOptions): Promise<SheetText> {
  const reading = { ...options, chunkBytes: CHUNK_BYTES };
  const sheet = await new Workbook(layer, members, reading).findSheet(options.sheet);
  return { name: sheet.name, csv: csvOf(sheet, reading) };
}
