// The texts of cells, and the table in which a workbook keeps most of them.

import { DataError } from "../../errors/errors.ts";
import { formatSize } from "../../errors/sizes.ts";
import type { DecompressOptions } from "../unpack/decompress.ts";
import type { Member } from "../zip/archive.ts";
import { damageError, parseXml } from "./xml.ts";

/** Far above Excel's limit of 32,767 characters, which other writers may ignore. */
const LONGEST_CELL = 1_000_000;
/** How a workbook spells a character that XML cannot hold. */
const ESCAPED_CHARACTER = /_x([\da-fA-F]{4})_/g;
const END_BYTES = Uint32Array.BYTES_PER_ELEMENT;
const LARGEST_TABLE = 2 ** 31 - 1;

/** Collects the text of a value, or of a string's runs without its phonetic guides. */
export class TextCollector {
  private readonly partName: string;
  private collected = "";
  private isInText = false;
  private isInGuide = false;

  constructor(partName: string) {
    this.partName = partName;
  }

  open(name: string): void {
    if (name === "rPh") this.isInGuide = true;
    this.isInText = name === "v" || (name === "t" && !this.isInGuide);
  }

  close(name: string): void {
    if (name === "rPh") this.isInGuide = false;
    this.isInText = false;
  }

  add(text: string): void {
    if (this.isInText) this.collected += text;
    if (this.collected.length > LONGEST_CELL) throw damageError(this.partName, "a text is longer than a cell can hold");
  }

  /** What was collected since the last call. */
  take(): string {
    const text = this.collected;
    this.collected = "";
    if (!text.includes("_x")) return text;
    return text.replace(ESCAPED_CHARACTER, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
  }
}

/**
 * The strings that cells refer to by number. They are kept as UTF-8 in one buffer, whose unused middle takes no memory:
 *
 *   | string 0 | string 1 | ...      ... | end of string 1 | end of string 0 |
 */
export class SharedStrings implements Disposable {
  private readonly bytes: Buffer<ArrayBuffer>;
  private count = 0;

  private constructor(capacity: number) {
    this.bytes = Buffer.allocUnsafeSlow(capacity);
  }

  /** The table may take the memory that is set aside for a zstd window, which a workbook has no use for. */
  static async read(part: Member | undefined, options: DecompressOptions): Promise<SharedStrings> {
    // A string's tags are longer than its end, so the table is smaller than its XML.
    const strings = new SharedStrings(Math.floor(Math.min(part?.size ?? 0, options.windowBytes, LARGEST_TABLE)));
    if (!part) return strings;
    const collector = new TextCollector(part.name);
    await parseXml(part, options, {
      open: (name) => collector.open(name),
      text: (text) => collector.add(text),
      close(name) {
        collector.close(name);
        if (name !== "si" || strings.add(collector.take())) return;
        const problem = `its texts take over ${formatSize(strings.bytes.length)}, which does not fit in the memory`;
        throw new DataError(part.archive.name, undefined, `${problem}; raise --memory, or save the sheet as CSV`);
      },
    });
    return strings;
  }

  /** Undefined if there is no such string. */
  at(index: number): string | undefined {
    if (!Number.isInteger(index) || index < 0 || index >= this.count) return undefined;
    return this.bytes.toString("utf8", this.endOf(index - 1), this.endOf(index));
  }

  [Symbol.dispose](): void {
    this.bytes.buffer.transfer(0);
  }

  /** Returns whether it fits. */
  private add(text: string): boolean {
    const start = this.endOf(this.count - 1);
    const end = start + Buffer.byteLength(text);
    if (end > this.placeOfEnd(this.count)) return false;
    this.bytes.write(text, start);
    this.bytes.writeUInt32LE(end, this.placeOfEnd(this.count++));
    return true;
  }

  private endOf(index: number): number {
    return index < 0 ? 0 : this.bytes.readUInt32LE(this.placeOfEnd(index));
  }

  private placeOfEnd(index: number): number {
    return this.bytes.length - END_BYTES * (index + 1);
  }
}
