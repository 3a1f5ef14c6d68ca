import type { Readable } from "node:stream";
import { interruptible, untilAborted } from "../errors/abort.ts";
import { cannot, DataError } from "../errors/errors.ts";
import { clamp, KB, MB } from "../errors/sizes.ts";
import {
  assertUnchanged,
  chunksOf,
  type FileRef,
  type OpenFile,
  openFile,
  readSome,
  type StoredFile,
} from "../fs/file-ref.ts";
import type { ClusterOptions } from "../fs/file-system.ts";
import { type FoundInput, findInputs } from "../fs/find-inputs.ts";
import { freedAfterUse } from "../fs/free-buffers.ts";
import { inParallel } from "../fs/in-parallel.ts";
import { TempFile } from "../fs/local/temp-file.ts";
import { Kernel } from "../kernel/kernel.ts";
import type { NativeEncoding } from "../writable/short-text.ts";
import { type DecompressOptions, decompress } from "./compression.ts";
import { Copy } from "./copy.ts";
import type { InputFile, Layout } from "./file-format.ts";
import { INPUT_FORMATS } from "./formats.ts";
import { ReadBuffers, type RecordLimit } from "./read-buffers.ts";
import { type ByteStream, declaredEncoding, nativeEncoding, toUtf8 } from "./text/encoding.ts";
import type { Layer } from "./unpack/layer.ts";
import { type PeekedStream, peek } from "./unpack/peek.ts";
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
/** The usual `headBytes`. A shorter input may be read twice, to count its unmatched keys exactly. */
export const USUAL_HEAD_BYTES = 64 * MB;

/** A file that tasks can read at any position, in an encoding that the kernel knows. */
export interface SeekableFile {
  ref: FileRef;
  encoding: NativeEncoding;
  /** Its format's key in `INPUT_FORMATS`. */
  format: string;
  /** Set if `ref` may be only the head of the file. */
  copy?: Copy;
}

export interface OpenOptions extends FormatOptions, SheetChoice {
  encoding: string;
  /** The encodings that the caller reads in place. */
  native: NativeEncoding[];
  /** The names of files to leave out. */
  except?: ReadonlySet<string>;
  /** If the input is one long text, only this much of it is copied at first. `inBatches` reads the rest. */
  headBytes?: number;
}

interface Unpacking extends OpenOptions {
  /** How many files of the input are being opened at the same time. */
  atOnce: number;
}

/** Files of a cluster that tasks cannot read in place. */
export interface UnpackRequest extends Pick<OpenerSettings, "memory" | "recordLimit"> {
  refs: StoredFile[];
  options: OpenOptions;
}

