// Splits nested values into the texts and levels of their leaves. A value is compact JSON of its column's shape, with
// a struct's fields in their order, and `\u` only for control characters. Our own code writes it, so it is not checked.
import { anyOf, byteAt, CASE_BIT, copyExact, splat, VECTOR } from "../common/bytes";
import { keyEnd } from "../common/keys";
import { BACKSLASH, COMMA, CR, KEY_BYTES, LF, QUOTE, TAB } from "../layout";
import { NODE_LEAF, NODE_LIST, NODE_MAP, NODE_STRUCT } from "../parquet-layout";
import { hexDigit } from "./parse";

const CLOSE_BRACKET = 0x5d;
const CLOSE_BRACE = 0x7d;
const LETTER_N = 0x6e;
const LETTER_U = 0x75;
const NULL_SIZE: usize = 4;
const UNICODE_ESCAPE_SIZE: usize = 6;

/** One part of a column's shape. The last five fields are for a leaf. */
@unmanaged
export class ShredNode {
  /** A NODE_ constant. */
  is: i32;
  /** These two are as in format/parquet/shape.ts. */
  definition: i32;
  repetition: i32;
  /** The first part inside this, and the next part beside this, or 0. */
  child: usize;
  sibling: usize;
  /** Where the next text goes. */
  end: usize;
  /** The addresses of a byte for each entry. They are 0 in the first pass, which only counts and measures. */
  definitions: usize;
  repetitions: usize;
  entries: usize;
  count: i32;
}

function nodeAt(address: usize): ShredNode {
  return changetype<ShredNode>(address);
}

function addEntry(leaf: ShredNode, definition: i32, repetition: i32): void {
  const entry = leaf.entries++;
  if (!leaf.definitions) return;
  store<u8>(leaf.definitions + entry, definition);
  store<u8>(leaf.repetitions + entry, repetition);
}

/** Gives each leaf of a null or empty part an entry without a text. */
function addAbsent(node: ShredNode, definition: i32, repetition: i32): void {
  if (node.is === NODE_LEAF) addEntry(node, definition, repetition);
  for (let child = node.child; child; child = nodeAt(child).sibling) addAbsent(nodeAt(child), definition, repetition);
}

function findAny(at: usize, a: i32, b: i32, c: i32): usize {
  let found = 0;
  for (; !found; at += VECTOR) found = i8x16.bitmask(anyOf(v128.load(at), splat(a), splat(b), splat(c)));
  return at - VECTOR + usize(ctz(found));
}

function plainEnd(at: usize): usize {
  return findAny(at, QUOTE, BACKSLASH, BACKSLASH);
}

/** The closing quote of the string whose text starts at `at`. */
function closingQuote(at: usize): usize {
  at = plainEnd(at);
  while (byteAt(at) !== QUOTE) at = plainEnd(at + 2);
  return at;
}

/** The byte that the escape at `at` stands for. */
function escapedByte(at: usize): i32 {
  const letter = byteAt(at + 1);
  if (letter === LETTER_U) return hexDigit(at + 4) * 16 + hexDigit(at + 5);
  if (letter === LETTER_N) return LF;
  // The other letters are t, r, b and f.
  return letter === 0x74 ? TAB : letter === 0x72 ? CR : letter === 0x62 ? 8 : letter === 0x66 ? 12 : letter;
}

/** Copies a string's text without its escapes, and returns its end. */
function copyUnescaped(out: usize, at: usize): usize {
  let stop = plainEnd(at);
  for (; byteAt(stop) !== QUOTE; stop = plainEnd(at)) {
    out = copyExact(out, at, stop - at);
    store<u8>(out++, escapedByte(stop));
    at = stop + (byteAt(stop + 1) === LETTER_U ? UNICODE_ESCAPE_SIZE : 2);
  }
  return copyExact(out, at, stop - at);
}

function shredLeaf(leaf: ShredNode, at: usize, repetition: i32): usize {
  const isString = byteAt(at) === QUOTE;
  const end = isString ? closingQuote(at + 1) + 1 : findAny(at, COMMA, CLOSE_BRACKET, CLOSE_BRACE);
  const text = leaf.end + KEY_BYTES;
  if (leaf.definitions) {
    leaf.end = isString ? copyUnescaped(text, at + 1) : copyExact(text, at, end - at);
    store<u32>(text - KEY_BYTES, leaf.end - text);
  } else leaf.end = text + end - at;
  leaf.count++;
  addEntry(leaf, leaf.definition, repetition);
  return end;
}

/** Reads a map's key and its colon. A nested key is JSON within a string, which is unescaped into `scratch`. */
function shredKey(key: ShredNode, at: usize, repetition: i32, scratch: usize): usize {
  if (key.is === NODE_LEAF) return shredLeaf(key, at, repetition) + 1;
  shredValue(key, scratch, repetition, copyUnescaped(scratch, at + 1));
  return closingQuote(at + 1) + 2;
}

/** Returns the end of the value at `at`. `repetition` is the level of its first entry in each leaf. */
function shredValue(node: ShredNode, at: usize, repetition: i32, scratch: usize): usize {
  if (byteAt(at) === LETTER_N) {
    addAbsent(node, node.definition - 1, repetition);
    return at + NULL_SIZE;
  }
  if (node.is === NODE_LEAF) return shredLeaf(node, at, repetition);
  if (node.is === NODE_STRUCT) {
    for (let field = node.child; field; field = nodeAt(field).sibling)
      at = shredValue(nodeAt(field), closingQuote(at + 2) + 2, repetition, scratch);
    return at + 1;
  }
  // A closing bracket and a closing brace differ only in this bit.
  if ((byteAt(at + 1) | CASE_BIT) === CLOSE_BRACE) {
    addAbsent(node, node.definition, repetition);
    return at + 2;
  }
  const first = nodeAt(node.child);
  do {
    at++;
    if (node.is === NODE_MAP) at = shredKey(first, at, repetition, scratch);
    at = shredValue(node.is === NODE_LIST ? first : nodeAt(first.sibling), at, repetition, scratch);
    repetition = node.repetition + 1;
  } while (byteAt(at) === COMMA);
  return at + 1;
}

/** `levels` has a byte for each row, which is 0 if it is null and so has no text. */
export function shredColumn(root: ShredNode, text: usize, levels: usize, rows: i32, scratch: usize): void {
  for (const end = levels + usize(rows); levels < end; levels++) {
    if (!byteAt(levels)) addAbsent(root, 0, 0);
    else {
      shredValue(root, text + KEY_BYTES, 0, scratch);
      text = keyEnd(text);
    }
  }
}
