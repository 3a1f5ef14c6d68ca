// Reads the pages of a column chunk one by one. Each is a header in Thrift's compact protocol, and then its bytes.
import { crc32 } from "node:zlib";
import type { PageHeader } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { KB } from "../../../errors/sizes.ts";
import type { OpenFile } from "../../../fs/file-ref.ts";
import { unpackPage } from "./codecs.ts";
import { damaged, isWithin } from "./faults.ts";
import { type Chunk, readerOf } from "./footer.ts";
import { type Block, type PageMemory, sizeOf } from "./page-memory.ts";

/** Enough for a header without long statistics. */
const USUAL_HEADER_BYTES = 256;
const LONGEST_HEADER = 16 * KB * KB;
/** A longer header may take this fraction of the memory, since it could become many objects. */
const HEADER_PART = 1 / 32;
const LARGEST_PAGE = 2 ** 31;

export class PageSource {
  private readonly chunk: Chunk;
  private readonly memory: PageMemory;
  /** Where the next header or page starts in the file. */
  private position: number;
  /** Holds the file from `aheadStart` to `aheadEnd`, so that small pages do not take a read each. */
  private ahead: Block;
  private aheadStart = 0;
  private aheadEnd = 0;

  constructor(chunk: Chunk, memory: PageMemory, aheadBytes: number) {
    this.chunk = chunk;
    this.memory = memory;
    this.position = chunk.start;
    this.ahead = memory.allocate(Math.min(Math.max(aheadBytes, USUAL_HEADER_BYTES), sizeOf(chunk)));
  }

  /** Reads the next header. `readPage` or `skipPage` must follow. */
  async readHeader(file: OpenFile): Promise<PageHeader> {
    const left = this.chunk.end - this.position;
    const longest = Math.min(left, LONGEST_HEADER, Math.floor(this.memory.limit * HEADER_PART));
    // Only decoding a header shows how long it is.
    for (let size = Math.min(USUAL_HEADER_BYTES, longest); ; size = Math.min(4 * size, longest)) {
      if (this.position + size > this.aheadEnd) await this.readAhead(file, size);
      const header = this.decodeHeader(size);
      if (header) return header;
      if (size === longest) throw damaged("a page's header cannot be decoded");
    }
  }

  skipPage(header: PageHeader): void {
    this.position += header.compressed_page_size;
  }

  /** Returns the page's unpacked bytes, which the caller frees. */
  async readPage(file: OpenFile, header: PageHeader): Promise<Block> {
    const { memory, chunk } = this;
    const { uncompressed_page_size: size, data_page_header_v2: v2, crc } = header;
    const isPacked = chunk.codec !== "UNCOMPRESSED" && v2?.is_compressed !== false;
    // The page outlives the packed bytes, so it goes first and leaves no gap.
    const page = isPacked ? memory.allocate(size) : undefined;
    const stored = await this.readStored(file, header.compressed_page_size);
    if (crc !== undefined && (crc32(memory.view(stored)) | 0) !== crc) throw damaged("a page fails its checksum");
    if (!page) return stored;
    // The levels of a version 2 page are never compressed.
    const levels = v2 ? v2.repetition_levels_byte_length + v2.definition_levels_byte_length : 0;
    if (!isWithin(levels, Math.min(size, sizeOf(stored)))) throw damaged("a page's levels are larger than the page");
    memory.kernel.bytes.copyWithin(page.start, stored.start, stored.start + levels);
    const afterLevels = ({ start, end }: Block): Block => ({ start: start + levels, end });
    unpackPage(memory.kernel, chunk.codec, afterLevels(stored), afterLevels(page));
    memory.free(stored);
    return page;
  }

  private decodeHeader(size: number): PageHeader | undefined {
    const reader = readerOf(this.memory.kernel.view(this.ahead.start + this.position - this.aheadStart, size));
    let header: PageHeader;
    try {
      header = parquetHeader(reader);
    } catch {
      return undefined;
    }
    this.position += reader.offset;
    const fits = isWithin(header.compressed_page_size, this.chunk.end - this.position);
    if (!fits || !isWithin(header.uncompressed_page_size, LARGEST_PAGE)) throw damaged("a page has an impossible size");
    return header;
  }

  private async readAhead(file: OpenFile, least: number): Promise<void> {
    const { memory, position } = this;
    if (least > sizeOf(this.ahead)) {
      memory.free(this.ahead);
      this.ahead = memory.allocate(least);
    }
    const size = Math.min(sizeOf(this.ahead), this.chunk.end - position);
    await file.read(memory.kernel.view(this.ahead.start, size), position);
    [this.aheadStart, this.aheadEnd] = [position, position + size];
  }

  private async readStored(file: OpenFile, size: number): Promise<Block> {
    const { kernel } = this.memory;
    const block = this.memory.allocate(size);
    const from = this.ahead.start + this.position - this.aheadStart;
    const held = Math.min(size, this.aheadEnd - this.position);
    kernel.bytes.copyWithin(block.start, from, from + held);
    if (held < size) await file.read(kernel.view(block.start + held, size - held), this.position + held);
    this.position += size;
    return block;
  }
}
