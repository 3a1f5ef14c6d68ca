// Names the binary formats that cannot be read, and says how to convert each.

import { fileTypeFromBuffer } from "file-type";
import { DataError } from "../../errors/errors.ts";
import { shellWord } from "../../errors/wording.ts";
import type { Layer } from "./layer.ts";

interface Refusal {
  /** Completes "this file is ...". */
  what: string;
  /** FILE stands for the file's path. */
  command?: string;
  /** Whether it holds other files. `--format` describes those, and so does not override it. */
  isWrapper?: boolean;
  /** For a format that file-type does not know: its first bytes as Latin-1, or else its name. */
  signature?: RegExp;
  extension?: RegExp;
}

function compressed(method: string, command?: string, more?: Partial<Refusal>): Refusal {
  return { what: `compressed with ${method}`, command, isWrapper: true, ...more };
}

function viaPyarrow(module: string): string {
  const convert = `p.write_table(r.read_table(sys.argv[1]), sys.argv[1] + ".parquet")`;
  return `python3 -c 'import sys, pyarrow.${module} as r, pyarrow.parquet as p; ${convert}' FILE`;
}

const TO_XLSX = "soffice --headless --convert-to xlsx FILE";

/** The keys are file-type's names, where it has one. */
const REFUSALS: Record<string, Refusal> = {
  bz2: compressed("bzip2", "bzip2 -dk FILE"),
  xz: compressed("xz", "xz -dk FILE"),
  lzma: compressed("LZMA", "xz -dk FILE", { extension: /\.lzma$/i }),
  lz: compressed("lzip", "lzip -dk FILE"),
  lz4: compressed("LZ4", "lz4 -dk FILE"),
  lzo: compressed("LZO", "lzop -dk FILE", { signature: /^\x89LZO/ }),
  Z: compressed("Unix compress", "gzip -dk FILE"),
  br: compressed("Brotli", "brotli -dk FILE", { extension: /\.br$/i }),
  hadoop: compressed("one of Hadoop's codecs", "hadoop fs -text FILE", { extension: /\.(snappy|deflate|lz4)$/i }),
  tar: { what: "a tar archive", command: "tar -xkf FILE", isWrapper: true },
  "7z": { what: "a 7-Zip archive", command: "7z x FILE", isWrapper: true },
  rar: { what: "a RAR archive", command: "unrar x FILE", isWrapper: true },
  cfb: { what: "an .xls workbook, a workbook with a password, or another older Office file", command: TO_XLSX },
  xlsb: { what: "an .xlsb workbook", command: TO_XLSX },
  openDocument: { what: "an .ods workbook or another OpenDocument file", command: TO_XLSX },
  officeDocument: { what: "an Office document without sheets" },
  markup: { what: "HTML or XML under a workbook's name", command: TO_XLSX },
  orc: { what: "in the ORC format", command: viaPyarrow("orc"), signature: /^ORC/ },
  avro: { what: "in the Avro format", command: "fastavro FILE > FILE.jsonl" },
  arrow: { what: "in the Arrow (Feather) format", command: viaPyarrow("feather") },
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the byte is the format's version
  seq: { what: "a Hadoop SequenceFile", command: "hadoop fs -text FILE", signature: /^SEQ[\x04-\x06]/ },
  sqlite: { what: "an SQLite database", command: "sqlite3 -header -csv FILE 'SELECT * FROM table_name'" },
  pdf: { what: "a PDF document" },
  sav: { what: "an SPSS data set", command: "readstat FILE FILE.csv" },
  dta: { what: "a Stata data set", command: "readstat FILE FILE.csv", extension: /\.dta$/i },
  sas: { what: "a SAS data set", command: "readstat FILE FILE.csv", extension: /\.sas7bdat$/i },
};

function refusalError({ name, path, depth }: Layer, refusal: Refusal): DataError {
  const { what, command, isWrapper } = refusal;
  // Only tar decompresses a file by itself.
  const file = depth === 0 || refusal === REFUSALS.tar ? path?.replace(/^-/, "./-") : undefined;
  const filled = file ? command?.replace(/FILE(\S*)/g, (_, ending) => shellWord(file + ending)) : command;
  const verb = isWrapper ? "unpack" : "convert";
  const remedy = filled ? `${verb} it with: ${filled}` : "give a CSV, JSON Lines, Parquet or .xlsx file instead";
  return new DataError(name, undefined, `this file is ${what}, which cannot be read; ${remedy}`);
}

/** The error for a format that the caller has recognised. */
export function refusalOf(layer: Layer, format: "markup" | "xlsb" | "openDocument" | "officeDocument"): DataError {
  return refusalError(layer, REFUSALS[format]);
}

async function findRefusal({ fileName }: Layer, head: Buffer): Promise<Refusal | undefined> {
  const refusals = Object.values(REFUSALS);
  const signed = refusals.find(({ signature }) => signature?.test(head.toString("latin1")));
  if (signed) return signed;
  const type = await fileTypeFromBuffer(head);
  if (type) return REFUSALS[type.ext] ?? { what: `in the ${type.ext} format (${type.mime})` };
  return refusals.find(({ extension }) => extension?.test(fileName));
}

/** Throws if a file that starts with the binary bytes `head` is in a known format. */
export async function refuseKnownFormat(layer: Layer, head: Buffer, isFormatGiven: boolean): Promise<void> {
  const refusal = await findRefusal(layer, head);
  if (refusal && (refusal.isWrapper || !isFormatGiven)) throw refusalError(layer, refusal);
}
