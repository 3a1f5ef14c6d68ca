import type { Readable } from "node:stream";
import { interruptible, untilAborted } from "../errors/abort.ts";
import { cannot, DataError } from "../errors/errors.ts";
import { clamp, KB, MB } from "../errors/sizes.ts";
import { assertUnchanged, chunksOf, type FileRef, openFile, readSome } from "../fs/file-ref.ts";
import type { ClusterOptions } from "../fs/file-system.ts";
import { type FoundInput, findInputs } from "../fs/find-inputs.ts";
import { freedAfterUse } from "../fs/free-buffers.ts";
import { inParallel } from "../fs/in-parallel.ts";
import { TempFile } from "../fs/local/temp-file.ts";
import { CR, LF } from "../kernel/layout.ts";
import type { NativeEncoding } from "../writable/short-text.ts";
import { decompress, isCompressed } from "./compression.ts";
import { inputFormatFor } from "./formats.ts";
import type { RecordLimit } from "./read-buffers.ts";
import { asBytes, type ByteStream, declaredEncoding, MARK_BYTES, nativeEncoding, toUtf8 } from "./text/encoding.ts";
import { tooLongFault } from "./text/faults.ts";
import { lineAt } from "./text/line-counter.ts";

/** A copy mostly waits for Node's thread pool, so several files are copied at the same time if memory allows. */
const MOST_AT_ONCE = 4;
const MEMORY_PER_COPY = 128 * MB;
/** A stream is read in chunks of this fraction of the memory budget, within bounds. */
const CHUNK_PART = 1 / 2048;
const SMALLEST_CHUNK = 64 * KB;
const LARGEST_CHUNK = 512 * KB;
/** Most text inflates to less than this many times its size. */
const INFLATION = 4;

/** A file that tasks can read at any position, in an encoding that the kernel knows. */
export interface SeekableFile {
  ref: FileRef;
  encoding: NativeEncoding;
}

export interface OpenOptions {
  encoding: string;
  /** The encodings that the caller reads in place. */
  native: NativeEncoding[];
}

export interface OpenerSettings extends ClusterOptions {
  tempDir: string;
  memory: number;
  recordLimit: RecordLimit;
  /** Throws if the memory cannot hold the descriptions of these files. */
  assertFilesFit?: (paths: string[]) => void;
  /** Containers read a cluster's files in place. This machine's threads would each fetch the same bytes, twice. */
  tasksAreRemote: boolean;
  signal?: AbortSignal;
}

/**
 * Opens inputs of every kind as seekable files. What cannot be read in place (a pipe, gzip, most encodings) is
 * copied to a temporary file, so that it too has a known size and is split among threads. Copies last until disposal.
 */
export class InputOpener implements Disposable {
  /** The files and pipes that were named. */
  readonly found: FoundInput[] = [];
  private readonly settings: OpenerSettings;
  private readonly chunkBytes: number;
  private readonly copies = new DisposableStack();
  /** Temporary files that can be appended to. Successive copies share one, to avoid a descriptor for each input. */
  private readonly idle: TempFile[] = [];
  /** The paths of all files so far, including those that are not open yet. */
  private listed: string[] = [];
  private readonly streams = new Set<ByteStream>();

  constructor(settings: OpenerSettings) {
    this.settings = settings;
    this.chunkBytes = clamp(Math.floor(settings.memory * CHUNK_PART), SMALLEST_CHUNK, LARGEST_CHUNK);
  }

  /** Opens a file, a folder, a glob, or `-` for standard input. */
  open(pattern: string, options: OpenOptions): Promise<SeekableFile[]> {
    const { memory, signal } = this.settings;
    const atOnce = clamp(Math.floor(memory / MEMORY_PER_COPY), 1, MOST_AT_ONCE);
    // A pipe may never end, and must not delay the error of a file before it.
    const openAll = (inputs: FoundInput[]): Promise<SeekableFile[]> =>
      inParallel(
        inputs,
        (input) => this.openOne(input, options),
        inputs.some((input) => "stream" in input) ? 1 : atOnce,
      );
    return untilAborted(findInputs(pattern, this.settings, (files) => this.addListed(files)).then(openAll), signal);
  }

