// Keeps a sheet's rows in a temporary file, in batches of whole rows. Each number takes 32 bits.
//
//   row:  | its number | its width | size of the line | the line, in UTF-8 |

import { KB } from "../../errors/sizes.ts";
import { readFully } from "../../fs/local/descriptor.ts";
import { TempFile } from "../../fs/local/temp-file.ts";
import { MAX_BYTES_PER_UNIT } from "../../writable/short-text.ts";

const NUMBER_AT = 0;
const WIDTH_AT = 4;
const SIZE_AT = 8;
const LINE_AT = 12;
const BATCH_BYTES = 64 * KB;

export interface HeldRow {
  number: number;
  /** `line` is the CSV of the row's first `width` cells. */
  width: number;
  line: string;
}

export class HeldRows implements Disposable {
  private readonly file: TempFile;
  private readonly batchSizes: number[] = [];
  private batch = Buffer.allocUnsafe(BATCH_BYTES);
  private used = 0;

  constructor(tempDir: string) {
    this.file = new TempFile(tempDir);
  }

  get bytes(): number {
    return this.file.size + this.used;
  }

  add({ number, width, line }: HeldRow): void {
    const mostBytes = LINE_AT + MAX_BYTES_PER_UNIT * line.length;
    if (this.used + mostBytes > this.batch.length) this.flush();
    if (mostBytes > this.batch.length) this.batch = Buffer.allocUnsafe(2 * mostBytes);
    const { batch, used } = this;
    const size = batch.write(line, used + LINE_AT);
    batch.writeUInt32LE(number, used + NUMBER_AT);
    batch.writeUInt32LE(width, used + WIDTH_AT);
    batch.writeUInt32LE(size, used + SIZE_AT);
    this.used += LINE_AT + size;
  }

  *[Symbol.iterator](): Generator<HeldRow> {
    this.flush();
    const { batch, file } = this;
    let position = 0;
    for (const size of this.batchSizes) {
      readFully("a temporary file", file.id, batch.subarray(0, size), position);
      position += size;
      for (let at = 0, end = 0; at < size; at = end) {
        end = at + LINE_AT + batch.readUInt32LE(at + SIZE_AT);
        const line = batch.toString("utf8", at + LINE_AT, end);
        yield { number: batch.readUInt32LE(at + NUMBER_AT), width: batch.readUInt32LE(at + WIDTH_AT), line };
      }
    }
  }

  [Symbol.dispose](): void {
    this.file[Symbol.dispose]();
  }

  private flush(): void {
    this.file.append(this.batch.subarray(0, this.used));
    this.batchSizes.push(this.used);
    this.used = 0;
  }
}
