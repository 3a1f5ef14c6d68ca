// Where rows start in the middle of a file. A line break is a row's end unless it is quoted, and only reading from the
// file's start can tell. But a line break is either quoted or not: so ranges can be surveyed both ways, side by side,
// and the right answers picked afterwards.
import type { InputFile, Layout } from "../../format/layout.ts";
import type { RowReader } from "../../format/text/text-reader.ts";
import { type Source, withSource } from "../../fs/source.ts";
import { QUOTE } from "../../kernel/layout.ts";

export interface Range {
  start: number;
  end: number;
}

/** Where the first row after a range starts. */
export interface Survey {
  /** Where the first line in the range starts. */
  line: number;
  ifRowStart: number;
  ifQuoted: number;
}

export async function rowStartAfter(
  reader: RowReader,
  source: Source,
  layout: Layout,
  { start, end }: Range,
): Promise<number> {
  reader.open(source, layout, start, end);
  return reader.skipRange();
}

/** The first start of a line at or after `offset`. */
export function lineStart(reader: RowReader, source: Source, layout: Layout, offset: number): Promise<number> {
  return rowStartAfter(reader, source, { ...layout, quotes: false }, { start: layout.start, end: offset });
}

export function survey(reader: RowReader, { ref, layout }: InputFile, { start, end }: Range): Promise<Survey> {
  return withSource(ref, async (source) => {
    const line = await lineStart(reader, source, layout, start);
    const ifRowStart = await rowStartAfter(reader, source, layout, { start: line, end });
    if (start === layout.start) return { line, ifRowStart, ifQuoted: ifRowStart };
    const ifQuoted = await rowStartAfter(reader, withQuoteAt(source, line - 1), layout, { start: line - 1, end });
    return { line, ifRowStart, ifQuoted };
  });
}

/** The first row start after a range, given the first one in or after it. */
export function settle({ line, ifRowStart, ifQuoted }: Survey, rowStart: number, { end }: Range): number {
  if (rowStart >= end) return rowStart;
  return rowStart === line ? ifRowStart : ifQuoted;
}

/** A scan that begins at this quote goes on as one inside a quoted field would. */
function withQuoteAt(source: Source, offset: number): Source {
  return {
    name: source.name,
    size: source.size,
    close() {},
    async read(into, position) {
      await source.read(into, position);
      if (offset >= position && offset < position + into.length) into[offset - position] = QUOTE;
    },
  };
}
