// What an output's name says of its format.
import { UsageError } from "../errors/errors.ts";
import { CODECS, type CodecName } from "./compress.ts";
import { OUTPUT_FORMATS } from "./formats.ts";
import type { TableSpec } from "./table-output.ts";

/** Names that promise a format that is not written. */
const UNWRITTEN =
  /\.(bz2|bzip2|xz|lzma|lz4|lzo|br|snappy|deflate|7z|rar|zip|tar|tgz|xls[xmb]?|ods|orc|avro|arrow|feather|ipc|json|sqlite3?|duckdb|gzip|zstd)$/i;

/**
 * The format of the output `name`. It has none if neither its name nor `chosen`, which the user gave with an option,
 * says one. `name` is empty for a stream.
 */
export function outputFormatOf(name: string, chosen?: string): Partial<Pick<TableSpec, "format" | "codec">> {
  const codecs = Object.keys(CODECS) as CodecName[];
  const codec = codecs.find((known) => name.toLowerCase().endsWith(CODECS[known].extension));
  const inner = codec ? name.slice(0, -CODECS[codec].extension.length) : name;
  const format = chosen ?? Object.keys(OUTPUT_FORMATS).find((known) => OUTPUT_FORMATS[known].fileNames?.test(inner));
  const promised = UNWRITTEN.exec(inner)?.[0];
  if (promised && !format) {
    const endings = Object.keys(OUTPUT_FORMATS).map((known) => `.${known}`);
    const remedy = `end the name with one of ${endings.join(", ")}, and add .gz or .zst to compress text`;
    throw new UsageError(`cannot write ${name}: mrjoin does not write ${promised} files; ${remedy}`);
  }
  if (codec && format && OUTPUT_FORMATS[format].isBinary) {
    const { extension } = CODECS[codec];
    throw new UsageError(`cannot write ${name}: its format is compressed already; drop ${extension} from the name`);
  }
  return { format, codec };
}