  openStream(name: string, stream: ByteStream, options: OpenOptions): Promise<SeekableFile> {
    return untilAborted(this.copy(name, interruptible(this.track(stream)), options), this.settings.signal);
  }

  /** Fails if an input has changed since it was found. */
  async assertUnchanged(): Promise<void> {
    await inParallel(this.found, async (input) => "ref" in input && assertUnchanged(input.ref));
  }

  [Symbol.dispose](): void {
    this.copies.dispose();
    this.destroyStreams();
  }

  /** A stream with a pending read would keep the process alive. */
  private destroyStreams(): void {
    for (const stream of this.streams) (stream as Partial<Readable>).on?.("error", () => {}).destroy?.();
  }

  private addListed(files: { path: string }[]): void {
    this.listed = this.listed.concat(files.map(({ path }) => path));
    this.settings.assertFilesFit?.(this.listed);
  }

  private track<Stream extends ByteStream>(stream: Stream): Stream {
    this.streams.add(stream);
    // The other side of a join may have failed meanwhile.
    if (this.copies.disposed) this.destroyStreams();
    return stream;
  }

  private async openOne(input: FoundInput, options: OpenOptions): Promise<SeekableFile> {
    const { name } = input;
    this.found.push(input);
    if ("stream" in input) return this.copy(name, freedAfterUse(this.track(input.stream())), options);
    const { ref, place } = input;
    const encoding = inPlace(name, options);
    if (encoding && !isCompressed(name) && (place?.fs.isLocal || this.settings.tasksAreRemote) && !(await isUtf16(ref)))
      return { ref, encoding };
    return this.copy(name, freedAfterUse(chunksOf(ref, { chunkBytes: this.chunkBytes })), options, ref.size);
  }

  /** `size` is the stream's, if that is known. */
  private async copy(
    name: string,
    stream: ByteStream,
    options: OpenOptions,
    size = LARGEST_CHUNK,
  ): Promise<SeekableFile> {
    if (this.copies.disposed) throw new Error("the inputs are closed");
    // Node allocates whole chunks, so a small file gets small ones.
    const bytes = isCompressed(name) ? decompress(name, stream, clamp(INFLATION * size, KB, this.chunkBytes)) : stream;
    const encoding = inPlace(name, options);
    const file = this.idle.pop() ?? this.copies.use(new TempFile(this.settings.tempDir));
    const text = inputFormatFor(name).isBinary ? bytes : toUtf8(bytes, encoding ? undefined : options.encoding);
    const ref = await this.append(name, text, file).catch(cannot(`read ${name}`));
    this.idle.push(file);
    return { ref, encoding: encoding ?? "utf8" };
  }

  private async append(name: string, chunks: ByteStream, file: TempFile): Promise<FileRef> {
    const { recordLimit } = this.settings;
    const ref = { name, size: 0, fd: file.id, start: file.size };
    const { isBinary } = inputFormatFor(name);
    let lineStart = 0;
    for await (const bytes of asBytes(chunks)) {
      if (this.copies.disposed) break;
      const lastBreak = bytes.findLastIndex((byte) => byte === LF || byte === CR);
      if (lastBreak >= 0) lineStart = ref.size + lastBreak + 1;
      file.append(bytes);
      ref.size += bytes.length;
      // An endless line would otherwise fill the disk before any row is read.
      if (!isBinary && ref.size - lineStart > recordLimit.bytes) {
        throw new DataError(name, await lineAt(await openFile(ref), lineStart), tooLongFault(recordLimit));
      }
    }
    return ref;
  }
}

async function isUtf16(ref: FileRef): Promise<boolean> {
  using file = await openFile(ref);
  return !!declaredEncoding(await readSome(file, 0, MARK_BYTES))?.startsWith("utf-16");
}

function inPlace(name: string, { encoding, native }: OpenOptions): NativeEncoding | undefined {
  if (inputFormatFor(name).isBinary) return "utf8";
  return native.find((known) => known === nativeEncoding(encoding));
}
