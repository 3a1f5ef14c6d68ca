// Keeps a few decoded rows of one leaf ready. It holds the chunk's dictionary and one page, or more while a row spans them.
import type { Entries } from "#kernel-binary";
import type { OpenFile } from "../../../fs/file-ref.ts";
import { CELL_BYTES, LEVEL_BYTES } from "../../../kernel/parquet-read-layout.ts";
import type { Leaf } from "../shape.ts";
import { damaged, isWithin } from "./faults.ts";
import type { Chunk } from "./footer.ts";
import { PageDecoder } from "./page-decoder.ts";
import type { Block, PageMemory } from "./page-memory.ts";
import { PageSource } from "./pages.ts";

/** Decoding levels may write a vector too many. */
const SPARE_ENTRIES = 4;

/** What the leaves of a row group share. */
export interface LeafSettings {
  memory: PageMemory;
  /** See `PageDecoder`. */
  scratch: number;
  /** How many entries are decoded at once, and how much of the file is read ahead. */
  partEntries: number;
  aheadBytes: number;
  /** A dictionary of up to this many numbers is turned into text at once. */
  mostSpelt: number;
}

export class LeafReader {
  readonly leaf: Leaf;
  private readonly entries: Entries;
  private readonly memory: PageMemory;
  private readonly partEntries: number;
  private readonly mostSpelt: number;
  private readonly source: PageSource;
  private readonly decoder: PageDecoder;
  /** The entries that are not yet decoded, in the chunk and in its current page. */
  private chunkLeft: number;
  private pageLeft = 0;
  /** How many rows start among the decoded entries. */
  private rowStarts = 0;
  /** The arrays of `entries`, and how many they have room for. */
  private arrays?: Block;
  private capacity = 0;
  private pageBlocks: Block[] = [];
  /** Blocks that cells point into, oldest first. Each is freed once only `untilLeft` entries are left to take. */
  private readonly held: { block: Block; untilLeft: number }[] = [];

  constructor(leaf: Leaf, chunk: Chunk, entries: Entries, settings: LeafSettings) {
    const { memory, scratch, partEntries, aheadBytes, mostSpelt } = settings;
    this.leaf = leaf;
    this.entries = entries;
    this.memory = memory;
    this.partEntries = partEntries;
    this.mostSpelt = mostSpelt;
    this.chunkLeft = chunk.entries;
    this.source = new PageSource(chunk, memory, aheadBytes);
    this.decoder = new PageDecoder(leaf, memory, scratch);
  }

  /** How many whole rows are decoded. The last row of a list may go on in the next entries. */
  get rows(): number {
    const isLastOpen = this.leaf.repetition > 0 && this.chunkLeft > 0 && this.rowStarts > 0;
    return this.rowStarts - Number(isLastOpen);
  }

  get isFinished(): boolean {
    return this.chunkLeft + this.waiting === 0;
  }

  /** Notes that the kernel has taken rows. */
  advance(rows: number): void {
    this.rowStarts -= rows;
  }

  /** Decodes at least one whole row. Returns false if that needs `readPage` first. */
  fill(): boolean {
    while (this.rows === 0 || (this.pageLeft > 0 && 2 * this.waiting < this.partEntries)) {
      if (this.pageLeft === 0) return false;
      this.decodePart(0);
    }
    return true;
  }

  async skip(file: OpenFile, rows: number): Promise<void> {
    for (let left = rows; left > 0; ) {
      const dropped = Math.min(left, this.rows);
      if (dropped > 0) {
        this.memory.kernel.loops.dropRows(this.entries.address, dropped);
        this.advance(dropped);
        left -= dropped;
      } else if (this.pageLeft > 0) this.decodePart(left);
      // The header of a page of lists does not say how many rows it has.
      else left -= await this.readPage(file, this.leaf.repetition > 0 ? 0 : left);
    }
  }

