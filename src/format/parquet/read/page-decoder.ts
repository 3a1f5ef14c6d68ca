// Decodes the pages of one leaf into levels and cells of text, a part of a page at a time.
//
//   version 1:  | size | repetition levels | size | definition levels | values |
//   version 2:  | repetition levels | definition levels | values |      The header has the sizes.
//
// Levels that can only be 0 are left out, and so are the values of nulls.
import type { DictionaryPageHeader, Encoding, PageHeader, ParquetType } from "hyparquet";
import { RunReader, Spelling } from "#kernel-binary";
import { CELL_BYTES, LEVEL_BYTES } from "../../../kernel/parquet-read-layout.ts";
import { bitsOf, type Leaf } from "../shape.ts";
import { damaged, isWithin, unsupported } from "./faults.ts";
import { type Block, type PageMemory, sizeOf } from "./page-memory.ts";
import { rewriteAsPlain } from "./rare-encodings.ts";
import { mostTextBytes, spellingMethodOf } from "./spelling.ts";

/** The size of a PLAIN value. A boolean is a bit, which is decoded like a level. */
const WIDTHS = { BOOLEAN: LEVEL_BYTES, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8, BYTE_ARRAY: 0 };
const SIZE_BYTES = 4;
const WIDEST_INDEX = 32;
/** The most entries that `decode` takes at once. */
export const LARGEST_PART = 2048;

/** The addresses that decoded entries go to. */
export interface EntryPlace {
  cells: number;
  definitions: number;
  repetitions: number;
}

export class PageDecoder {
  private readonly leaf: Leaf;
  private readonly type: ParquetType;
  private readonly width: number;
  private readonly memory: PageMemory;
  /** Room for LARGEST_PART indexes, which all leaves share. */
  private readonly scratch: number;
  private readonly spelling: Spelling;
  private readonly repetitions: RunReader;
  private readonly definitions: RunReader;
  /** Dictionary indexes or booleans. */
  private readonly runs: RunReader;
  /** Its `size` entries are cells of text, or else stored values of one width. */
  private dictionary?: { address: number; size: number; isSpelt: boolean };
  private storage: "plain" | "indexes" | "bits" = "plain";
  /** The PLAIN values that are left. */
  private valueAt = 0;
  private valueEnd = 0;

  constructor(leaf: Leaf, memory: PageMemory, scratch: number) {
    const { kind, element } = leaf;
    this.leaf = leaf;
    this.memory = memory;
    this.scratch = scratch;
    this.type = element.type as ParquetType;
    this.width = this.type === "FIXED_LEN_BYTE_ARRAY" ? (element.type_length as number) : WIDTHS[this.type];
    this.spelling = memory.create(Spelling, {
      method: spellingMethodOf(leaf),
      scale: "scale" in kind ? kind.scale : 0,
      ticksPerSecond: "digits" in kind ? 10 ** kind.digits : 0,
      isUtc: "isUtc" in kind && kind.isUtc,
      powers: kind.is === "float" ? memory.powers : 0,
    });
    [this.repetitions, this.definitions, this.runs] = [0, 1, 2].map(() => memory.create(RunReader));
  }

  /** Keeps or frees the page. Up to `mostSpelt` numbers are spelt once, and more at every use, to save memory. */
  setDictionary(page: Block, header: DictionaryPageHeader | undefined, mostSpelt: number): void {
    const { num_values: size, encoding } = header ?? {};
    if (this.dictionary || !isWithin(size, 8 * sizeOf(page))) throw damaged("a dictionary page is malformed");
    if (encoding !== "PLAIN" && encoding !== "PLAIN_DICTIONARY") throw unsupported("a dictionary that is not PLAIN");
    if (size > mostSpelt && size * this.width <= sizeOf(page) && this.width > 0 && this.type !== "BOOLEAN") {
      this.dictionary = { address: page.start, size, isSpelt: false };
      return;
    }
    const cells = this.memory.allocate(size * CELL_BYTES).start;
    this.startPlain(page);
    for (let done = 0; done < size; done += LARGEST_PART) {
      this.decodeValues(cells + done * CELL_BYTES, Math.min(LARGEST_PART, size - done), true);
    }
    this.dictionary = { address: cells, size, isSpelt: true };
    if (this.leaf.kind.is !== "string") this.memory.free(page);
  }

  /** Starts on a data page. Returns the blocks that its strings lie in, which the caller frees. */
  startPage(page: Block, header: PageHeader, entries: number): Block[] {
    const { data_page_header: v1, data_page_header_v2: v2 } = header;
    const { repetition, definition } = this.leaf;
    let rest = page;
    if (v2) {
      rest = this.startRuns(this.repetitions, bitsOf(repetition), rest, v2.repetition_levels_byte_length);
      rest = this.startRuns(this.definitions, bitsOf(definition), rest, v2.definition_levels_byte_length);
    } else {
      rest = this.startLevels(this.repetitions, repetition, rest, v1?.repetition_level_encoding);
      rest = this.startLevels(this.definitions, definition, rest, v1?.definition_level_encoding);
    }
    return [page, ...this.startValues(rest, (v2 ?? v1)?.encoding, entries)];
  }

