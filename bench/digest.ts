import { execFileSync } from "node:child_process";
import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { MB } from "../src/errors/sizes.ts";
import { LF, QUOTE } from "../src/kernel/layout.ts";

const COMMA = 44;
/** Not a byte value, so that a delimiter hashes differently from a quoted comma. */
const DELIMITER = 256;
const FNV_PRIME = 0x01000193;

/**
 * The count and the summed hashes of the records in `files`, whatever their order. In CSV the header is left out,
 * and quotes count by their effect, since programs name columns and place quotes differently.
 */
export function digest(files: string[], format: "csv" | "text"): string {
  const isCsv = format === "csv";
  const block = Buffer.allocUnsafe(MB);
  let [records, sum, hash, quoted] = [isCsv ? -1 : 0, 0, 0, false];
  for (const file of files) {
    const fd = openSync(file, "r");
    for (let size = readSync(fd, block); size > 0; size = readSync(fd, block)) {
      for (let i = 0; i < size; i++) {
        const byte = block[i];
        if (byte === QUOTE && isCsv) quoted = !quoted;
        else if (byte === LF && !quoted) {
          if (++records > 0) sum = (sum + (hash ^ (hash >>> 15))) | 0;
          hash = 0;
        } else hash = Math.imul(hash ^ (byte === COMMA && !quoted ? DELIMITER : byte), FNV_PRIME);
      }
    }
    closeSync(fd);
  }
  return `${records} records with the sum ${sum}`;
}

/** The same for a file in any format that DuckDB reads. */
export function digestByDuckdb(file: string, peers: string): string {
  const query = `SELECT count(*), sum(hash(concat_ws('|', *COLUMNS(*)))) FROM '${file}'`;
  return execFileSync(join(peers, "duckdb"), ["-csv", "-noheader", "-c", query], { encoding: "utf8" }).trim();
}
