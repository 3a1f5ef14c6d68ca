import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { DataError, systemError } from "../errors/errors.ts";
import { clamp, KB } from "../errors/sizes.ts";
import { Garbage } from "../fs/garbage.ts";
import { TempFile } from "../fs/local/temp-file.ts";
import { type FileRef, withSource } from "../fs/source.ts";
import { CR, LF } from "../kernel/layout.ts";
import type { RecordLimit } from "./layout.ts";
import { asBytes, type ByteStream, toUtf8 } from "./text/encoding.ts";
import { tooLongFault } from "./text/faults.ts";
import { lineAt } from "./text/line-counter.ts";

/** So many, that a chunk is dead before two collections have seen it and V8 keeps it for good. */
const CHUNKS_PER_COLLECTION = 16;
/** Converting a byte leaves behind the input, the decoder's buffer and its string. */
const GARBAGE_PER_CONVERTED_BYTE = 4;
const SMALLEST_CHUNK = 16 * KB;
/** Most text inflates to less than this many times its size. */
const INFLATION = 4;

export interface CopyLimits {
  tempDir: string;
  memory: number;
  recordLimit: RecordLimit;
}

export function isGzip(name: string): boolean {
  return /\.gz$/i.test(name);
}

async function* gunzip(name: string, chunks: ByteStream, chunkSize: number): AsyncIterable<Buffer> {
  try {
    // With room for a chunk more, inflating goes on while the last one is written.
    const options = { chunkSize, readableHighWaterMark: 2 * chunkSize };
    const inflater = createGunzip(options);
    // A pipeline takes longer to set up than a small file to inflate.
    yield* Array.isArray(chunks) ? inflater.end(chunks[0]) : pipeline(chunks, inflater, () => {});
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith("Z_")) throw error;
    throw new DataError(
      name,
      undefined,
      `not a whole gzip file (${message}); get a fresh copy, or drop .gz from its name`,
    );
  }
}

/** Copies streams to temporary files, inflating and decoding them on the way. The copies last until it is closed. */
export class StreamCopier {
  isClosed = false;
  /** How much to read at a time. */
  readonly chunkBytes: number;
  private readonly copies: TempFile[] = [];
  /** Copies that follow one another share a file, so that a thousand inputs need no thousand descriptors. */
  private readonly idle: TempFile[] = [];
  private readonly streams = new Set<ByteStream>();
  private readonly garbage: Garbage;
  private readonly limits: CopyLimits;

  constructor(limits: CopyLimits) {
    this.limits = limits;
    this.garbage = new Garbage(limits.memory);
    this.chunkBytes = Math.floor(this.garbage.allowed / CHUNKS_PER_COLLECTION);
  }

  /** With an `encoding`, the copy is converted from it to UTF-8. `size` is the stream's, if that is known. */
  async copy(name: string, stream: ByteStream, encoding?: string, size = this.chunkBytes): Promise<FileRef> {
    this.streams.add(stream);
    // The other side of a join may have failed while this one was being opened.
    if (this.isClosed) {
      this.dropStreams();
      throw new Error("the inputs are closed");
    }
    // Node allocates whole chunks, so a small file gets small ones.
    const chunkBytes = clamp(INFLATION * size, SMALLEST_CHUNK, this.chunkBytes);
    const bytes = isGzip(name) ? gunzip(name, stream, chunkBytes) : stream;
    const ref = await (encoding === undefined
      ? this.write(name, bytes)
      : this.write(name, toUtf8(bytes, encoding), GARBAGE_PER_CONVERTED_BYTE));
    // It holds on to its last buffers.
    this.streams.delete(stream);
    return ref;
  }

  close(): void {
    this.isClosed = true;
    this.dropStreams();
    for (const copy of this.copies) copy.close();
  }

  /** One that is still being waited for would keep the process alive. */
  private dropStreams(): void {
    for (const stream of this.streams) (stream as Partial<Readable>).on?.("error", () => {}).destroy?.();
  }

  private async write(name: string, chunks: ByteStream, garbagePerByte = 1): Promise<FileRef> {
    const copies = this.idle.pop() ?? new TempFile(this.limits.tempDir);
    if (!this.copies.includes(copies)) this.copies.push(copies);
    const start = copies.size;
    const ref = (): FileRef => ({ name, size: copies.size - start, fd: copies.id, start });
    const { recordLimit } = this.limits;
    let lineStart = start;
    try {
      for await (const bytes of asBytes(chunks)) {
        if (this.isClosed) break;
        const lastBreak = bytes.findLastIndex((byte) => byte === LF || byte === CR);
        if (lastBreak >= 0) lineStart = copies.size + lastBreak + 1;
        copies.append(bytes);
        this.garbage.note(garbagePerByte * bytes.length);
        // An endless line would otherwise fill the disk before any row is read.
        if (copies.size - lineStart > recordLimit.bytes) {
          const line = await withSource(ref(), (source) => lineAt(source, lineStart - start));
          throw new DataError(name, line, tooLongFault(recordLimit));
        }
      }
    } catch (error) {
      throw systemError(`read ${name}`, error);
    }
    this.idle.push(copies);
    return ref();
  }
}
