import { KB } from "../../errors/sizes.ts";
import { readSome, type Source } from "../../fs/source.ts";
import { CR, LF } from "../../kernel/layout.ts";

const BLOCK = 256 * KB;

/**
 * Turns offsets into physical line numbers. Only messages need them, so no hot loop counts lines: the file is
 * read again up to the offset. Offsets in rising order cost one pass in all.
 */
export class LineCounter {
  private offset = 0;
  private line = 1;
  readonly source: Source;

  constructor(source: Source) {
    this.source = source;
  }

  async lineAt(offset: number): Promise<number> {
    if (offset < this.offset) [this.offset, this.line] = [0, 1];
    while (this.offset < offset) {
      const size = Math.min(BLOCK, offset - this.offset);
      // One byte more tells a CR from the first half of a CRLF.
      const block = await readSome(this.source, this.offset, size + 1);
      for (let at = block.indexOf(LF); at >= 0 && at < size; at = block.indexOf(LF, at + 1)) this.line++;
      for (let at = block.indexOf(CR); at >= 0 && at < size; at = block.indexOf(CR, at + 1)) {
        if (block[at + 1] !== LF) this.line++;
      }
      this.offset += size;
    }
    return this.line;
  }
}

export function lineAt(source: Source, offset: number): Promise<number> {
  return new LineCounter(source).lineAt(offset);
}
