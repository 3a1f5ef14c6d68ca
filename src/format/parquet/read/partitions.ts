// The columns that subfolders such as `year=2026` give their files, as Hive, Spark, DuckDB and Arrow write them.
import { quote } from "../../../errors/wording.ts";
import { ParquetFault } from "./faults.ts";

const NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

/** A percent sign that starts no escape stands for itself. */
function unescaped(text: string): string {
  try {
    return text.replace(/(%[0-9a-f]{2})+/gi, decodeURIComponent);
  } catch {
    throw new ParquetFault(`the escapes in its folder's name, ${quote(text)}, are not UTF-8; rename the folder`);
  }
}

/** Each column's name and value, the outermost folder first. Of two folders with one name, the inner one counts. */
export function partitionsOf(subfolders: readonly string[]): Map<string, string | null> {
  const partitions = new Map<string, string | null>();
  for (const folder of subfolders) {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(folder) ?? [];
    if (name) partitions.set(unescaped(name), value === NULL_PARTITION ? null : unescaped(value));
  }
  return partitions;
}
