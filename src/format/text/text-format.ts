import { endOf, type FileFormat, startOf } from "../file-format.ts";
import { type TextLayout, textLayout } from "./text-layout.ts";
import { TextReader } from "./text-reader.ts";

/** Lines of text. A file is split by size alone, and its readers find where the rows start. */
export const TEXT_INPUT: FileFormat = {
  inspect: (file, _buffers, options) => textLayout(file, options),
  open: (file, layout, buffers) => new TextReader(file, layout as TextLayout, buffers),

  canStream: (layout) => !(layout as TextLayout).footer,

  splitsOf(file, splitBytes) {
    const [start, end] = [startOf(file), endOf(file)];
    const count = Math.max(1, Math.ceil((end - start) / splitBytes));
    const size = Math.ceil((end - start) / count);
    const border = (index: number): number => Math.min(end, start + index * size);
    return { count, at: (index) => ({ start: border(index), end: border(index + 1) }) };
  },
};