export interface OpenerSettings extends ClusterOptions {
  tempDir: string;
  memory: number;
  recordLimit: RecordLimit;
  /** Throws if the memory cannot hold the descriptions of these files. */
  assertFilesFit?: (paths: string[]) => void;
  /** Containers read a cluster's files in place. This machine's threads would each fetch the same bytes, twice. */
  tasksAreRemote: boolean;
  /** Gives the contents of each file, or undefined to leave the files to this machine. */
  unpackOnCluster?: (request: UnpackRequest) => Promise<SeekableFile[][]> | undefined;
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
  private readonly inProgress = new Set<Copy>();
  /** The copies that stopped after their heads. */
  private readonly unfinished = new Map<FileRef, Copy>();
  private pipes = 0;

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
      const unpacking = { ...options, atOnce, headBytes: inputs.length === 1 ? options.headBytes : undefined };
      const opened = await inParallel(inputs, (input) => this.openOne(input, unpacking), atOnce);
      const packed = opened.filter((files): files is StoredFile => !Array.isArray(files));
      const contents = (await this.unpackRemote(packed, unpacking)).values();
      return opened.flatMap((files) => (Array.isArray(files) ? files : (contents.next().value as SeekableFile[])));
    };
    return untilAborted(findInputs(pattern, this.settings, (files) => this.addListed(files)).then(openAll), signal);
  }

  openStream(name: string, stream: ByteStream, options: OpenOptions): Promise<SeekableFile[]> {
    const layer = { name, fileName: "", depth: 0 };
    const opening = this.unpackPipe(layer, interruptible(this.track(stream)), { ...options, atOnce: 1 });
    return untilAborted(opening, this.settings.signal);
  }

  /** Reads a stored file from its start to its end, and copies what it holds. */
  unpackStored(ref: StoredFile, options: OpenOptions & Partial<Unpacking>, path?: string): Promise<SeekableFile[]> {
    const chunks = freedAfterUse(chunksOf(ref, { chunkBytes: this.chunkBytes }));
    return this.unpack(
      { name: ref.name, fileName: ref.name, depth: 0, path },
      chunks,
      { atOnce: 1, ...options },
      ref.size,
    );
  }

  /** Whether the file is only the head of an input. */
  isHead({ ref }: InputFile): boolean {
    return this.unfinished.get(ref)?.isWhole === false;
  }

  /** Copies the rest of every input. The sizes in their references grow. */
  async finishCopies(): Promise<void> {
    await Promise.all(this.unfinished.values().map((copy) => copy.extend()));
  }

  /** If some of `files` are heads: all their rows in order, in batches that last until the next one is asked for. */
  inBatches(files: InputFile[]): AsyncIterable<InputFile[]> | undefined {
    return files.some((file) => this.isHead(file)) ? this.batchesOf(files) : undefined;
  }

  /** Fails if an input has changed since it was found. */
  async assertUnchanged(): Promise<void> {
    await inParallel(this.found, async (input) => "ref" in input && assertUnchanged(input.ref));
  }

  [Symbol.dispose](): void {
    for (const copy of this.inProgress) copy[Symbol.dispose]();
    this.inProgress.clear();
    this.copies.dispose();
    this.destroyStreams();
  }

  private async *batchesOf(files: InputFile[]): AsyncGenerator<InputFile[]> {
    const buffers = new ReadBuffers(new Kernel(), this.settings.recordLimit);
    const batch: InputFile[] = [];
    for (const file of files) {
      const copy = this.unfinished.get(file.ref);
      if (!copy) batch.push(file);
      else for await (const piece of copy.pieces(file, buffers)) yield [...batch.splice(0), piece];
    }
    if (batch.length > 0) yield batch;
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

  private async unpackRemote(refs: StoredFile[], options: Unpacking): Promise<SeekableFile[][]> {
    const { memory, recordLimit, unpackOnCluster } = this.settings;
    const inContainers = { ...options, atOnce: 1 };
    return (
      unpackOnCluster?.({ refs, options: inContainers, memory, recordLimit }) ??
      inParallel(refs, (ref) => this.unpackStored(ref, options), options.atOnce)
    );
  }

  /** A file that the cluster may unpack is returned as it is. */
  private async openOne(input: FoundInput, options: Unpacking): Promise<SeekableFile[] | StoredFile> {
    const { name, place } = input;
    this.found.push(input);
    if (options.except?.has(name)) return [];
    const layer = { name, fileName: name, depth: 0 };
    if ("stream" in input) return this.unpackPipe(layer, freedAfterUse(this.track(input.stream())), options);
    const { ref } = input;
    const stored = { ...layer, subfolders: ref.subfolders, path: place?.fs.isLocal ? place.path : undefined };
    if (place?.fs.isLocal || this.settings.tasksAreRemote) {
      const head = await headOf(ref);
      const format = await recognise(stored, head, options);
      if (format === "zip" && place?.fs.isLocal) return this.openArchive(stored, ref, options);
      const encoding = !isWrapper(format) && encodingInPlace(format, options);
      if (encoding && !declaredEncoding(head)?.startsWith("utf-16")) return [{ ref, encoding, format }];
      if (!place?.fs.isLocal) return ref;
    }
    return this.unpackStored(ref, options, stored.path);
  }

  /** Two pipes may have one writer, which would wait for ever if one of them were left half read. */
  private async unpackPipe(layer: Layer, pipe: ByteStream, options: Unpacking): Promise<SeekableFile[]> {
    this.pipes++;
    const [files] = await Promise.all([this.unpack(layer, pipe, options), this.pipes > 1 && this.finishCopies()]);
    return files;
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
    using cleanup = new DisposableStack();
    const peeked = cleanup.use(await peek(stream, HEAD_BYTES).catch(cannot(`read ${name}`)));
    const files = await this.unpackPeeked(layer, peeked, options, size);
    if (files.some(({ copy }) => copy)) this.copies.use(cleanup.move());
    return files;
  }

  private async unpackPeeked(
    layer: Layer,
    peeked: PeekedStream,
    options: Unpacking,
    size: number,
  ): Promise<SeekableFile[]> {
    const { name } = layer;
    const format = await recognise(layer, peeked.head, options, peeked.text);
    if (format === "zip") return this.openArchive(layer, (await this.copy(name, peeked.chunks, true)).ref, options);
    if (isWrapper(format)) {
      const contents = decompress(format, name, peeked.chunks, this.decompressOptions(size, options));
      return this.unpack(decompressedLayer(layer), contents, options, INFLATION * size);
    }
    const encoding = encodingInPlace(format, options);
    const { isBinary = false, canStream, unbrokenStart } = INPUT_FORMATS[format] ?? {};
    const chunks = isBinary ? peeked.chunks : toUtf8(peeked.chunks, encoding ? undefined : options.encoding);
    const hasNoLines = isBinary || !!unbrokenStart?.test(peeked.text);
    const copy = await this.copy(name, chunks, hasNoLines, canStream && options.headBytes);
    copy.ref.subfolders = layer.subfolders;
    return [{ ref: copy.ref, encoding: encoding ?? "utf8", format, copy: copy.isWhole ? undefined : copy }];
  }

  /** A zip archive lists its members at its end, so it cannot be read as a stream. */
  private async openArchive(layer: Layer, archive: FileRef, options: Unpacking): Promise<SeekableFile[]> {
    const { contentsOf } = await import("./zip/contents.ts");
    const limits = this.decompressOptions(archive.size, options);
    const contents = await contentsOf(layer, archive, { ...this.settings, ...options, ...limits });
    if ("sheet" in contents) {
      const { name, csv, otherSheets } = contents.sheet;
      const { ref } = await this.copy(name, csv, false);
      return [{ ref: { ...ref, otherSheets }, encoding: "utf8", format: "xlsx" }];
    }
    if (contents.files.length > 1) this.addListed(contents.files.map(({ layer }) => ({ path: layer.name })));
    const membersAtOnce = Math.min(contents.files.length, Math.floor(this.mostAtOnce / options.atOnce));
    const headBytes = contents.files.length === 1 ? options.headBytes : undefined;
    const inner = { ...options, atOnce: options.atOnce * membersAtOnce, headBytes };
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

  private async copy(name: string, chunks: ByteStream, hasNoLines: boolean, headBytes?: number): Promise<Copy> {
    const { tempDir, signal, recordLimit, tasksAreRemote } = this.settings;
    if (this.copies.disposed) throw new Error("the inputs are closed");
    const file = this.idle.pop() ?? this.copies.use(new TempFile(tempDir));
    const copy = new Copy(name, chunks, file, { tempDir, signal, recordLimit: hasNoLines ? undefined : recordLimit });
    this.inProgress.add(copy);
    await copy.extend(headBytes);
    if (this.pipes > 1 || tasksAreRemote) await copy.extend();
    if (!copy.isWhole) this.unfinished.set(copy.ref, copy);
    else {
      this.inProgress.delete(copy);
      this.idle.push(file);
    }
    return copy;
  }
}

/** Finds a file's layout, from its head if that is enough. */
export async function inspectOpened(
  { ref, copy }: SeekableFile,
  inspect: (file: OpenFile) => Promise<Layout>,
): Promise<Layout> {
  if (copy) return copy.inspect(inspect);
  using file = await openFile(ref);
  return await inspect(file);
}

async function headOf(ref: FileRef): Promise<Buffer> {
  using file = await openFile(ref);
  return await readSome(file, 0, HEAD_BYTES);
}

/** The encoding in which tasks read a file, unless it must be converted first. */
function encodingInPlace(format: string, { encoding, native }: OpenOptions): NativeEncoding | undefined {
  if (INPUT_FORMATS[format]?.isBinary) return "utf8";
  const readable: NativeEncoding[] = INPUT_FORMATS[format]?.needsUtf8 ? ["utf8"] : native;
  return readable.find((known) => known === nativeEncoding(encoding));
}
