import { KB, MB } from "../../errors/sizes.ts";
import type { HdfsRef } from "./hdfs-ref.ts";
import { WebHdfs } from "./webhdfs.ts";

/** A request costs about as much as a megabyte, so a look at a file's top asks for little, and a scan for much. */
const FIRST_REQUEST_BYTES = 256 * KB;
const LARGEST_REQUEST_BYTES = 128 * MB;
const GROWTH = 8;

/** An HDFS file that is read at any position. Reads that follow one another share a request, which runs ahead. */
export class HdfsSource {
  private transfer: AsyncGenerator<Buffer> | undefined;
  private requestBytes = FIRST_REQUEST_BYTES;
  /** What has arrived and was not asked for yet, and where in the file it starts. */
  private pending: Buffer = Buffer.alloc(0);
  private position = 0;
  private queue = Promise.resolve();
  private readonly ref: HdfsRef;

  constructor(ref: HdfsRef) {
    this.ref = ref;
  }

  read(into: Uint8Array, position: number): Promise<void> {
    const read = this.queue.then(() => this.fill(into, position));
    this.queue = read.catch(() => this.close());
    return read;
  }

  close(): void {
    void this.transfer?.return(undefined);
    this.transfer = undefined;
    this.pending = Buffer.alloc(0);
  }

  private async fill(into: Uint8Array, position: number): Promise<void> {
    if (position !== this.position) {
      this.close();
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
    if (this.position >= this.ref.size) throw new RangeError(`read past the end of ${this.ref.name}`);
    const end = Math.min(this.ref.size, this.position + Math.max(wanted, this.requestBytes));
    this.transfer = WebHdfs.at(this.ref.hdfs).read(this.ref.hdfs.path, this.position, end);
    this.requestBytes = Math.min(GROWTH * this.requestBytes, LARGEST_REQUEST_BYTES);
    return this.nextChunk(wanted);
  }
}
