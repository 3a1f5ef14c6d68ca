// Turns the XML of a sheet into rows of texts:
//
//   <row r="2"> <c r="A2" t="TYPE" s="STYLE"> <f>FORMULA</f> <v>VALUE</v> </c> ... </row>
//
// Empty rows and cells are usually left out. One without `r` follows the one before it.

import { DataError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import type { RecordLimit } from "../read-buffers.ts";
import { tooLongFault } from "../text/faults.ts";
import { isoDateText, numberText } from "./cell-values.ts";
import { type SharedStrings, TextCollector } from "./strings.ts";
import type { Sheet } from "./workbook.ts";
import { type Attributes, damageError, type XmlHandler } from "./xml.ts";

const MOST_COLUMNS = 16_384;
/** Excel stops at 1,048,576 rows, which some writers ignore. */
const MOST_ROWS = 2 ** 24;
const LETTERS = 26;
const LETTER_A = "A".charCodeAt(0);
/** Gives 1 for A or a, and 26 for Z or z. */
const LETTER_NUMBER_MASK = 0x1f;
/** A number or a shared string, as Excel and most other writers spell it. */
const PLAIN_CELL = /<c r="(\w+)"(?: s="(\d+)")?(?: t="([nsb])")?(?:><v>([-+.\dEe]+)<\/v><\/c>|\/>)/;

export interface SheetRow {
  /** From 1, as Excel shows it. */
  number: number;
  /** Up to the last one that is not empty. */
  cells: string[];
  /** Why the row cannot be read. That is an error unless the row is skipped. */
  fault?: string;
}

/** The column, from 0, of a reference such as `AB12`. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= LETTER_A; at++) {
    column = LETTERS * column + (reference.charCodeAt(at) & LETTER_NUMBER_MASK);
  }
  return column - 1;
}

function columnName(column: number): string {
  return column < 0
    ? ""
    : columnName(Math.floor(column / LETTERS) - 1) + String.fromCharCode(LETTER_A + (column % LETTERS));
}

export class RowParser implements XmlHandler {
  readonly wholeElement: RegExp = PLAIN_CELL;
  private readonly sheet: Sheet;
  private readonly strings: SharedStrings;
  private readonly limit: RecordLimit;
  private readonly onRow: (row: SheetRow) => void;
  private readonly collector: TextCollector;
  private isInData = false;
  private row: SheetRow = { number: 0, cells: [] };
  private rowLength = 0;
  private column = -1;
  private cell: Attributes = {};
  private hasFormula = false;
  private hasValue = false;

  constructor(sheet: Sheet, strings: SharedStrings, limit: RecordLimit, onRow: (row: SheetRow) => void) {
    this.sheet = sheet;
    this.strings = strings;
    this.limit = limit;
    this.onRow = onRow;
    this.collector = new TextCollector(sheet.name);
  }

  open(name: string, attributes: () => Attributes): void {
    if (!this.isInData) this.isInData = name === "sheetData";
    else if (name === "c") this.startCell(attributes());
    else if (name === "row") this.startRow(attributes());
    else {
      this.hasFormula ||= name === "f";
      this.hasValue ||= name === "v";
      this.collector.open(name);
    }
  }

  text(text: string): void {
    this.collector.add(text);
  }

  close(name: string): void {
    if (!this.isInData) return;
    if (name === "c") this.endCell(this.collector.take());
    else if (name === "row") this.onRow(this.row);
    else if (name === "sheetData") this.isInData = false;
    else this.collector.close(name);
  }

  takeWhole(match: RegExpExecArray): void {
    if (!this.isInData) return;
    this.startCell({ r: match[1], s: match[2], t: match[3] });
    this.endCell(match[4] ?? "");
  }

  private startRow({ r }: Attributes): void {
    const number = r === undefined ? this.row.number + 1 : Number(r);
    const isInOrder = Number.isInteger(number) && number > this.row.number && number <= MOST_ROWS;
    if (!isInOrder) throw this.damage(`the next row is numbered ${quote(r ?? String(number))}`);
    this.row = { number, cells: [] };
    this.rowLength = 0;
    this.column = -1;
  }

  private startCell(cell: Attributes): void {
    this.cell = cell;
    this.hasFormula = this.hasValue = false;
    this.column = cell.r === undefined ? this.column + 1 : columnOf(cell.r);
    if (!(this.column >= 0 && this.column < MOST_COLUMNS)) throw this.damage("a cell lies outside the sheet");
  }

  private endCell(stored: string): void {
    const { row, column } = this;
    const text = this.textOf(stored);
    if (!text) return;
    if (row.cells[column]) throw this.damage(`the cell ${this.cellName()} has two values`);
    this.rowLength += text.length;
    if (this.rowLength > this.limit.bytes) throw new DataError(this.sheet.name, row.number, tooLongFault(this.limit));
    while (row.cells.length < column) row.cells.push("");
    row.cells[column] = text;
  }

  private textOf(stored: string): string {
    const { t: type = "n", s: style = 0 } = this.cell;
    if ((type === "str" && this.hasValue) || type === "inlineStr") return stored;
    const value = stored.trim();
    if (!value) {
      const remedy = "open the workbook in Excel or LibreOffice and save it, which calculates its formulas";
      if (this.hasFormula) this.row.fault ??= `the formula in ${this.cellName()} has no saved value; ${remedy}`;
      return "";
    }
    if (type === "s") {
      const text = this.strings.at(Number(value));
      if (text === undefined) throw this.damage(`the text of ${this.cellName()} is missing`);
      return text;
    }
    if (type === "b") return String(value === "1" || value.toLowerCase() === "true");
    if (type === "e") return value;
    const kind = this.sheet.numberKinds[Number(style)] ?? "number";
    return type === "d" ? isoDateText(value, kind) : numberText(value, kind, this.sheet.is1904);
  }

  private cellName(): string {
    return columnName(this.column) + this.row.number;
  }

  private damage(reason: string): DataError {
    return damageError(this.sheet.name, reason, this.row.number || undefined);
  }
}
