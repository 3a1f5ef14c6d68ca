import { createReadStream, fstatSync, type Stats, statSync } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { untilAborted } from "../errors/abort.ts";
import { attempt, DataError, systemError } from "../errors/errors.ts";
import { clamp, KB, MB } from "../errors/sizes.ts";
import { Garbage } from "../fs/garbage.ts";
import type { ClusterOptions } from "../fs/hadoop/cluster-address.ts";
import { HdfsPath } from "../fs/hadoop/hdfs-path.ts";
import { streamOf } from "../fs/hadoop/transfer.ts";
import { isHdfs } from "../fs/hdfs-url.ts";
import { listFiles } from "../fs/list-files.ts";
import { CAN_POLL_PIPES, pollPipe } from "../fs/named-pipe.ts";
import { assertUnchanged, type FileRef, refTo, withSource } from "../fs/source.ts";
import { TempFile } from "../fs/temp-file.ts";
import { CR, LF } from "../kernel/layout.ts";
import type { NativeEncoding } from "../writable/short-text.ts";
import { asBytes, type ByteStream, nativeEncoding, toUtf8 } from "./encoding.ts";
import { tooLongFault } from "./faults.ts";
import type { RecordLimit } from "./layout.ts";
import { lineAt } from "./line-counter.ts";

/** So many, that a chunk is dead before two collections have seen it and V8 keeps it for good. */
const CHUNKS_PER_COLLECTION = 16;
/** Converting a byte leaves behind the input, the decoder's buffer and its string too. */
const GARBAGE_PER_CONVERTED_BYTE = 6;
/** Node allocates a whole chunk for every read, so a small file gets small ones. */
const SMALLEST_CHUNK = 16 * KB;
/** Copying one file waits for Node's four threads most of the time, so several are copied where there is memory. */
const MOST_AT_ONCE = 4;
const MEMORY_PER_COPY = 128 * MB;

/** A file that threads can read at any position, in an encoding that the scanner knows. */
export interface OpenedFile {
  ref: FileRef;
  encoding: NativeEncoding;
}

export interface OpenOptions {
  encoding: string;
  /** The encodings that the caller reads in place. */
  native: NativeEncoding[];
}

function isGzip(name: string): boolean {
  return /\.gz$/i.test(name);
}

function inPlace({ encoding, native }: OpenOptions): NativeEncoding | undefined {
  return native.find((known) => known === nativeEncoding(encoding));
}

