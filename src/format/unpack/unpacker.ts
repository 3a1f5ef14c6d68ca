// Removes the wrappers around an input, decodes its text, and copies what is inside to temporary files.

import { cannot, DataError } from "../../errors/errors.ts";
import { clamp, KB, MB } from "../../errors/sizes.ts";
import { chunksOf, type FileRef, type StoredFile } from "../../fs/file-ref.ts";
import { freedAfterUse } from "../../fs/free-buffers.ts";
import { inParallel } from "../../fs/in-parallel.ts";
import type { NativeEncoding } from "../../writable/short-text.ts";
import { INPUT_FORMATS } from "../formats.ts";
import type { RecordLimit } from "../read-buffers.ts";
import type { OpenOptions, SeekableFile } from "../seekable-file.ts";
import { type ByteStream, nativeEncoding, toUtf8 } from "../text/encoding.ts";
import type { PackedFile } from "../zip/contents.ts";
import { Copies } from "./copies.ts";
import { type DecompressOptions, decompress } from "./decompress.ts";
import { type Layer, layerOf } from "./layer.ts";
import { type PeekedStream, peek } from "./peek.ts";
import { decompressedLayer, HEAD_BYTES, isWrapper, recognise } from "./recognise.ts";

/** A copy mostly waits for Node's thread pool, so several files are copied at the same time if memory allows. */
const MOST_AT_ONCE = 4;
const MEMORY_PER_COPY = 128 * MB;
/** A stream is read in chunks of this fraction of the memory budget, within bounds. */
const CHUNK_PART = 1 / 2048;
const SMALLEST_CHUNK = 64 * KB;
const LARGEST_CHUNK = 512 * KB;
/** Compressed text unpacks to roughly this many times its size. */
export const INFLATION = 3;
/** The fraction of the memory that the files of one input, while they are unpacked, may take for zstd's windows. */
const WINDOW_PART = 1 / 8;
/** Enough for every level of zstd that needs neither `--ultra` nor `--long`. */
const SMALLEST_WINDOW = 8 * MB;
/** Wrappers may nest only this deep, since a file can be made that unpacks to itself. */
const MOST_WRAPPERS = 4;

export interface Unpacking extends OpenOptions {
  /** How many files of the input are being opened at the same time. */
  atOnce: number;
}

export interface UnpackerSettings {
  tempDir: string;
  memory: number;
  recordLimit: RecordLimit;
  signal?: AbortSignal;
}

/** Is told the names of the files that an archive holds. */
type OnListed = (files: { path: string }[]) => void;

export class Unpacker implements Disposable {
  readonly copies: Copies;
  /** How many files the memory allows to be unpacked at the same time. */
  readonly mostAtOnce: number;
  private readonly settings: UnpackerSettings;
  private readonly chunkBytes: number;
  private readonly onListed: OnListed;

  constructor(settings: UnpackerSettings, onListed: OnListed = () => {}) {
    this.settings = settings;
    this.onListed = onListed;
    this.copies = new Copies(settings);
    this.chunkBytes = clamp(Math.floor(settings.memory * CHUNK_PART), SMALLEST_CHUNK, LARGEST_CHUNK);
    this.mostAtOnce = clamp(Math.floor(settings.memory / MEMORY_PER_COPY), 1, MOST_AT_ONCE);
  }

  [Symbol.dispose](): void {
    this.copies[Symbol.dispose]();
  }

  /** Reads a stored file from its start to its end. */
  unpackStored(ref: StoredFile, options: Unpacking): Promise<SeekableFile[]> {
    const chunks = freedAfterUse(chunksOf(ref, { chunkBytes: this.chunkBytes }));
    return this.unpack(layerOf(ref), chunks, options, ref.size);
  }

  /** Removes a stream's wrappers, and copies what they hold. `size` is the stream's, if that is known. */
  async unpack(layer: Layer, stream: ByteStream, options: Unpacking, size = LARGEST_CHUNK): Promise<SeekableFile[]> {
    const { name } = layer;
    if (layer.depth > MOST_WRAPPERS) {
      throw new DataError(name, undefined, `it is packed more than ${MOST_WRAPPERS} times over; unpack it first`);
    }
    using cleanup = new DisposableStack();
    const peeked = cleanup.use(await peek(stream, HEAD_BYTES).catch(cannot(`read ${name}`)));
    const files = await this.unpackPeeked(layer, peeked, options, size);
    if (files.some(({ copy }) => copy)) this.copies.cleanup.use(cleanup.move());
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
    if (format === "zip")
      return this.openArchive(layer, (await this.copies.add(name, peeked.chunks, false)).ref, options);
    if (isWrapper(format)) {
      const contents = decompress(format, name, peeked.chunks, this.decompressOptions(size, options));
      return this.unpack(decompressedLayer(layer), contents, options, INFLATION * size);
    }
    const encoding = encodingInPlace(format, options);
    const { isBinary = false, canStream, unbrokenStart } = INPUT_FORMATS[format] ?? {};
    const chunks = isBinary ? peeked.chunks : toUtf8(peeked.chunks, encoding ? undefined : options.encoding);
    const hasLines = !isBinary && !unbrokenStart?.test(peeked.text);
    const copy = await this.copies.add(name, chunks, hasLines, canStream && options.headBytes);
    copy.expectedBytes = size;
    copy.ref.subfolders = layer.subfolders;
    return [{ ref: copy.ref, encoding: encoding ?? "utf8", format, copy: copy.isWhole ? undefined : copy }];
  }

  /** A zip archive lists its members at its end, so it cannot be read as a stream. */
  async openArchive(layer: Layer, archive: FileRef, options: Unpacking): Promise<SeekableFile[]> {
    const { contentsOf } = await import("../zip/contents.ts");
    const limits = this.decompressOptions(archive.size, options);
    const contents = await contentsOf(layer, archive, { ...this.settings, ...options, ...limits });
    if ("sheet" in contents) {
      const { name, csv, otherSheets } = contents.sheet;
      const { ref } = await this.copies.add(name, csv, true);
      return [{ ref: { ...ref, otherSheets }, encoding: "utf8", format: "xlsx" }];
    }
    if (contents.files.length > 1) this.onListed(contents.files.map(({ layer }) => ({ path: layer.name })));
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
}

/** The encoding in which tasks read a file, unless it must be converted first. */
export function encodingInPlace(format: string, { encoding, native }: OpenOptions): NativeEncoding | undefined {
  if (INPUT_FORMATS[format]?.isBinary) return "utf8";
  const readable: NativeEncoding[] = INPUT_FORMATS[format]?.needsUtf8 ? ["utf8"] : native;
  return readable.find((known) => known === nativeEncoding(encoding));
}
