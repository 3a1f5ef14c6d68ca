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
import { type DecompressOptions, decompress } from "./compression.ts";
import { INPUT_FORMATS } from "./formats.ts";
import type { RecordLimit } from "./read-buffers.ts";
import { asBytes, type ByteStream, declaredEncoding, nativeEncoding, toUtf8 } from "./text/encoding.ts";
import { tooLongFault } from "./text/faults.ts";
import { lineAt } from "./text/line-counter.ts";
import type { Layer } from "./unpack/layer.ts";
import { peek } from "./unpack/peek.ts";
import { decompressedLayer, type FormatOptions, HEAD_BYTES, isWrapper, recognise } from "./unpack/recognise.ts";
import type { SheetChoice } from "./xlsx/sheet-text.ts";
import type { PackedFile } from "./zip/contents.ts";

/** A copy mostly waits for Node's thread pool, so several files are copied at the same time if memory allows. */
const MOST_AT_ONCE = 4;
const MEMORY_PER_COPY = 128 * MB;
/** A stream is read in chunks of this fraction of the memory budget, within bounds. */
const CHUNK_PART = 1 / 2048;
const SMALLEST_CHUNK = 64 * KB;
const LARGEST_CHUNK = 512 * KB;
/** Most text inflates to less than this many times its size. */
const INFLATION = 4;
/** The fraction of the memory that the files of one input, while they are unpacked, may take for zstd's windows. */
const WINDOW_PART = 1 / 8;
/** Enough for every level of zstd that needs neither `--ultra` nor `--long`. */
const SMALLEST_WINDOW = 8 * MB;
/** Wrappers may nest only this deep, since a file can be made that unpacks to itself. */
const MOST_WRAPPERS = 4;

/** A file that tasks can read at any position, in an encoding that the kernel knows. */
export interface SeekableFile {
  ref: FileRef;
  encoding: NativeEncoding;
  /** Its format's key in `INPUT_FORMATS`. */
  format: string;
}

export interface OpenOptions extends FormatOptions, SheetChoice {
  encoding: string;
  /** The encodings that the caller reads in place. */
  native: NativeEncoding[];
  /** The names of files to leave out. */
  except?: ReadonlySet<string>;
}

interface Unpacking extends OpenOptions {
  /** How many files of the input are being opened at the same time. */
  atOnce: number;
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
 * Opens inputs of every kind as seekable files. What cannot be read in place (a pipe, a compressed file, most
 * encodings) is copied to a temporary file, so that it too has a known size and is split among threads. Copies last
 * until disposal.
 */
export class InputOpener implements Disposable {
  /** The files and pipes that were named. */
  readonly found: FoundInput[] = [];
  private readonly settings: OpenerSettings;
  private readonly chunkBytes: number;
  private readonly mostAtOnce: number;
  private readonly copies = new DisposableStack();
  /** Temporary files that can be appended to. Successive copies share one, to avoid a descriptor for each input. */
  private readonly idle: TempFile[] = [];
  /** The paths of all files so far, including those that are not open yet. */
  private listed: string[] = [];
  private readonly streams = new Set<ByteStream>();

  constructor(settings: OpenerSettings) {
    this.settings = settings;
    this.chunkBytes = clamp(Math.floor(settings.memory * CHUNK_PART), SMALLEST_CHUNK, LARGEST_CHUNK);
    this.mostAtOnce = clamp(Math.floor(settings.memory / MEMORY_PER_COPY), 1, MOST_AT_ONCE);
  }

  /** Opens a file, a folder, a glob, or `-` for standard input. */
  open(pattern: string, options: OpenOptions): Promise<SeekableFile[]> {
    const { signal } = this.settings;
    const openAll = async (inputs: FoundInput[]): Promise<SeekableFile[]> => {
      // A pipe may never end, and must not delay the error of a file before it.
      const atOnce = inputs.some((input) => "stream" in input) ? 1 : Math.min(this.mostAtOnce, inputs.length);
      const unpacking = { ...options, atOnce };
      return (await inParallel(inputs, (input) => this.openOne(input, unpacking), atOnce)).flat();
    };
    return untilAborted(findInputs(pattern, this.settings, (files) => this.addListed(files)).then(openAll), signal);
  }

