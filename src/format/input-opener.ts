import { createReadStream, fstatSync, readFileSync, type Stats, statSync } from "node:fs";
import { untilAborted } from "../errors/abort.ts";
import { attempt } from "../errors/errors.ts";
import { clamp, MB } from "../errors/sizes.ts";
import { listFiles } from "../fs/glob.ts";
import type { ClusterOptions } from "../fs/hdfs/cluster-address.ts";
import { HdfsPath } from "../fs/hdfs/hdfs-path.ts";
import { isHdfs } from "../fs/hdfs/hdfs-url.ts";
import { streamOf } from "../fs/hdfs/transfer.ts";
import { CAN_POLL_PIPES, pollPipe } from "../fs/local/named-pipe.ts";
import { assertUnchanged, type FileRef, refTo } from "../fs/source.ts";
import type { NativeEncoding } from "../writable/short-text.ts";
import { type CopyLimits, isGzip, StreamCopier } from "./stream-copier.ts";
import { type ByteStream, nativeEncoding } from "./text/encoding.ts";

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

function inPlace({ encoding, native }: OpenOptions): NativeEncoding | undefined {
  return native.find((known) => known === nativeEncoding(encoding));
}

/** Setting up a stream takes longer than reading a small file. The wait lets signals be heard among thousands. */
async function inOneChunk(path: string): Promise<ByteStream> {
  await new Promise(setImmediate);
  return [attempt(`read ${path}`, () => readFileSync(path))];
}

/**
 * Opens inputs of every kind as seekable files. What cannot be read in place (a pipe, gzip, most encodings) is
 * copied to a temporary file, so that it too has a known size and is split among threads.
 */
export class InputOpener {
  /** The files and pipes that were named. */
  readonly opened: { name: string; stats?: Stats }[] = [];
  private readonly copier: StreamCopier;
  private readonly limits: CopyLimits;
  private readonly signal?: AbortSignal;
  private readonly cluster?: ClusterOptions & { runner?: string };

  constructor(limits: CopyLimits, signal?: AbortSignal, cluster?: ClusterOptions & { runner?: string }) {
    this.limits = limits;
    this.signal = signal;
    this.cluster = cluster;
    this.copier = new StreamCopier(limits);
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
    this.copier.close();
  }

  /** Opens a few at a time. Of several failures it throws the first input's, and `close` stops the others. */
  private async openEach<T>(inputs: T[], open: (input: T) => Promise<OpenedFile>): Promise<OpenedFile[]> {
    const atOnce = clamp(Math.floor(this.limits.memory / MEMORY_PER_COPY), 1, MOST_AT_ONCE);
    const files: OpenedFile[] = [];
    const opening: Promise<OpenedFile>[] = [];
    for (const input of inputs) {
      // The other side of a join may fail meanwhile.
      if (this.copier.isClosed) break;
      const file = open(input);
      file.catch(() => {});
      if (opening.push(file) === atOnce) files.push(await (opening.shift() as Promise<OpenedFile>));
    }
    for (const file of opening) files.push(await file);
    return files;
  }

  private async openFile(name: string, options: OpenOptions): Promise<OpenedFile> {
    const stats = attempt(`read ${name}`, () => statSync(name));
    this.opened.push({ name, stats });
    const encoding = inPlace(options);
    if (stats.isFIFO() && CAN_POLL_PIPES) return this.convert(name, pollPipe(name), options);
    // A file that is made as it is read, as those in /proc are, claims to be empty.
    const ref = stats.isFile() && stats.size > 0 ? refTo(name, stats) : undefined;
    if (ref && encoding && !isGzip(name)) return { ref, encoding };
    const { chunkBytes } = this.copier;
    const isSmall = ref && ref.size <= chunkBytes;
    const stream = isSmall ? await inOneChunk(name) : createReadStream(name, { highWaterMark: chunkBytes });
    const copy = await this.convert(name, stream, options, ref?.size);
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
      return this.convert(name, streamOf(ref), options, ref.size);
    });
  }

  private async convert(name: string, stream: ByteStream, options: OpenOptions, size?: number): Promise<OpenedFile> {
    const native = inPlace(options);
    const ref = await this.copier.copy(name, stream, native ? undefined : options.encoding, size);
    return { ref, encoding: native ?? "utf8" };
  }
}