  /** Goes on to the next page. A page of up to `unwanted` entries is not read, and their number is returned. */
  async readPage(file: OpenFile, unwanted = 0): Promise<number> {
    const { source, decoder } = this;
    if (this.chunkLeft === 0) throw damaged("a column has fewer rows than its row group");
    for (const block of this.pageBlocks.splice(0)) this.held.push({ block, untilLeft: this.chunkLeft });
    this.freeTaken();
    const header = await source.readHeader(file);
    if (header.type === "DICTIONARY_PAGE") {
      decoder.setDictionary(await source.readPage(file, header), header.dictionary_page_header, this.mostSpelt);
      return 0;
    }
    const entries =
      header.type === "INDEX_PAGE" ? 0 : (header.data_page_header_v2 ?? header.data_page_header)?.num_values;
    if (!isWithin(entries, this.chunkLeft)) throw damaged("a page has more values than its column");
    if (entries <= unwanted) {
      source.skipPage(header);
      this.chunkLeft -= entries;
      return entries;
    }
    this.pageBlocks = decoder.startPage(await source.readPage(file, header), header, entries);
    this.pageLeft = entries;
    return 0;
  }

  /** The decoded entries that no row has taken. */
  private get waiting(): number {
    return this.entries.count - this.entries.next;
  }

  private freeTaken(): void {
    const left = this.chunkLeft + this.waiting;
    let taken = 0;
    for (; taken < this.held.length && this.held[taken].untilLeft >= left; taken++)
      this.memory.free(this.held[taken].block);
    if (taken > 0) this.held.splice(0, taken);
  }

  /** The next `skippedRows` rows need no text. */
  private decodePart(skippedRows: number): void {
    const { entries, waiting, partEntries } = this;
    const count = Math.min(this.pageLeft, waiting < partEntries ? partEntries - waiting : partEntries);
    this.freeTaken();
    this.makeRoom(waiting + count);
    const place = {
      cells: entries.cells + waiting * CELL_BYTES,
      definitions: entries.definitions + waiting * LEVEL_BYTES,
      repetitions: entries.repetitions + waiting * LEVEL_BYTES,
    };
    const texts = this.decoder.decode(place, count, waiting + count > skippedRows);
    entries.count += count;
    this.pageLeft -= count;
    this.chunkLeft -= count;
    const { loops } = this.memory.kernel;
    this.rowStarts += this.leaf.repetition > 0 ? loops.countLevels(place.repetitions, count, 0) : count;
    if (texts) this.held.push({ block: texts, untilLeft: this.chunkLeft });
  }

  /** Moves the waiting entries to the front of arrays that hold `needed`. */
  private makeRoom(needed: number): void {
    const { entries, memory, waiting, arrays: old } = this;
    const { cells, definitions, repetitions, next } = entries;
    if (needed > this.capacity) {
      this.capacity = Math.max(needed, 2 * this.capacity);
      const slots = this.capacity + SPARE_ENTRIES;
      // Levels that can only be 0 are never written.
      this.arrays = memory.allocateZeros(slots * (CELL_BYTES + 2 * LEVEL_BYTES));
      entries.cells = this.arrays.start;
      entries.definitions = entries.cells + slots * CELL_BYTES;
      entries.repetitions = entries.definitions + slots * LEVEL_BYTES;
    } else if (next === 0) return;
    if (waiting > 0) {
      const move = (to: number, from: number, size: number): unknown =>
        memory.kernel.bytes.copyWithin(to, from + next * size, from + (next + waiting) * size);
      move(entries.cells, cells, CELL_BYTES);
      // A flat column's cells say all there is to know.
      if (this.leaf.path.length > 1 || this.leaf.repetition > 0) move(entries.definitions, definitions, LEVEL_BYTES);
      if (this.leaf.repetition > 0) move(entries.repetitions, repetitions, LEVEL_BYTES);
    }
    entries.next = 0;
    entries.count = waiting;
    if (old && old !== this.arrays) memory.free(old);
  }
}
