import type { Segment, Workspace } from "../../engine/program.ts";
import { sizeOf } from "../../engine/runs.ts";
import { RECORD_SIZE_MASK } from "../../kernel/join-layout.ts";
import { type Kernel, Region } from "../../kernel/kernel.ts";

const NO_LIMIT = 0x7fffffff;
const CACHE_LINE = 64;
/** A record starts with its size. */
const SIZE_BYTES = 4;

/** Whole records at the start of a buffer. */
export interface Records {
  start: number;
  end: number;
  count: number;
  longest: number;
}

/** The offset of a record's key: it follows the record's size and the start offsets of all pieces but the first. */
export function keyOffsetOf(pieces: readonly unknown[]): number {
  return 4 * Math.max(1, pieces.length);
}

export function recordSizeAt(kernel: Kernel, record: number): number {
  return kernel.bytes.readInt32LE(record) & RECORD_SIZE_MASK;
}

/** Records stored contiguously in kernel memory. */
export class RecordBuffer {
  used = 0;
  private readonly region: Region;
  private readonly kernel: Kernel;

  constructor(kernel: Kernel, capacity: number, fullCapacity?: number) {
    this.kernel = kernel;
    this.region = new Region(kernel, capacity, fullCapacity);
  }

  get address(): number {
    return this.region.address;
  }

  get end(): number {
    return this.region.address + this.used;
  }

  /** Makes room for `size` more bytes, which may move the buffer. */
  reserve(size: number): void {
    this.region.ensure(this.used + size, this.used);
  }

  /**
   * Reserves `size` bytes after the records for their index, and returns its address. If the buffer moves, `indexed`
   * is updated. Sharing one buffer keeps records and index within one budget, whichever of them is larger.
   */
  indexFor(size: number, ...indexed: Records[]): number {
    const before = this.address;
    this.reserve(size + CACHE_LINE);
    for (const records of indexed) {
      records.start += this.address - before;
      records.end += this.address - before;
    }
    return Math.ceil(this.end / CACHE_LINE) * CACHE_LINE;
  }

  /** The whole records from `offset` on that fit in `room`, if each takes `overhead` bytes beside its own. */
  fit(offset = 0, room = NO_LIMIT, overhead = 0): Records {
    const start = this.address + offset;
    const end = this.kernel.loops.fitRecords(start, this.end, room, overhead);
    const { count, longest } = this.kernel.results;
    return { start, end, count, longest };
  }

  /** Appends from spill files until the buffer holds `size` bytes. Pops what it reads from the stack `unread`. */
  private fill(files: Pick<Workspace, "readSpill">, unread: Segment[], size: number): void {
    this.reserve(size - this.used);
    while (this.used < size && unread.length > 0) {
      const { file, start, end } = unread.pop() as Segment;
      const count = Math.min(size - this.used, end - start);
      files.readSpill(file, this.kernel.view(this.end, count), start);
      this.used += count;
      if (start + count < end) unread.push({ file, start: start + count, end });
    }
  }

  append(files: Pick<Workspace, "readSpill">, segments: Segment[]): void {
    this.fill(files, segments.toReversed(), this.used + sizeOf(segments));
  }

  /**
   * Reads the records of `segments` into the buffer a chunk at a time. `room` and `overhead` are as for `fit`. A chunk
   * has at least `least` records, 1 or 2, if that many are left.
   */
  *chunks(
    files: Pick<Workspace, "readSpill">,
    segments: Segment[],
    room: number,
    overhead = 0,
    least = 1,
  ): Generator<Records> {
    const unread = segments.toReversed();
    this.used = 0;
    for (let wanted = room; ; ) {
      this.fill(files, unread, wanted);
      const records = this.fit(0, room, overhead);
      if (records.count < least && unread.length > 0) wanted = this.usedToComplete(records.end);
      else if (records.count === 0) return;
      else {
        const size = records.end - records.start;
        yield records;
        this.kernel.bytes.copyWithin(this.address, this.address + size, this.end);
        this.used -= size;
        wanted = room;
      }
    }
  }

  /** How many bytes the buffer must hold to have all of the partly read `record`, or at least its size. */
  private usedToComplete(record: number): number {
    const hasSize = record + SIZE_BYTES <= this.end;
    return record - this.address + (hasSize ? recordSizeAt(this.kernel, record) : SIZE_BYTES);
  }
}
