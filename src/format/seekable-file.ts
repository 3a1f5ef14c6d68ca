// What opening an input takes, and what it gives.

import { MB } from "../errors/sizes.ts";
import { type FileRef, type OpenFile, openFile } from "../fs/file-ref.ts";
import type { NativeEncoding } from "../writable/short-text.ts";
import type { Layout } from "./file-format.ts";
import type { Copy } from "./unpack/copy.ts";
import type { FormatOptions } from "./unpack/recognise.ts";
import type { SheetChoice } from "./xlsx/sheet-text.ts";

/** The usual `headBytes`. A shorter input may be read twice, to count its unmatched keys exactly. */
export const USUAL_HEAD_BYTES = 64 * MB;

export interface OpenOptions extends FormatOptions, SheetChoice {
  encoding: string;
  /** The encodings that the caller reads in place. */
  native: NativeEncoding[];
  /** The names of files to leave out. */
  except?: ReadonlySet<string>;
  /** If the input is one long text, only this much of it is copied at first. `Copies.inBatches` reads the rest. */
  headBytes?: number;
}

/** A file that tasks can read at any position, in an encoding that the kernel knows. */
export interface SeekableFile {
  ref: FileRef;
  encoding: NativeEncoding;
  /** Its format's key in `INPUT_FORMATS`. */
  format: string;
  /** Set if `ref` may be only the head of the file. */
  copy?: Copy;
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
