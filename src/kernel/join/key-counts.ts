// Counts keys exactly: logs them as records without pieces, and later counts each partition of the log in a table.
import { byteAt, copyWide, setWord, WORD } from "../common/bytes";
import { keyEnd, keySize } from "../common/keys";
import { LONGEST_REPORTED_KEY, NUMBER_HEAD_BYTES, NUMBER_NEGATIVE, NUMBER_POSITIVE } from "../join-layout";
import { KEY_BYTES } from "../layout";
import { OutputCursor } from "./emit";
import { isMatched, markMatched } from "./records";
import { ENTRY_BYTES, entryAt, HashTable } from "./table";
import { offerKey, TopKeys, writeShortKey } from "./top-keys";

/** A linked list. The first log takes whole keys, and any later ones take their first part, their second, and so on. */
@unmanaged
export class KeyLog {
  output: OutputCursor;
  next: KeyLog | null;
}

function append(output: OutputCursor, bytes: usize, size: usize): boolean {
  const record = output.position;
  setWord(record, 1, size);
  output.position =
    size < usize(LONGEST_REPORTED_KEY)
      ? copyWide(record + WORD + KEY_BYTES, bytes, size)
      : writeShortKey(record + WORD, bytes, size);
  setWord(record, 0, output.position - record);
  return output.isFull();
}

function partEnd(part: usize): usize {
  const lead = byteAt(part);
  // A number's power may hold the byte that ends a part.
  if (lead === NUMBER_NEGATIVE || lead === NUMBER_POSITIVE) part += NUMBER_HEAD_BYTES;
  while (byteAt(part)) part++;
  return part + 1;
}

/** Returns whether a log is now full. */
export function logKey(first: KeyLog, key: usize): boolean {
  let part = key + KEY_BYTES;
  let isFull = append(first.output, part, keySize(key));
  for (let log = first; log.next && part < keyEnd(key); ) {
    log = changetype<KeyLog>(log.next);
    const end = partEnd(part);
    if (append(log.output, part, end - part)) isFull = true;
    part = end;
  }
  return isFull;
}

/** Offers a key that repeats to a list of the most frequent ones. Its rows are kept as `probes`. */
export function offerCount(list: TopKeys, key: usize, rows: u32): void {
  if (rows > 1 && keySize(key) && ~rows <= list.highestRank) offerKey(list, ~rows, key, rows, 0);
}

/** Offers each key of the table, with the number of its records. */
export function countKeys(list: TopKeys, table: HashTable): void {
  for (let first = table.entries; first < table.slots && table.hasRepeats; first += ENTRY_BYTES) {
    const record = entryAt(first).record;
    if (!entryAt(first).next || isMatched(record)) continue;
    let rows: u32 = 1;
    // The mark keeps a key's later records from being counted again.
    for (let entry = entryAt(first).next; entry; entry = entryAt(entry).next) {
      markMatched(entryAt(entry).record);
      rows++;
    }
    offerCount(list, record + table.keyOffset, rows);
  }
}