async function* gunzip(name: string, chunks: ByteStream, chunkSize: number): AsyncIterable<Buffer> {
  try {
    // With room for a chunk more, inflating goes on while the last one is written.
    const options = { chunkSize, readableHighWaterMark: 2 * chunkSize };
    yield* pipeline(chunks, createGunzip(options), () => {});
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

/**
 * Opens inputs of every kind as seekable files. What cannot be read in place (a pipe, gzip, most encodings) is
 * copied to a temporary file, so that it too has a known size and is split among threads.
 */
export class InputOpener {
  /** The files and pipes that were named. */
  readonly opened: { name: string; stats?: Stats }[] = [];
  private readonly copies: TempFile[] = [];
  /** Copies that follow one another share a file, so that a thousand inputs need no thousand descriptors. */
  private readonly idle: TempFile[] = [];
  private readonly streams = new Set<ByteStream>();
  private readonly garbage: Garbage;
  private readonly chunkBytes: number;
  private isClosed = false;

  constructor(
    private readonly limits: { tempDir: string; memory: number; recordLimit: RecordLimit },
    private readonly signal?: AbortSignal,
    private readonly cluster?: ClusterOptions & { runner?: string },
  ) {
    this.garbage = new Garbage(limits.memory);
    this.chunkBytes = Math.floor(this.garbage.allowed / CHUNKS_PER_COLLECTION);
  }

  /** Opens a file, a folder, a glob, or `-` for standard input. */
  async open(pattern: string, options: OpenOptions): Promise<OpenedFile[]> {
    if (pattern === "-") {
      this.opened.push({ name: "standard input", stats: fstatSync(0) });
      return [await this.openStream("standard input", process.stdin, options)];
    }
    const opening = isHdfs(pattern)
      ? this.openInHdfs(pattern, options)
      : this.openEach(listFiles(pattern), (name) => this.openFile(name, options));
    return untilAborted(opening, this.signal);
  }

  openStream(name: string, stream: ByteStream, options: OpenOptions): Promise<OpenedFile> {
    return untilAborted(this.convert(name, stream, options), this.signal);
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

  /** Opens a few at a time. Of several failures it throws the first input's, and `close` stops the others. */
  private async openEach<T>(inputs: T[], open: (input: T) => Promise<OpenedFile>): Promise<OpenedFile[]> {
    const atOnce = clamp(Math.floor(this.limits.memory / MEMORY_PER_COPY), 1, MOST_AT_ONCE);
    const files: OpenedFile[] = [];
    const opening: Promise<OpenedFile>[] = [];
    for (const input of inputs) {
      // The other side of a join may fail meanwhile.
      if (this.isClosed) break;
      const file = open(input);
      file.catch(() => {});
      if (opening.push(file) === atOnce) files.push(await (opening.shift() as Promise<OpenedFile>));
    }
    for (const file of opening) files.push(await file);
    return files;
  }

  private chunkBytesFor(ref?: FileRef): number {
    return clamp(ref?.size ?? this.chunkBytes, SMALLEST_CHUNK, this.chunkBytes);
  }

  private async openFile(name: string, options: OpenOptions): Promise<OpenedFile> {
    const stats = attempt(`read ${name}`, () => statSync(name));
    this.opened.push({ name, stats });
    const encoding = inPlace(options);
    if (stats.isFIFO() && CAN_POLL_PIPES) return this.convert(name, pollPipe(name), options);
    // A file that is made as it is read, as those in /proc are, claims to be empty.
    const ref = stats.isFile() && stats.size > 0 ? refTo(name, stats) : undefined;
    if (ref && encoding && !isGzip(name)) return { ref, encoding };
    const chunkBytes = this.chunkBytesFor(ref);
    const copy = await this.convert(name, createReadStream(name, { highWaterMark: chunkBytes }), options, chunkBytes);
    if (ref) assertUnchanged(ref);
    return copy;
  }

  /** Only containers read HDFS in place. This machine's threads would each fetch the same bytes, and twice. */
  private async openInHdfs(pattern: string, options: OpenOptions): Promise<OpenedFile[]> {
    const encoding = this.cluster?.runner === "yarn" && inPlace(options);
    return this.openEach(await new HdfsPath(pattern, this.cluster).dataFiles(), async (ref) => {
      const { name } = ref;
      this.opened.push({ name });
      if (encoding && !isGzip(name)) return { ref, encoding };
      return this.convert(name, streamOf(ref), options, this.chunkBytesFor(ref));
    });
  }

  private async convert(
    name: string,
    stream: ByteStream,
    options: OpenOptions,
    chunkBytes = this.chunkBytes,
  ): Promise<OpenedFile> {
    this.streams.add(stream);
    // The other side of a join may have failed while this one was being opened.
    if (this.isClosed) {
      this.dropStreams();
      throw new Error("the inputs are closed");
    }
    const native = inPlace(options);
    const bytes = isGzip(name) ? gunzip(name, stream, chunkBytes) : stream;
    const ref = await (native
      ? this.copy(name, bytes)
      : this.copy(name, toUtf8(bytes, options.encoding), GARBAGE_PER_CONVERTED_BYTE));
    // It holds on to its last buffers.
    this.streams.delete(stream);
    return { ref, encoding: native ?? "utf8" };
  }

  private async copy(name: string, chunks: ByteStream, garbagePerByte = 1): Promise<FileRef> {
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
