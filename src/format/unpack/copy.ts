// The temporary copy of an input that cannot be read in place. A long text need not be copied whole: its head is
// kept, and what follows passes through the disk a piece at a time.
//
//   offsets in the text:  | head           :    |
//                                     | piece 1          :    |
//                                                   | piece 2          :    |
//
// A piece's rows end at the colon, which is where a row starts. The next piece begins a little before that. The sizes
// of head and pieces do not depend on how the bytes arrive, so neither do the splits, nor any output.

import { untilAborted } from "../../errors/abort.ts";
import { cannot, DataError } from "../../errors/errors.ts";
import { KB } from "../../errors/sizes.ts";
import { type CopiedFile, chunksOf, type OpenFile, openFile, readSome } from "../../fs/file-ref.ts";
import { freedAfterUse } from "../../fs/free-buffers.ts";
import { TempFile } from "../../fs/local/temp-file.ts";
import { CR, LF } from "../../kernel/layout.ts";
import type { InputFile, Layout } from "../file-format.ts";
import { INPUT_FORMATS, openReader } from "../formats.ts";
import type { ReadBuffers, RecordLimit } from "../read-buffers.ts";
import { asBytes, type ByteStream } from "../text/encoding.ts";
import { tooLongFault } from "../text/faults.ts";
import { lineAt, PassingLines } from "../text/line-counter.ts";

/** A piece holds this much before its first row and after its last, since a reader looks at a row's neighbours. */
const MARGIN_BYTES = 128 * KB;

export interface CopySettings {
  tempDir: string;
  signal?: AbortSignal;
  /** The longest line, unless the input is not text. */
  recordLimit?: RecordLimit;
}

export class Copy implements Disposable {
  /** The head, which is the whole input once `isWhole` is set. */
  readonly ref: CopiedFile;
  isWhole = false;
  /** A rough guess at the whole size. */
  expectedBytes = 0;
  /** What is being appended to: the head, or else the latest piece. */
  private latest: { ref: CopiedFile; file: TempFile };
  /** The part of the last chunk that did not fit. */
  private leftOver?: Uint8Array;
  private lineStart = 0;
  private lines?: PassingLines;
  private isDisposed = false;
  private readonly chunks: AsyncIterator<Uint8Array>;
  private readonly settings: CopySettings;

  /** The head is appended to `file`, which stays the caller's. */
  constructor(name: string, chunks: ByteStream, file: TempFile, settings: CopySettings) {
    this.ref = { name, size: 0, fd: file.id, start: file.size };
    this.latest = { ref: this.ref, file };
    this.chunks = asBytes(chunks)[Symbol.asyncIterator]();
    this.settings = settings;
  }

  /** Copies `bytes` more, or by default all that is left. */
  extend(bytes = Number.POSITIVE_INFINITY): Promise<void> {
    const appending = this.appendUntil(this.latest.ref.size + bytes).catch(cannot(`read ${this.ref.name}`));
    return untilAborted(appending, this.settings.signal);
  }

  /** Inspects the head, or the whole input if the head does not settle how all of it is read. */
  async inspect(inspect: (file: OpenFile) => Promise<Layout>): Promise<Layout> {
    using head = await openFile(this.ref);
    const layout = await inspect(head);
    const isNearTop = layout.start < head.size / 2;
    if (this.isWhole || (isNearTop && INPUT_FORMATS[layout.format].canStream?.(layout))) return layout;
    await this.extend();
    return await this.inspect(inspect);
  }

  /** Yields the rows of `file` in consecutive ranges. Each can be read until the next one is asked for. */
  async *pieces(file: InputFile, buffers: ReadBuffers): AsyncGenerator<InputFile> {
    const pieceBytes = this.ref.size;
    const lines = new PassingLines(buffers);
    for await (const chunk of freedAfterUse(chunksOf(this.ref))) lines.add(chunk);
    this.lines = lines;
    let { start } = file.layout;
    while (!this.isWhole) {
      const { ref } = this.latest;
      const piece = { ...file, ref };
      using reader = await openReader(piece, buffers);
      const end = await reader.findRowStart({ start, end: ref.size - MARGIN_BYTES });
      // Otherwise a long row or a faulty one reaches the end of the piece, which then grows.
      if (end < ref.size) {
        yield { ...piece, range: { start, end } };
        await this.startPiece(Math.max(ref.piece?.start ?? 0, end - MARGIN_BYTES), lines);
        start = end;
      }
      await this.extend(pieceBytes);
    }
    const { ref } = this.latest;
    yield { ...file, ref, range: { start, end: ref.size } };
  }

  [Symbol.dispose](): void {
    this.isDisposed = true;
    if (this.latest.ref.piece) this.latest.file[Symbol.dispose]();
  }

  /** Replaces the latest piece with one that holds only its bytes from `start` on. */
  private async startPiece(start: number, lines: PassingLines): Promise<void> {
    const { ref } = this.latest;
    const kept = await readSome(await openFile(ref), start, ref.size - start);
    if (this.isDisposed) return;
    // Writing over the last piece is faster than filling a new file, for which the system must clear its pages.
    const file = ref.piece ? this.latest.file : new TempFile(this.settings.tempDir);
    file.size = 0;
    file.append(kept);
    this.latest = { ref: { ...ref, piece: { fd: file.id, start, line: lines.lineAtStartOf(kept) } }, file };
  }

  private async appendUntil(size: number): Promise<void> {
    const { ref, file } = this.latest;
    const { recordLimit } = this.settings;
    while (!this.isWhole && ref.size < size) {
      const chunk: Uint8Array | undefined = this.leftOver ?? (await this.chunks.next()).value;
      if (this.isDisposed) throw new Error("the inputs are closed");
      this.isWhole = !chunk;
      if (!chunk) return;
      const bytes = chunk.subarray(0, size - ref.size);
      this.leftOver = bytes.length < chunk.length ? chunk.subarray(bytes.length) : undefined;
      const lastBreak = bytes.findLastIndex((byte) => byte === LF || byte === CR);
      if (lastBreak >= 0) this.lineStart = ref.size + lastBreak + 1;
      this.lines?.add(bytes);
      file.append(bytes);
      ref.size += bytes.length;
      // An endless line would otherwise fill the disk before any row is read.
      if (recordLimit && ref.size - this.lineStart > recordLimit.bytes) {
        throw new DataError(ref.name, await lineAt(await openFile(ref), this.lineStart), tooLongFault(recordLimit));
      }
    }
  }
}