  /** Decodes the page's next entries. Returns the block that their texts were written to, which the caller frees. */
  decode(to: EntryPlace, count: number, needsText: boolean): Block | undefined {
    const { loops } = this.memory.kernel;
    const { repetition, definition } = this.leaf;
    if (repetition > 0) this.readRuns(this.repetitions, to.repetitions, count, repetition + 1);
    if (definition > 0) this.readRuns(this.definitions, to.definitions, count, definition + 1);
    const values = definition > 0 ? loops.countLevels(to.definitions, count, definition) : count;
    const texts = this.decodeValues(to.cells, values, needsText);
    loops.spreadCells(to.cells, values, to.definitions, count, definition);
    return texts;
  }

  /** Gives `runs` the first `size` bytes of a block, and returns the rest. */
  private startRuns(runs: RunReader, width: number, { start, end }: Block, size: number): Block {
    if (!isWithin(size, end - start)) throw damaged("a page's levels are larger than the page");
    Object.assign(runs, { at: start, end: start + size, width, left: 0 });
    return { start: start + size, end };
  }

  private startSizedRuns(runs: RunReader, width: number, { start, end }: Block): Block {
    const size = this.memory.kernel.data.getUint32(start, true);
    return this.startRuns(runs, width, { start: start + SIZE_BYTES, end }, size);
  }

  private startLevels(runs: RunReader, greatest: number, bytes: Block, encoding?: Encoding): Block {
    if (greatest === 0) return bytes;
    if (encoding !== "RLE") throw unsupported(`${encoding ?? "an unknown"} encoding for levels`);
    return this.startSizedRuns(runs, bitsOf(greatest), bytes);
  }

  private startPlain(bytes: Block): void {
    this.storage = this.type === "BOOLEAN" ? "bits" : "plain";
    [this.valueAt, this.valueEnd] = [bytes.start, bytes.end];
    if (this.storage === "plain") return;
    // PLAIN booleans are one packed run without a header.
    const left = Math.min(8 * sizeOf(bytes), 2 ** 32 - 1);
    Object.assign(this.runs, { at: 0, end: 0, width: 1, left, isPacked: true, bit: BigInt(8 * bytes.start) });
  }

  private startValues(bytes: Block, encoding: Encoding | undefined, entries: number): Block[] {
    const { memory, type, width, runs } = this;
    // A page of nulls may lack even its encoding's header.
    if (encoding === "PLAIN" || sizeOf(bytes) === 0) this.startPlain(bytes);
    else if (encoding === "RLE_DICTIONARY" || encoding === "PLAIN_DICTIONARY") {
      const indexBits = memory.kernel.bytes[bytes.start];
      if (indexBits > WIDEST_INDEX) throw damaged("a page's dictionary indexes are malformed");
      this.startRuns(runs, indexBits, { start: bytes.start + 1, end: bytes.end }, sizeOf(bytes) - 1);
      this.storage = "indexes";
    } else if (encoding === "RLE" && type === "BOOLEAN") {
      this.startSizedRuns(runs, 1, bytes);
      this.storage = "bits";
    } else {
      const plain = rewriteAsPlain(memory, encoding, { bytes, type, width, entries });
      this.startPlain(plain);
      return [plain];
    }
    return [];
  }

  private readRuns(runs: RunReader, to: number, count: number, bound: number): void {
    if (this.memory.kernel.loops.readRuns(runs.address, to, count, bound)) return;
    throw damaged(`a page's ${runs === this.runs ? "values" : "levels"} are too few or out of range`);
  }

  private decodeValues(cells: number, count: number, needsText: boolean): Block | undefined {
    const { memory, scratch, width, valueAt } = this;
    const { loops } = memory.kernel;
    if (count === 0) return undefined;
    if (this.storage === "indexes") {
      const { address = 0, size = 0, isSpelt } = this.dictionary ?? {};
      this.readRuns(this.runs, scratch, count, size);
      if (isSpelt) return void loops.lookUpCells(address, scratch, cells, count);
      loops.locateIndexed(address, width, scratch, cells, count);
    } else if (this.storage === "bits") {
      this.readRuns(this.runs, scratch, count, 2);
      loops.locateFixed(scratch, scratch + count * width, width, cells, count);
    } else {
      this.valueAt =
        width > 0
          ? loops.locateFixed(valueAt, this.valueEnd, width, cells, count)
          : loops.locateSized(valueAt, this.valueEnd, cells, count);
      if (this.valueAt === 0) throw damaged("a page ends before its last value");
    }
    if (!needsText) return undefined;
    const texts = memory.allocate(mostTextBytes(this.leaf, count, count * width || this.valueAt - valueAt));
    return memory.shorten(texts, loops.spellCells(this.spelling.address, cells, count, texts.start));
  }
}
