// Decides what a file holds. The user's option comes first, then the file's first bytes, and then its name.

import { DataError } from "../../errors/errors.ts";
import { KB } from "../../errors/sizes.ts";
import { formatKeyFor } from "../formats.ts";
import { declaredEncoding } from "../text/encoding.ts";
import type { Layer } from "./layer.ts";

/** How many of a file's first bytes are examined. */
export const HEAD_BYTES = KB;

/** The formats that hold other files. The patterns match the first bytes as Latin-1, and the name. */
const WRAPPERS = {
  // biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are binary signatures
  gzip: { signature: /^\x1f\x8b/, extension: /\.(gz|gzip|bgz)$/i },
  // The second form is a skippable frame.
  zstd: { signature: /^(\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)/, extension: /\.(zst|zstd)$/i },
  // A member, the end of an empty archive, or the mark of one in several parts. A workbook is a zip archive too.
  zip: { signature: /^PK(\x03\x04|\x05\x06|\x07\x08)/, extension: /\.zip$/i },
};
/** "PARE" starts an encrypted file, which the Parquet reader refuses. */
const PARQUET_SIGNATURE = /^PAR[1E]/;
/**
 * Control characters that text lacks. Hive delimits with 1 to 3, and a NUL at the start or end of a line is padding.
 * Binary formats have one of these near their start, which tells them from text that starts with "BZh" or "PAR1".
 * Only PDF starts with lines of text.
 */
const BINARY_BYTES = /[\x04-\x08\x0e-\x19]|[^\0\r\n]\0+([^\0\r\n]|$)|^%PDF-\d\.\d\s/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: these are binary signatures
const BINARY_WITHIN = 128;
/** Many sites export HTML, XML or delimited text under a workbook's name. */
const MARKUP = /^(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|meta|table|style)/i;
const WORKBOOK_NAME = /\.xls[xm]?$/i;
/** An object up to its first colon, perhaps in an array. No delimited text starts like this. */
const JSON_SIGNATURE = /^\s*(\[\s*)?\{\s*"([^"\\]|\\.)*"\s*:/;
const DELIMITED_NAMES = /\.[ct]sv$/i;

export type Wrapper = keyof typeof WRAPPERS;
const WRAPPER_KEYS = Object.keys(WRAPPERS) as Wrapper[];

export interface FormatOptions {
  /** The format that the user named. It applies to what the wrappers hold. */
  format?: string;
  /** The format to assume, in place of the one that the name gives. */
  expectedFormat?: string;
}

export function isWrapper(kind: string): kind is Wrapper {
  return Object.hasOwn(WRAPPERS, kind);
}

function wrapperByName(fileName: string): Wrapper | undefined {
  return WRAPPER_KEYS.find((key) => WRAPPERS[key].extension.test(fileName));
}

/** The contents of a compressed layer. */
export function decompressedLayer(layer: Layer): Layer {
  const named = wrapperByName(layer.fileName);
  const fileName = named ? layer.fileName.replace(WRAPPERS[named].extension, "") : layer.fileName;
  return { ...layer, fileName, depth: layer.depth + 1 };
}

/** Returns a `Wrapper` or a key of `INPUT_FORMATS`. Throws for a known format that cannot be read. */
export async function recognise(
  layer: Layer,
  head: Buffer,
  options: FormatOptions,
  text = head.toString(),
): Promise<string> {
  const start = head.toString("latin1", 0, BINARY_WITHIN);
  const wrapper = WRAPPER_KEYS.find((key) => WRAPPERS[key].signature.test(start));
  if (wrapper) return wrapper;
  const isBinary = BINARY_BYTES.test(start) && !declaredEncoding(head);
  if (isBinary) {
    if (PARQUET_SIGNATURE.test(start)) return options.format ?? "parquet";
    const { refuseKnownFormat } = await import("./refusals.ts");
    await refuseKnownFormat(layer, head, options.format !== undefined);
  }
  if (options.format) return options.format;
  if (WORKBOOK_NAME.test(layer.fileName)) {
    if (MARKUP.test(start)) throw (await import("./refusals.ts")).refusalOf(layer, "markup");
    // An empty file would pass for CSV without rows.
    if (isBinary || head.length === 0)
      throw new DataError(layer.name, undefined, "not a whole workbook (it does not start as one); get a fresh copy");
  }
  const named = wrapperByName(layer.fileName);
  if (named) {
    const remedy = `get a fresh copy, or drop ${WRAPPERS[named].extension.exec(layer.fileName)?.[0]} from its name`;
    throw new DataError(layer.name, undefined, `not a whole ${named} file (it does not start as one); ${remedy}`);
  }
  // Pipes and part files have no name that gives a format.
  const isJson = JSON_SIGNATURE.test(text) && !DELIMITED_NAMES.test(layer.fileName);
  return options.expectedFormat ?? (isJson ? "jsonl" : formatKeyFor(layer.fileName));
}
