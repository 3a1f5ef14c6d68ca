import type { FileRef } from "../../fs/file-ref.ts";
import { TempFile } from "../../fs/local/temp-file.ts";
import { Kernel } from "../../kernel/kernel.ts";
import type { InputFile } from "../file-format.ts";
import { ReadBuffers } from "../read-buffers.ts";
import type { ByteStream } from "../text/encoding.ts";
import { Copy, type CopySettings } from "./copy.ts";

/** A copy that waits after its head holds a decompressor and a file open, so only a few may. */
const MOST_HEADS = 4;

/** The temporary copies of a run's inputs. They last until disposal. */
export class Copies implements Disposable {
  /** Whether a copy may stop after its head. */
  allowsHeads = true;
  readonly cleanup = new DisposableStack();
  private readonly settings: Required<Pick<CopySettings, "recordLimit">> & CopySettings;
  /** Temporary files that can be appended to. Successive copies share one, to avoid a descriptor for each input. */
  private readonly idle: TempFile[] = [];
  private readonly inProgress = new Set<Copy>();
  /** The copies that stopped after their heads, by their references. */
  private readonly heads = new Map<FileRef, Copy>();

  constructor(settings: Copies["settings"]) {
    this.settings = settings;
  }

  /** Copies all of a stream, or only its head if `headBytes` is given. With `hasLines`, an overlong one is an error. */
  async add(name: string, chunks: ByteStream, hasLines: boolean, headBytes?: number): Promise<Copy> {
    const { tempDir, signal, recordLimit } = this.settings;
    if (this.cleanup.disposed) throw new Error("the inputs are closed");
    const file = this.idle.pop() ?? this.cleanup.use(new TempFile(tempDir));
    const copy = new Copy(name, chunks, file, { tempDir, signal, recordLimit: hasLines ? recordLimit : undefined });
    this.inProgress.add(copy);
    await copy.extend(headBytes);
    if (!this.allowsHeads || this.heads.size >= MOST_HEADS) await copy.extend();
    if (copy.isWhole) {
      this.inProgress.delete(copy);
      this.idle.push(file);
    } else this.heads.set(copy.ref, copy);
    return copy;
  }

  /** The file's copy, if the file is only the head of an input. */
  headOf({ ref }: InputFile): Copy | undefined {
    const copy = this.heads.get(ref);
    return copy?.isWhole ? undefined : copy;
  }

  /** Copies the rest of every input. The sizes in their references grow. */
  async finish(): Promise<void> {
    await Promise.all(this.heads.values().map((copy) => copy.extend()));
  }

  /**
   * If some of `files` are heads: all their rows, in batches that last until the next one is asked for. The files are
   * read in their order, or with `together` all at the same time, each in its own order.
   */
  inBatches(files: InputFile[], together = false): AsyncIterable<InputFile[]> | undefined {
    if (!files.some((file) => this.headOf(file))) return undefined;
    return together ? this.batchesTogether(files) : this.batchesInOrder(files);
  }

  [Symbol.dispose](): void {
    for (const copy of this.inProgress) copy[Symbol.dispose]();
    this.inProgress.clear();
    this.cleanup.dispose();
  }

  private piecesOf(file: InputFile): AsyncGenerator<InputFile> | undefined {
    return this.headOf(file)?.pieces(file, new ReadBuffers(new Kernel(), this.settings.recordLimit));
  }

  private async *batchesInOrder(files: InputFile[]): AsyncGenerator<InputFile[]> {
    const batch: InputFile[] = [];
    for (const file of files) {
      const pieces = this.piecesOf(file);
      if (!pieces) batch.push(file);
      else for await (const piece of pieces) yield [...batch.splice(0), piece];
    }
    if (batch.length > 0) yield batch;
  }

  private async *batchesTogether(files: InputFile[]): AsyncGenerator<InputFile[]> {
    const sources = files.map((file) => this.piecesOf(file) ?? [file].values());
    for (;;) {
      const steps = await Promise.all(sources.map((source) => source.next()));
      const batch = steps.flatMap((step) => (step.done ? [] : [step.value]));
      if (batch.length === 0) return;
      yield batch;
    }
  }
}
