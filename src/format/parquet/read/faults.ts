// What can be wrong with a Parquet file. The reader adds the file's name, and the row and column if they are known.
import { formatSize } from "../../../errors/sizes.ts";
import { MOST_PAGE_BYTES } from "../../read-buffers.ts";

export class ParquetFault extends Error {}

/** `detail` completes "the file is damaged: ...". */
export function damaged(detail: string): ParquetFault {
  return new ParquetFault(`the file is damaged: ${detail}; get a fresh copy`);
}

/** `feature` completes "it uses ...". */
export function unsupported(feature: string): ParquetFault {
  return new ParquetFault(`the file uses ${feature}, which cannot be read; write it again without that`);
}

export function encrypted(): ParquetFault {
  return new ParquetFault("the file is encrypted; write a decrypted copy with the program that made it");
}

export function tooLarge(what: string, limit: number, otherRemedy: string): ParquetFault {
  const remedy = limit < MOST_PAGE_BYTES ? `raise --memory, or ${otherRemedy}` : otherRemedy;
  return new ParquetFault(`${what} over ${formatSize(limit)}; ${remedy}`);
}

/** Runs a library's decoder, whose errors all mean that its input is malformed. */
export function decoding<T>(what: string, decode: () => T): T {
  try {
    return decode();
  } catch {
    throw damaged(`${what} cannot be decoded`);
  }
}

/** Whether a size or count from the file is a whole number from 0 to `most`. */
export function isWithin(value: unknown, most: number): value is number {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) <= most;
}
