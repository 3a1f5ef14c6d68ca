// Writes a nested value as JSON, from the entries of its leaves. The first leaf decides what is null and where a list
// ends, and every other leaf must agree. Each function returns the end of its text, or FAILED.
import { byteAt, copyWide, VECTOR, wordAt } from "../common/bytes";
import { writeEscape } from "../json/encode";
import { COLON, NULL_WORD, specialBytes } from "../json/tokens";
import { COMMA, QUOTE } from "../layout";
import { NODE_LEAF, NODE_MAP, NODE_STRUCT } from "../parquet-layout";
import * as P from "../parquet-read-layout";
import { FAILED, fail, hasRoom, RowAssembly } from "./assembly";
import { cellAt, sizeOfCell, startOfCell, tagOfCell } from "./cells";
import { ColumnPart, Entries, entriesAt, nodeAt } from "./entries";
import { put } from "./number-text";

const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

function writeString(assembly: RowAssembly, out: usize, at: usize, end: usize): usize {
  out = put(out, QUOTE);
  while (at < end) {
    if (!hasRoom(assembly, out, 0)) return fail(assembly, P.FAULT_NO_ROOM);
    const bytes = v128.load(at);
    const special = i8x16.bitmask(specialBytes(bytes));
    const plain = min(usize(ctz(special | (1 << i32(VECTOR)))), end - at);
    v128.store(out, bytes);
    out += plain;
    at += plain;
    if (plain < VECTOR && at < end) out = writeEscape(out, byteAt(at++));
  }
  return put(out, QUOTE);
}

/** Takes one entry from each leaf of a node. Fails unless all have these levels. */
function takeEntries(node: ColumnPart, repetition: usize, definition: usize): boolean {
  for (let at = node.leaves; at < node.leavesEnd; at += offsetof<Entries>()) {
    const leaf = entriesAt(at);
    const entry = leaf.next++;
    if (entry >= leaf.count) return false;
    if (wordAt(leaf.repetitions, entry) !== repetition || wordAt(leaf.definitions, entry) !== definition) return false;
  }
  return true;
}

/** The definition level of a node's next entry. Past the last entry it is arbitrary, and `takeEntries` fails. */
function nextDefinition(node: ColumnPart): usize {
  const leaf = entriesAt(node.leaves);
  return wordAt(leaf.definitions, leaf.next);
}

export function isNullNext(node: ColumnPart): boolean {
  return node.isOptional && nextDefinition(node) < node.definition;
}

function writeLeaf(assembly: RowAssembly, node: ColumnPart, repetition: usize, out: usize): usize {
  const leaf = entriesAt(node.leaves);
  const cell = cellAt(leaf.cells, leaf.next);
  if (!takeEntries(node, repetition, node.definition)) return fail(assembly, P.FAULT_LEVELS);
  const start = startOfCell(cell);
  if (tagOfCell(cell) === P.CELL_STRING) return writeString(assembly, out, start, start + sizeOfCell(cell));
  if (tagOfCell(cell) !== P.CELL_JSON) return fail(assembly, P.FAULT_INVALID_VALUE);
  if (!hasRoom(assembly, out, sizeOfCell(cell))) return fail(assembly, P.FAULT_NO_ROOM);
  return copyWide(out, start, sizeOfCell(cell));
}

function writeStruct(assembly: RowAssembly, node: ColumnPart, repetition: usize, out: usize): usize {
  for (let at = node.child; at !== 0; at = nodeAt(at).sibling) {
    const field = nodeAt(at);
    if (!hasRoom(assembly, out, field.labelSize)) return fail(assembly, P.FAULT_NO_ROOM);
    out = copyWide(put(out, at === node.child ? OPEN_OBJECT : COMMA), field.label, field.labelSize);
    out = writeNested(assembly, field, repetition, out);
    if (out === FAILED) return FAILED;
  }
  return put(out, CLOSE_OBJECT);
}

/** A key that is not a string becomes a string of its JSON. */
function writeKey(assembly: RowAssembly, key: ColumnPart, repetition: usize, out: usize): usize {
  if (isNullNext(key)) return fail(assembly, P.FAULT_NULL_KEY);
  const end = writeNested(assembly, key, repetition, out);
  if (end === FAILED || byteAt(out) === QUOTE) return end;
  const quotedEnd = writeString(assembly, end, out, end);
  if (quotedEnd === FAILED) return FAILED;
  memory.copy(out, end, quotedEnd - end);
  return out + quotedEnd - end;
}

function writeMapEntry(assembly: RowAssembly, key: ColumnPart, repetition: usize, out: usize): usize {
  out = writeKey(assembly, key, repetition, out);
  return out === FAILED ? FAILED : writeNested(assembly, nodeAt(key.sibling), repetition, put(out, COLON));
}

function writeCollection(assembly: RowAssembly, node: ColumnPart, repetition: usize, out: usize): usize {
  const isMap = node.kind === NODE_MAP;
  const child = nodeAt(node.child);
  const leaf = entriesAt(node.leaves);
  out = put(out, isMap ? OPEN_OBJECT : OPEN_ARRAY);
  if (nextDefinition(node) <= node.definition) {
    if (!takeEntries(node, repetition, node.definition)) return fail(assembly, P.FAULT_LEVELS);
  } else {
    while (true) {
      out = isMap ? writeMapEntry(assembly, child, repetition, out) : writeNested(assembly, child, repetition, out);
      if (out === FAILED) return FAILED;
      repetition = node.repetition + 1;
      if (leaf.next === leaf.count || wordAt(leaf.repetitions, leaf.next) !== repetition) break;
      out = put(out, COMMA);
    }
  }
  return put(out, isMap ? CLOSE_OBJECT : CLOSE_ARRAY);
}

/** `repetition` is the level that the value's first entries must have. */
export function writeNested(assembly: RowAssembly, node: ColumnPart, repetition: usize, out: usize): usize {
  if (!hasRoom(assembly, out, 0)) return fail(assembly, P.FAULT_NO_ROOM);
  if (isNullNext(node)) {
    store<u32>(out, NULL_WORD);
    return takeEntries(node, repetition, node.definition - 1) ? out + 4 : fail(assembly, P.FAULT_LEVELS);
  }
  if (node.kind === NODE_LEAF) return writeLeaf(assembly, node, repetition, out);
  if (node.kind === NODE_STRUCT) out = writeStruct(assembly, node, repetition, out);
  else out = writeCollection(assembly, node, repetition, out);
  return hasRoom(assembly, out, 0) ? out : fail(assembly, P.FAULT_NO_ROOM);
}
