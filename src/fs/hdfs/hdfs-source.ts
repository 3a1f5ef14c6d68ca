import { KB, MB } from "../../errors/sizes.ts";
import type { Source } from "../file-system.ts";

/** A request takes about as long as transferring a megabyte, so requests grow while reads are sequential. */
const FIRST_REQUEST_BYTES = 256 * KB;
const LARGEST_REQUEST_BYTES = 128 * MB;
const GROWTH = 8;

/** Random access to an HDFS file. Sequential reads share one request, which reads ahead. */
export class HdfsSource implements Source {
  private transfer: AsyncGenerator<Buffer> | undefined;
  private requestBytes = FIRST_REQUEST_BYTES;
  /** Bytes that were received but not yet read, and their position in the file. */
  private pending: Buffer = Buffer.alloc(0);
  private position = 0;
  private queue = Promise.resolve();
  private readonly size: number;
  private readonly request: (start: number, end: number) => AsyncGenerator<Buffer>;

  constructor(size: number, request: HdfsSource["request"]) {
    this.size = size;
    this.request = request;
  }

  read(into: Uint8Array, position: number): Promise<void> {
    const read = this.queue.then(() => this.fill(into, position));
    this.queue = read.catch(() => this[Symbol.dispose]());
    return read;
  }

  [Symbol.dispose](): void {
    void this.transfer?.return(undefined);
    this.transfer = undefined;
    this.pending = Buffer.alloc(0);
  }

  private async fill(into: Uint8Array, position: number): Promise<void> {
    if (position !== this.position) {
      this[Symbol.dispose]();
      this.position = position;
      this.requestBytes = FIRST_REQUEST_BYTES;
    }
    for (let done = 0; done < into.length; ) {
      if (this.pending.length === 0) this.pending = await this.nextChunk(into.length - done);
      const count = this.pending.copy(into, done);
      this.pending = this.pending.subarray(count);
      this.position += count;
      done += count;
    }
  }

  private async nextChunk(wanted: number): Promise<Buffer> {
    const next = await this.transfer?.next();
    if (next && !next.done) return next.value;
    if (this.position >= this.size) throw new RangeError("read past the end of a file");
    const end = Math.min(this.size, this.position + Math.max(wanted, this.requestBytes));
    this.transfer = this.request(this.position, end);
    this.requestBytes = Math.min(GROWTH * this.requestBytes, LARGEST_REQUEST_BYTES);
    return this.nextChunk(wanted);
  }
}
