// The kernel memory in which a thread holds one row group's pages and what is decoded from them. The kernel itself
// never frees memory, so this hands out blocks and takes them back.
import { MB } from "../../../errors/sizes.ts";
import type { Kernel, StructClass } from "../../../kernel/kernel.ts";
import { SLACK } from "../../../kernel/layout.ts";
import type { ByteRange } from "../../file-format.ts";
import { firstIndexWhere } from "./binary-search.ts";
import { tooLarge } from "./faults.ts";
import { powersOfTen } from "./spelling.ts";

const ALIGNMENT = 64;
/** Memory costs nothing until it is touched, and large slabs let freed blocks merge. */
const SLAB_BYTES = 64 * MB;

/** Addresses in the kernel. SLACK spare bytes follow the end. */
export type Block = Readonly<ByteRange>;

function footprintOf(size: number): number {
  return Math.ceil((size + SLACK) / ALIGNMENT) * ALIGNMENT;
}

export function sizeOf({ start, end }: Block): number {
  return end - start;
}

export class PageMemory {
  readonly kernel: Kernel;
  limit = 0;
  private used = 0;
  private readonly slabs: Block[] = [];
  /** In the order of their addresses. */
  private gaps: ByteRange[] = [];
  private powersAddress?: number;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
  }

  /** The address of the table that floats are spelt with. */
  get powers(): number {
    this.powersAddress ??= this.kernel.store(powersOfTen());
    return this.powersAddress;
  }

  /** Takes back every block. */
  reset(limit: number): void {
    this.limit = limit;
    this.used = 0;
    this.gaps = this.slabs.map((slab) => ({ ...slab }));
  }

  /** The block's bytes are arbitrary. */
  allocate(size: number): Block {
    const footprint = footprintOf(size);
    if (!(this.used + footprint <= this.limit)) {
      throw tooLarge(
        "one page of each column in use takes",
        this.limit,
        "use fewer columns, or write smaller pages or row groups",
      );
    }
    this.used += footprint;
    let at = 0;
    while (at < this.gaps.length && sizeOf(this.gaps[at]) < footprint) at++;
    if (at === this.gaps.length) this.addSlab(Math.max(footprint, Math.min(SLAB_BYTES, footprintOf(this.limit))));
    const { start, end } = this.gaps[at];
    if (start + footprint === end) this.gaps.splice(at, 1);
    else this.gaps[at].start += footprint;
    return { start, end: start + size };
  }

  allocateZeros(size: number): Block {
    const block = this.allocate(size);
    this.kernel.bytes.fill(0, block.start, block.end);
    return block;
  }

  store(bytes: Uint8Array): Block {
    const block = this.allocate(bytes.length);
    this.kernel.bytes.set(bytes, block.start);
    return block;
  }

  /** Like `Kernel.create`. */
  create<T extends object>(Struct: StructClass<T>, fields?: Partial<T>): T {
    return Object.assign(new Struct(this.kernel, this.allocateZeros(Struct.BYTES).start), fields);
  }

  /** Valid until the next allocation. */
  view({ start, end }: Block): Buffer {
    return this.kernel.bytes.subarray(start, end);
  }

  free(block: Block): void {
    this.addGap(block.start, block.start + footprintOf(sizeOf(block)));
  }

  /** Frees what lies after `end`, and returns the rest. */
  shorten(block: Block, end: number): Block {
    const { start } = block;
    this.addGap(start + footprintOf(end - start), start + footprintOf(sizeOf(block)));
    return { start, end };
  }

  private addSlab(size: number): void {
    const start = this.kernel.allocate(size);
    this.slabs.push({ start, end: start + size });
    this.gaps.push({ start, end: start + size });
  }

  private addGap(start: number, end: number): void {
    if (start === end) return;
    this.used -= end - start;
    const { gaps } = this;
    let at = firstIndexWhere(gaps, (gap) => gap.start > start) - 1;
    if (at >= 0 && gaps[at].end === start) gaps[at].end = end;
    else gaps.splice(++at, 0, { start, end });
    if (gaps[at + 1]?.start === end) gaps[at].end = gaps.splice(at + 1, 1)[0].end;
  }
}
