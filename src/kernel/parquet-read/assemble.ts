// Puts the columns' entries together as tagged rows, with their index (layout.ts).
import { copyWide, setWord, splat, VECTOR, WORD, wordAt } from "../common/bytes";
import * as L from "../layout";
import { NODE_LEAF } from "../parquet-layout";
import * as P from "../parquet-read-layout";
import { FAILED, fail, hasRoom, RowAssembly } from "./assembly";
import { cellAt, sizeOfCell, startOfCell, tagOfCell } from "./cells";
import { ColumnPart, Entries, entriesAt, nodeAt } from "./entries";
import { isNullNext, writeNested } from "./nested";
import { put } from "./number-text";

/** Writes `count` nulls from `out` on, and the address of each from `index` on. */
function writeNulls(out: usize, index: usize, count: usize): void {
  for (let done: usize = 0; done < count; done += VECTOR) v128.store(out + done, splat(L.TAG_NULL));
  for (let done: usize = 0; done < count; done += VECTOR / WORD) {
    v128.store(index + done * WORD, i32x4.add(i32x4.splat(i32(out + done)), i32x4(0, 1, 2, 3)));
  }
}

export function writeNestedField(assembly: RowAssembly, column: ColumnPart, out: usize): usize {
  const isNull = isNullNext(column);
  const end = writeNested(assembly, column, 0, put(out, isNull ? L.TAG_NULL : L.TAG_JSON));
  if (end === FAILED) return FAILED;
  for (let at = column.leaves; at < column.leavesEnd; at += offsetof<Entries>()) {
    const leaf = entriesAt(at);
    if (leaf.next < leaf.count && wordAt(leaf.repetitions, leaf.next) !== 0) return fail(assembly, P.FAULT_LEVELS);
  }
  return isNull ? out + 1 : end;
}

function isFlat(column: ColumnPart): boolean {
  return column.kind === NODE_LEAF;
}

/** Notes where every leaf stands, and returns whether all columns are flat. */
function begin(assembly: RowAssembly): boolean {
  for (let at = assembly.leaves; at < assembly.leavesEnd; at += offsetof<Entries>()) {
    entriesAt(at).first = entriesAt(at).next;
  }
  let areFlat = true;
  for (let at = assembly.columns; at !== 0; at = nodeAt(at).sibling) {
    const column = nodeAt(at);
    const leaf = entriesAt(column.leaves);
    column.firstCell = cellAt(leaf.cells, leaf.next);
    column.distanceMask = column.isConstant ? 0 : usize.MAX_VALUE;
    areFlat = areFlat && isFlat(column);
  }
  return areFlat;
}

/** Moves the flat columns past `rows` rows, or after a fault moves the others back. */
function finish(assembly: RowAssembly, rows: u32): void {
  for (let at = assembly.columns; at !== 0; at = nodeAt(at).sibling) {
    const column = nodeAt(at);
    if (isFlat(column) && !column.isConstant) entriesAt(column.leaves).next += rows;
  }
  if (assembly.fault === P.FAULT_NONE) return;
  for (let at = assembly.leaves; at < assembly.leavesEnd; at += offsetof<Entries>()) {
    entriesAt(at).next = entriesAt(at).first;
  }
}

function writeFlatField(assembly: RowAssembly, column: ColumnPart, row: u32, out: usize): usize {
  const cell = column.firstCell + (cellAt(0, row) & column.distanceMask);
  const tag = tagOfCell(cell);
  const start = startOfCell(cell);
  const size = sizeOfCell(cell);
  if (tag === P.CELL_INVALID) return fail(assembly, P.FAULT_INVALID_VALUE);
  v128.store(put(out, L.FIRST_TAG + tag), v128.load(start));
  if (!hasRoom(assembly, out, size)) return fail(assembly, P.FAULT_NO_ROOM);
  return size <= VECTOR ? out + 1 + size : copyWide(out + 1, start, size);
}

function writeRows(assembly: RowAssembly, index: usize, first: u32, rows: u32, areFlat: boolean): u32 {
  let out = assembly.out;
  let row: u32 = 0;
  for (; row < rows && out < assembly.enough; row++) {
    setWord(index, L.ROW_FLAGS, usize((((first + row) * assembly.rowBytes) << L.ROW_DISTANCE_SHIFT) | L.ROW_IRREGULAR));
    // From here on, the index holds the address of each tag, and then the end of the row.
    index += usize(L.ROW_BEFORE) * WORD;
    for (let at = assembly.columns; at !== 0; at = nodeAt(at).sibling) {
      const column = nodeAt(at);
      const nulls = column.nullsBefore;
      if (nulls > 0) {
        writeNulls(out, index, nulls);
        out += nulls;
        index += nulls * WORD;
      }
      setWord(index, 0, out);
      index += WORD;
      out =
        areFlat || isFlat(column)
          ? writeFlatField(assembly, column, row, out)
          : writeNestedField(assembly, column, out);
      if (out === FAILED) {
        assembly.faultyColumn = at;
        return row;
      }
    }
    writeNulls(out, index, assembly.nullsAfter);
    out += assembly.nullsAfter;
    index += assembly.nullsAfter * WORD;
    setWord(index, 0, out);
    index += WORD;
  }
  assembly.out = out;
  return row;
}

/** A copy of the loop that calls no function, so that its variables stay in registers. */
export function writeFlatRows(assembly: RowAssembly, index: usize, first: u32, rows: u32): u32 {
  return inline.always(writeRows(assembly, index, first, rows, true));
}

/**
 * Writes up to `rows` rows, which every leaf must hold whole, and returns how many. The first is number `first` of
 * its batch. After a fault, all leaves are back where they were, and the result is the faulty row's number.
 */
export function assembleRows(assembly: RowAssembly, index: usize, first: u32, rows: u32): u32 {
  assembly.fault = P.FAULT_NONE;
  const done = begin(assembly)
    ? writeFlatRows(assembly, index, first, rows)
    : writeRows(assembly, index, first, rows, false);
  finish(assembly, done);
  return done;
}

/** Drops the next `rows` rows of a leaf, which must hold them whole. */
export function dropRows(leaf: Entries, rows: i32): void {
  let next = leaf.next;
  for (; rows > 0; rows--) {
    next++;
    while (next < leaf.count && wordAt(leaf.repetitions, next) !== 0) next++;
  }
  leaf.next = next;
}