  openStream(name: string, stream: ByteStream, options: OpenOptions): Promise<SeekableFile[]> {
    const opening = this.unpack({ name, fileName: "", depth: 0 }, interruptible(this.track(stream)), {
      ...options,
      atOnce: 1,
    });
    return untilAborted(opening, this.settings.signal);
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

  private async openOne(input: FoundInput, options: Unpacking): Promise<SeekableFile[]> {
    const { name, place } = input;
    this.found.push(input);
    if (options.except?.has(name)) return [];
    const layer = { name, fileName: name, depth: 0 };
    if ("stream" in input) return this.unpack(layer, freedAfterUse(this.track(input.stream())), options);
    const { ref } = input;
    const stored = { ...layer, path: place?.fs.isLocal ? place.path : undefined };
    if (place?.fs.isLocal || this.settings.tasksAreRemote) {
      const head = await headOf(ref);
      const format = await recognise(stored, head, options);
      if (format === "zip" && place?.fs.isLocal) return this.openArchive(stored, ref, options);
      const encoding = !isWrapper(format) && encodingInPlace(format, options);
      if (encoding && !declaredEncoding(head)?.startsWith("utf-16")) return [{ ref, encoding, format }];
    }
    return this.unpack(stored, freedAfterUse(chunksOf(ref, { chunkBytes: this.chunkBytes })), options, ref.size);
  }

  /** Removes a stream's wrappers, and copies what they hold. `size` is the stream's, if that is known. */
  private async unpack(
    layer: Layer,
    stream: ByteStream,
    options: Unpacking,
    size = LARGEST_CHUNK,
  ): Promise<SeekableFile[]> {
    const { name } = layer;
    if (layer.depth > MOST_WRAPPERS) {
      throw new DataError(name, undefined, `it is packed more than ${MOST_WRAPPERS} times over; unpack it first`);
    }
    using peeked = await peek(stream, HEAD_BYTES).catch(cannot(`read ${name}`));
    const format = await recognise(layer, peeked.head, options);
    if (format === "zip") return await this.openArchive(layer, await this.copy(name, peeked.chunks, true), options);
    if (isWrapper(format)) {
      const contents = decompress(format, name, peeked.chunks, this.decompressOptions(size, options));
      return await this.unpack(decompressedLayer(layer), contents, options, INFLATION * size);
    }
    const encoding = encodingInPlace(format, options);
    const isBinary = !!INPUT_FORMATS[format]?.isBinary;
    const chunks = isBinary ? peeked.chunks : toUtf8(peeked.chunks, encoding ? undefined : options.encoding);
    return [{ ref: await this.copy(name, chunks, isBinary), encoding: encoding ?? "utf8", format }];
  }

  /** A zip archive lists its members at its end, so it cannot be read as a stream. */
  private async openArchive(layer: Layer, archive: FileRef, options: Unpacking): Promise<SeekableFile[]> {
    const { contentsOf } = await import("./zip/contents.ts");
    const limits = this.decompressOptions(archive.size, options);
    const contents = await contentsOf(layer, archive, { ...this.settings, ...options, ...limits });
    if ("sheet" in contents) {
      const ref = await this.copy(contents.sheet.name, contents.sheet.csv, false);
      return [{ ref: { ...ref, isSheet: true }, encoding: "utf8", format: "xlsx" }];
    }
    const membersAtOnce = Math.min(contents.files.length, Math.floor(this.mostAtOnce / options.atOnce));
    const inner = { ...options, atOnce: options.atOnce * membersAtOnce };
    const openMember = ({ layer, size, read }: PackedFile): Promise<SeekableFile[]> =>
      this.unpack(layer, read(this.decompressOptions(size, inner)), inner, size);
    return (await inParallel(contents.files, openMember, membersAtOnce)).flat();
  }

  private decompressOptions(size: number, { atOnce }: Unpacking): DecompressOptions {
    return {
      // Node allocates whole chunks, so a small file gets small ones.
      chunkBytes: clamp(INFLATION * size, KB, this.chunkBytes),
      windowBytes: Math.max(SMALLEST_WINDOW, (this.settings.memory * WINDOW_PART) / atOnce),
    };
  }

  private async copy(name: string, chunks: ByteStream, isBinary: boolean): Promise<FileRef> {
    if (this.copies.disposed) throw new Error("the inputs are closed");
    const file = this.idle.pop() ?? this.copies.use(new TempFile(this.settings.tempDir));
    const ref = await this.append(name, chunks, file, isBinary).catch(cannot(`read ${name}`));
    this.idle.push(file);
    return ref;
  }

  private async append(name: string, chunks: ByteStream, file: TempFile, isBinary: boolean): Promise<FileRef> {
    const { recordLimit } = this.settings;
    const ref = { name, size: 0, fd: file.id, start: file.size };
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

async function headOf(ref: FileRef): Promise<Buffer> {
  using file = await openFile(ref);
  return await readSome(file, 0, HEAD_BYTES);
}

/** The encoding in which tasks read a file, unless it must be converted first. */
function encodingInPlace(format: string, { encoding, native }: OpenOptions): NativeEncoding | undefined {
  if (INPUT_FORMATS[format]?.isBinary) return "utf8";
  return native.find((known) => known === nativeEncoding(encoding));
}
