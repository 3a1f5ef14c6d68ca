// Turns tagged rows into columns. A column's texts lie end to end, each after its size. That is how the kernel stores
// keys, and also Parquet's PLAIN encoding of strings.
import { BLOCK, byteAt, copyWide, splat, VECTOR, WORD, wordAt } from "../common/bytes";
import { isQuoted, textEnd, textStart, undoubleQuotes } from "../csv/fields";
import { FIRST_TAG, KEY_BYTES, ROW_ENDS, TAG_NULL } from "../layout";

@unmanaged
export class ColumnTexts {
  /** Where the next text goes. `measureColumns` adds the most bytes that the texts can take. */
  end: usize;
  /** The address of the next row's byte. It starts as 1, and becomes 0 for a null, which has no text. */
  levels: usize;
  nulls: i32;
  emptyIsNull: boolean;
}

function columnAt(columns: usize, column: i32): ColumnTexts {
  return changetype<ColumnTexts>(columns + usize(column) * offsetof<ColumnTexts>());
}

function tagsAt(at: usize): u64 {
  const bytes = v128.load(at);
  return u64(i8x16.bitmask(i8x16.eq(i8x16.max_u(bytes, splat(FIRST_TAG)), bytes)));
}

/** Stores the addresses of a mask's four lowest bits, and returns the mask without them. */
function listFour(index: usize, at: usize, tags: u64): u64 {
  store<usize>(index, at + usize(ctz(tags)));
  tags &= tags - 1;
  store<usize>(index, at + usize(ctz(tags)), 4);
  tags &= tags - 1;
  store<usize>(index, at + usize(ctz(tags)), 8);
  tags &= tags - 1;
  store<usize>(index, at + usize(ctz(tags)), 12);
  return tags & (tags - 1);
}

/** Lists where `fields` fields start, and where the last one ends. */
export function indexTags(at: usize, end: usize, index: usize, fields: i32): void {
  const last = index + usize(fields) * WORD;
  for (; index <= last && at < end; at += BLOCK) {
    let tags = tagsAt(at) | (tagsAt(at + 16) << 16) | (tagsAt(at + 32) << 32) | (tagsAt(at + 48) << 48);
    if (end - at < BLOCK) tags &= (u64(1) << u64(end - at)) - 1;
    const next = index + usize(popcnt(tags)) * WORD;
    // Listing more than there are costs less than a loop whose length cannot be predicted.
    tags = listFour(index + 8 * WORD, at, listFour(index + 4 * WORD, at, listFour(index, at, tags)));
    for (index += 12 * WORD; tags; index += 4 * WORD) tags = listFour(index, at, tags);
    index = next;
  }
  store<usize>(index, end);
}

/** Measures `rows` indexed rows of `width` columns. */
export function measureColumns(columns: usize, width: i32, index: usize, rows: i32): void {
  const stride = usize(width) * WORD;
  const end = index + usize(rows) * stride;
  for (let column = 0; column < width; column++) {
    let bytes = usize(rows) * (KEY_BYTES - 1);
    for (let field = index + usize(column) * WORD; field < end; field += stride)
      bytes += wordAt(field, 1) - wordAt(field, 0);
    columnAt(columns, column).end += bytes;
  }
}

export function copyColumn(column: ColumnTexts, field: usize, end: usize, stride: usize): void {
  let out = column.end;
  let levels = column.levels;
  for (; field < end; field += stride, levels++) {
    const text = wordAt(field, 0) + 1;
    const size = wordAt(field, 1) - text;
    v128.store(out, v128.load(text), KEY_BYTES);
    // Most texts are neither empty nor longer than a vector.
    if (size - 1 >= VECTOR) {
      if (size > VECTOR) copyWide(out + KEY_BYTES, text, size);
      else if (byteAt(text - 1) === TAG_NULL || column.emptyIsNull) {
        store<u8>(levels, 0);
        column.nulls++;
        continue;
      }
    }
    store<u32>(out, size);
    out += KEY_BYTES + size;
  }
  column.end = out;
  column.levels = levels;
}

/** Appends `rows` indexed rows to their `width` columns. */
export function splitColumns(columns: usize, width: i32, index: usize, rows: i32): void {
  const stride = usize(width) * WORD;
  for (let column = 0; column < width; column++)
    copyColumn(columnAt(columns, column), index + usize(column) * WORD, index + usize(rows) * stride, stride);
}

/** Writes the texts of one column of a reader's rows, except the empty ones. Returns their end. */
export function gatherColumn(row: usize, rows: i32, width: i32, column: i32, out: usize): usize {
  for (; rows > 0; rows--) {
    const start = textStart(row, column);
    const end = textEnd(row, column, start);
    const text = out + KEY_BYTES;
    const next = isQuoted(row, column) ? undoubleQuotes(text, start, end) : copyWide(text, start, end - start);
    store<u32>(out, next - text);
    if (next > text) out = next;
    row += usize(ROW_ENDS + width) * WORD;
  }
  return out;
}
