import type { FileFormat } from "../file-format.ts";
import { type TextLayout, textLayout } from "./text-layout.ts";
import { TextReader } from "./text-reader.ts";

/** Lines of text. A file is split by size alone, and its readers find where the rows start. */
export const TEXT_INPUT: FileFormat = {
  inspect: (file, _buffers, options) => textLayout(file, options),
  open: (file, layout, buffers) => new TextReader(file, layout as TextLayout, buffers),

  splitsOf({ ref, layout }, splitBytes) {
    const count = Math.max(1, Math.ceil((ref.size - layout.start) / splitBytes));
    const size = Math.ceil((ref.size - layout.start) / count);
    const startOf = (index: number): number => Math.min(ref.size, layout.start + index * size);
    return { count, at: (index) => ({ start: startOf(index), end: startOf(index + 1) }) };
  },
};
