// Puts the columns' entries together as tagged rows, with their index (layout.ts).
import { copyWide, setWord, splat, VECTOR, WORD, wordAt } from "../common/bytes";
import * as L from "../layout";
import * as P from "../parquet-read-layout";
import { FAILED, fail, hasRoom, RowAssembly } from "./assembly";
import { cellAt, sizeOfCell, startOfCell, tagOfCell } from "./cells";
import { Entries, entriesAt, nodeAt, ShapeNode } from "./entries";
import { isNullNext, writeNested } from "./nested";
import { put } from "./number-text";

/** Writes `count` nulls from `out` on, and the address of each from `index` on. */
function writeNulls(out: usize, index: usize, count: usize): void {
  for (let done: usize = 0; done < count; done += VECTOR) v128.store(out + done, splat(L.TAG_NULL));
  for (let done: usize = 0; done < count; done += VECTOR / WORD) {
    v128.store(index + done * WORD, i32x4.add(i32x4.splat(i32(out + done)), i32x4(0, 1, 2, 3)));
  }
}

function writeFlatField(assembly: RowAssembly, column: ShapeNode, out: usize): usize {
  const leaf = entriesAt(column.leaves);
  const cell = cellAt(leaf.cells, leaf.next);
  leaf.next += i32(!column.isConstant);
  const tag = tagOfCell(cell);
  if (tag === P.CELL_INVALID) return fail(assembly, P.FAULT_INVALID_VALUE);
  if (!hasRoom(assembly, out, sizeOfCell(cell))) return fail(assembly, P.FAULT_NO_ROOM);
  return copyWide(put(out, L.FIRST_TAG + tag), startOfCell(cell), sizeOfCell(cell));
}

export function writeNestedField(assembly: RowAssembly, column: ShapeNode, out: usize): usize {
  const isNull = isNullNext(column);
  const end = writeNested(assembly, column, 0, put(out, isNull ? L.TAG_NULL : L.TAG_JSON));
  if (end === FAILED) return FAILED;
  for (let at = column.leaves; at < column.leavesEnd; at += offsetof<Entries>()) {
    const leaf = entriesAt(at);
    if (leaf.next < leaf.count && wordAt(leaf.repetitions, leaf.next) !== 0) return fail(assembly, P.FAULT_LEVELS);
  }
  return isNull ? out + 1 : end;
}

/**
 * Writes up to `rows` rows, which every leaf must hold whole, and returns how many. The first is number `first` of
 * its batch. After a fault, all leaves are back where they were, and the result is the faulty row's number.
 */
export function assembleRows(assembly: RowAssembly, index: usize, first: u32, rows: u32): u32 {
  for (let at = assembly.leaves; at < assembly.leavesEnd; at += offsetof<Entries>()) {
    entriesAt(at).first = entriesAt(at).next;
  }
  assembly.fault = P.FAULT_NONE;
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
        column.kind === P.NODE_LEAF ? writeFlatField(assembly, column, out) : writeNestedField(assembly, column, out);
      if (out === FAILED) {
        undo(assembly, at);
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

function undo(assembly: RowAssembly, faultyColumn: usize): void {
  assembly.faultyColumn = faultyColumn;
  for (let at = assembly.leaves; at < assembly.leavesEnd; at += offsetof<Entries>()) {
    entriesAt(at).next = entriesAt(at).first;
  }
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
