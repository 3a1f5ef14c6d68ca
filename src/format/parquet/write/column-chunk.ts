// Encodes the values that one leaf has in one row group: a dictionary page if that pays, and one data page.
import { UsageError } from "../../../errors/errors.ts";
import { quote } from "../../../errors/wording.ts";
import { type Kernel, Region } from "../../../kernel/kernel.ts";
import { bitsOf, type Leaf } from "../shape.ts";
import { DictionaryBuilder } from "./dictionary.ts";
import { type PageWriter, PLAIN, RLE_DICTIONARY, type Span } from "./pages.ts";
import { widthOf } from "./parse-value.ts";
import { RangeFinder, type ValueRange } from "./statistics.ts";
import { TextConverter, type Values } from "./text-converter.ts";

/** What a leaf holds in a row group. It has an entry for each text, and for each null or empty list. */
export interface LeafTexts {
  texts: Values;
  entries: number;
  /** The addresses of a byte for each entry. A leaf outside every list has no repetition levels. */
  definitions: number;
  repetitions: number;
}

/** What the footer says of a chunk. The sizes include the headers of pages. */
export type ChunkSummary = [
  entries: number,
  nulls: number,
  size: number,
  rawSize: number,
  dictionarySize: number,
  range?: ValueRange,
];

/** The part of a column's values that may be distinct for a dictionary to pay, if they are numbers or anything else. */
const DISTINCT_NUMBERS = 1 / 4;
const DISTINCT_TEXTS = 1 / 2;
const SIZE_BYTES = 4;
/** More than the two levels and the id of an entry can take, and than their runs' last groups and headers can. */
const RUN_BYTES_PER_ENTRY = 5;
const RUN_BYTES = 128;

export class ChunkEncoder {
  private readonly kernel: Kernel;
  private readonly pages: PageWriter;
  private readonly converter: TextConverter;
  private readonly dictionaries: DictionaryBuilder;
  private readonly ranges: RangeFinder;
  /** The part of a data page that is not PLAIN values. */
  private readonly runs: Region;

  constructor(kernel: Kernel, pages: PageWriter) {
    this.kernel = kernel;
    this.pages = pages;
    this.converter = new TextConverter(kernel);
    this.dictionaries = new DictionaryBuilder(kernel);
    this.ranges = new RangeFinder(kernel);
    this.runs = new Region(kernel, 0);
  }

  encode(leaf: Leaf, held: LeafTexts): ChunkSummary {
    const { kernel, pages, runs } = this;
    const { texts, entries } = held;
    const { size, rawSize } = pages;
    const isBoolean = leaf.kind.is === "boolean";
    const distinctPart = widthOf(leaf) > 0 ? DISTINCT_NUMBERS : DISTINCT_TEXTS;
    const dictionary = isBoolean ? undefined : this.dictionaries.encode(texts, distinctPart);
    // With a dictionary, only the distinct texts need to be converted and compared.
    const values = this.convert(leaf, dictionary?.distinct ?? texts);
    const range = this.ranges.rangeOf(leaf, values);
    const span = { ...values, texts: widthOf(leaf) === 0 ? values.count : 0 };
    if (dictionary) pages.writeDictionary(values.count, span);
    const dictionarySize = pages.size - size;

    runs.ensure(entries * RUN_BYTES_PER_ENTRY + RUN_BYTES);
    let end = this.writeLevels(held.repetitions, entries, leaf.repetition, runs.address);
    end = this.writeLevels(held.definitions, entries, leaf.definition, end);
    const plain: Span[] = [];
    if (dictionary) {
      const bits = Math.max(1, bitsOf(values.count - 1));
      end = kernel.loops.encodeIds(dictionary.ids, texts.count, bits, kernel.bytes.writeUInt8(bits, end));
    } else if (isBoolean) end = kernel.loops.packBooleans(values.start, values.count, end);
    else plain.push(span);
    pages.writeData(entries, dictionary ? RLE_DICTIONARY : PLAIN, [{ start: runs.address, end }, ...plain]);

    const sizes = [pages.size - size, pages.rawSize - rawSize, dictionarySize] as const;
    return [entries, entries - texts.count, ...sizes, range];
  }

  private convert(leaf: Leaf, texts: Values): Values {
    const values = this.converter.convert(leaf, texts);
    if (!("misfit" in values)) return values;
    // Only an input that breaks its own schema gets here, since `--type` checks values as they are read.
    const problem = `the column ${quote(leaf.path.join("."))} holds ${quote(values.misfit)}`;
    throw new UsageError(`${problem}, which its type does not allow; write the column as a string`);
  }

  /** Writes levels after their size, and returns their end. */
  private writeLevels(levels: number, entries: number, greatest: number, out: number): number {
    if (greatest === 0) return out;
    const { kernel } = this;
    const end = kernel.loops.encodeLevels(levels, entries, bitsOf(greatest), out + SIZE_BYTES);
    kernel.data.setInt32(out, end - out - SIZE_BYTES, true);
    return end;
  }
}
