import type { Readable } from "node:stream";
import { interruptible, untilAborted } from "../errors/abort.ts";
import { assertUnchanged, type FileRef, openFile, readSome, type StoredFile } from "../fs/file-ref.ts";
import type { ClusterOptions } from "../fs/file-system.ts";
import { type FoundInput, findInputs } from "../fs/find-inputs.ts";
import { freedAfterUse } from "../fs/free-buffers.ts";
import { inParallel } from "../fs/in-parallel.ts";
import type { OpenOptions, SeekableFile } from "./seekable-file.ts";
import { type ByteStream, declaredEncoding } from "./text/encoding.ts";
import type { Copies } from "./unpack/copies.ts";
import { type Layer, layerOf } from "./unpack/layer.ts";
import { HEAD_BYTES, isWrapper, recognise } from "./unpack/recognise.ts";
import { encodingInPlace, Unpacker, type UnpackerSettings, type Unpacking } from "./unpack/unpacker.ts";

/** Files of a cluster that tasks cannot read in place. */
export interface UnpackRequest extends Pick<UnpackerSettings, "memory" | "recordLimit"> {
  refs: StoredFile[];
  options: OpenOptions;
}

export interface OpenerSettings extends ClusterOptions, UnpackerSettings {
  /** Throws if the memory cannot hold the descriptions of these files. */
  assertFilesFit?: (paths: string[]) => void;
  /** Containers read a cluster's files in place. This machine's threads would each fetch the same bytes, twice. */
  tasksAreRemote: boolean;
  /** Gives the contents of each file, or undefined to leave the files to this machine. */
  unpackOnCluster?: (request: UnpackRequest) => Promise<SeekableFile[][]> | undefined;
}

/**
 * Opens inputs of every kind as seekable files. What cannot be read in place (a pipe, a compressed file, most
 * encodings) is copied to a temporary file, so that it too is split among threads. Copies last until disposal.
 */
export class InputOpener implements Disposable {
  /** The files and pipes that were named. */
  readonly found: FoundInput[] = [];
  readonly copies: Copies;
  private readonly settings: OpenerSettings;
  private readonly unpacker: Unpacker;
  /** The paths of all files so far, including those that are not open yet. */
  private listed: string[] = [];
  private readonly streams = new Set<ByteStream>();

  constructor(settings: OpenerSettings) {
    this.settings = settings;
    this.unpacker = new Unpacker(settings, (files) => this.addListed(files));
    this.copies = this.unpacker.copies;
    this.copies.allowsHeads = !settings.tasksAreRemote;
  }

  /** Opens a file, a folder, a glob, or `-` for standard input. */
  open(pattern: string, options: OpenOptions): Promise<SeekableFile[]> {
    const { signal } = this.settings;
    const openAll = async (inputs: FoundInput[]): Promise<SeekableFile[]> => {
      // A pipe may never end, and must not delay the error of a file before it.
      const atOnce = inputs.some((input) => "stream" in input) ? 1 : Math.min(this.unpacker.mostAtOnce, inputs.length);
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

  /** Whether any input so far is a pipe or a stream, which cannot be opened again. */
  get hasPipes(): boolean {
    return this.streams.size > 0;
  }

  /** Fails if an input has changed since it was found. */
  async assertUnchanged(): Promise<void> {
    await inParallel(this.found, async (input) => "ref" in input && assertUnchanged(input.ref));
  }

  [Symbol.dispose](): void {
    this.unpacker[Symbol.dispose]();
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
    if (this.copies.cleanup.disposed) this.destroyStreams();
    return stream;
  }

  /** A file that the cluster may unpack is returned as it is. */
  private async openOne(input: FoundInput, options: Unpacking): Promise<SeekableFile[] | StoredFile> {
    const { name, place } = input;
    this.found.push(input);
    if (options.except?.has(name)) return [];
    if ("stream" in input)
      return this.unpackPipe({ name, fileName: name, depth: 0 }, freedAfterUse(this.track(input.stream())), options);
    const { ref } = input;
    const isLocal = place?.fs.isLocal;
    if (isLocal || this.settings.tasksAreRemote) {
      const head = await headOf(ref);
      const format = await recognise(layerOf(ref), head, options);
      const encoding = !isWrapper(format) && encodingInPlace(format, options);
      if (encoding && !declaredEncoding(head)?.startsWith("utf-16")) return [{ ref, encoding, format }];
      if (!isLocal) return ref;
      if (format === "zip") return this.unpacker.openArchive(layerOf(ref), ref, options);
    }
    return this.unpacker.unpackStored(ref, options);
  }

  private async unpackRemote(refs: StoredFile[], options: Unpacking): Promise<SeekableFile[][]> {
    const { memory, recordLimit, unpackOnCluster } = this.settings;
    return (
      unpackOnCluster?.({ refs, options, memory, recordLimit }) ??
      inParallel(refs, (ref) => this.unpacker.unpackStored(ref, options), options.atOnce)
    );
  }

  /** Two pipes may have one writer, which would wait for ever if one of them were left half read. */
  private async unpackPipe(layer: Layer, pipe: ByteStream, options: Unpacking): Promise<SeekableFile[]> {
    const isSecond = this.streams.size > 1;
    if (isSecond) this.copies.allowsHeads = false;
    const [files] = await Promise.all([this.unpacker.unpack(layer, pipe, options), isSecond && this.copies.finish()]);
    return files;
  }
}

async function headOf(ref: FileRef): Promise<Buffer> {
  using file = await openFile(ref);
  return await readSome(file, 0, HEAD_BYTES);
}
