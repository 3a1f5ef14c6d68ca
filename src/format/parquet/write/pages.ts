import { Encodings, PageTypes } from "hyparquet/src/constants.js";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { serializeTCompactProtocol } from "hyparquet-writer/src/thrift.js";
import { type Kernel, Region } from "../../../kernel/kernel.ts";
import { KEY_BYTES } from "../../../kernel/layout.ts";
import { SNAPPY_TABLE_BYTES } from "../../../kernel/parquet-write-layout.ts";
import { type Field, I32, STRUCT, struct } from "./thrift.ts";

/** Bytes in kernel memory. */
export interface Span {
  start: number;
  end: number;
  /** If the bytes are texts that each follow their size, how many there are. */
  texts?: number;
}

type Compressor = Kernel["loops"]["compressSnappy"];

export const PLAIN = Encodings.indexOf("PLAIN");
export const RLE = Encodings.indexOf("RLE");
export const RLE_DICTIONARY = Encodings.indexOf("RLE_DICTIONARY");
const DATA_PAGE = PageTypes.indexOf("DATA_PAGE");
const DICTIONARY_PAGE = PageTypes.indexOf("DICTIONARY_PAGE");
/** More than a page's header and the start of its Snappy stream can take. */
const HEADER_ROOM = 64;
const SNAPPY_GROWTH = 5 / 4;
/** Texts that take at most this much on average, with their sizes, may suit the faster compressor. */
const SHORT_TEXT_BYTES = 24;
/** The texts that each compressor is tried on. The faster needs more of them before it finds its matches. */
const USUAL_TRIAL = 1000;
const FAST_TRIAL = 4000;
/** The faster is used unless its result is larger by this factor. */
const TOLERATED_GROWTH = 1.08;

/** Collects the compressed pages of one row group. */
export class PageWriter {
  /** The bytes so far, and what they would be without compression. */
  size = 0;
  rawSize = 0;
  private readonly kernel: Kernel;
  private readonly out: Region;
  private readonly table: number;
  private readonly header = new ByteWriter(HEADER_ROOM);

  constructor(kernel: Kernel, usualBytes: number) {
    this.kernel = kernel;
    this.out = new Region(kernel, 0, usualBytes);
    this.table = kernel.allocate(SNAPPY_TABLE_BYTES);
  }

  clear(): void {
    this.size = this.rawSize = 0;
  }

  get bytes(): Buffer {
    return this.kernel.view(this.out.address, this.size);
  }

  writeDictionary(count: number, values: Span): void {
    this.write(DICTIONARY_PAGE, [7, STRUCT, struct([1, I32, count], [2, I32, PLAIN])], [values]);
  }

  /** Writes a page of the first version, which every reader knows. `entries` counts the nulls too. */
  writeData(entries: number, encoding: number, parts: Span[]): void {
    const details = struct([1, I32, entries], [2, I32, encoding], [3, I32, RLE], [4, I32, RLE]);
    this.write(DATA_PAGE, [5, STRUCT, details], parts);
  }

  /** Trials are written at `out`. */
  private compressorFor({ start, end, texts = 0 }: Span, out: number): Compressor {
    const { loops, data } = this.kernel;
    const { compressSnappy, compressShortTexts } = loops;
    if (texts < 2 * FAST_TRIAL || end - start > texts * SHORT_TEXT_BYTES) return compressSnappy;
    const ratio = (compress: Compressor, count: number): number => {
      let next = start;
      for (let text = 0; text < count; text++) next += KEY_BYTES + data.getInt32(next, true);
      return (compress(start, next, out, this.table) - out) / (next - start);
    };
    const isGoodEnough = ratio(compressShortTexts, FAST_TRIAL) <= ratio(compressSnappy, USUAL_TRIAL) * TOLERATED_GROWTH;
    return isGoodEnough ? compressShortTexts : compressSnappy;
  }

  private write(type: number, details: Field, parts: Span[]): void {
    const { kernel, out, header } = this;
    const rawSize = parts.reduce((total, { start, end }) => total + end - start, 0);
    out.ensure(this.size + (1 + parts.length) * HEADER_ROOM + Math.ceil(rawSize * SNAPPY_GROWTH), this.size);
    // The header holds the compressed size, so the data is compressed further on, and then moved up to it.
    const page = out.address + this.size;
    const start = page + HEADER_ROOM;
    let end = start;
    for (const part of parts) end = this.compressorFor(part, end)(part.start, part.end, end, this.table);
    header.index = 0;
    header.appendVarInt(rawSize);
    const size = header.index + end - start;
    header.index = 0;
    serializeTCompactProtocol(header, struct([1, I32, type], [2, I32, rawSize], [3, I32, size], details));
    this.rawSize += header.index + rawSize;
    this.size += header.index + size;
    header.appendVarInt(rawSize);
    kernel.bytes.set(header.getBytes(), page);
    kernel.bytes.copyWithin(page + header.index, start, end);
  }
}
