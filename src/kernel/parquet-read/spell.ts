// Turns cells of stored bytes into cells of text, in the forms that format/parquet/value-kind.ts lists.
import { byteAt, isAscii } from "../common/bytes";
import { ZERO } from "../json/tokens";
import * as P from "../parquet-read-layout";
import { isUtf8, writeBase64, writeUuid } from "./bytes-text";
import { cellAt, setCell, sizeOfCell, startOfCell } from "./cells";
import { writeAnyFloat, writeShortDouble } from "./float-text";
import { EIGHT_DIGITS, put, writeLongDecimal, writeScaled, writeShort, writeUnsigned } from "./number-text";
import {
  SECONDS_PER_DAY,
  writeDate,
  writeInt96,
  writeInterval,
  writeTime,
  writeTimestamp,
  writeWideTimestamp,
} from "./time-text";

const LETTER_Z = 0x5a;
// These spell their names in ASCII, the first letter lowest.
const TRUE: u64 = 0x65757274;
const FALSE: u64 = 0x65736c6166;
/** Returned in place of a text's end. */
const INVALID: usize = 0;

@unmanaged
export class Spelling {
  /** A SPELL_ constant. */
  method: i32;
  /** A decimal's digits after the point. */
  scale: usize;
  ticksPerSecond: u32;
  isUtc: boolean;
  /** For floats, the table of powers of ten. */
  powers: usize;
}

function signedAt(at: usize, size: usize): i64 {
  return size === 8 ? load<i64>(at) : i64(load<i32>(at));
}

function writeMoment(spelling: Spelling, out: usize, at: usize, size: usize): usize {
  const ticksPerSecond = i64(spelling.ticksPerSecond);
  const ticks = signedAt(at, size);
  if (spelling.method === P.SPELL_TIME) {
    const isInDay = u64(ticks) <= u64(ticksPerSecond * SECONDS_PER_DAY);
    out = isInDay ? writeTime(out, u64(ticks), u64(ticksPerSecond)) : INVALID;
  } else out = size === 8 ? writeTimestamp(out, 0, ticks, ticksPerSecond) : writeWideTimestamp(out, at, ticksPerSecond);
  return spelling.isUtc && out !== INVALID ? put(out, LETTER_Z) : out;
}

function writeValue(spelling: Spelling, out: usize, at: usize, size: usize): usize {
  switch (spelling.method) {
    case P.SPELL_BOOLEAN:
      store<u64>(out, select(TRUE, FALSE, byteAt(at) !== 0));
      return out + 5 - usize(byteAt(at) !== 0);
    case P.SPELL_UNSIGNED:
      return writeUnsigned(out, size === 8 ? load<u64>(at) : u64(load<u32>(at)));
    case P.SPELL_LONG_DECIMAL:
      return size - 1 < usize(P.LONGEST_DECIMAL) ? writeLongDecimal(out, at, size, spelling.scale) : INVALID;
    case P.SPELL_DATE:
      return writeDate(out, signedAt(at, size));
    case P.SPELL_INT96:
      return writeInt96(out, at);
    case P.SPELL_INTERVAL:
      return writeInterval(out, at);
    case P.SPELL_UUID:
      return writeUuid(out, at);
    case P.SPELL_BASE64:
      return writeBase64(out, at, at + size);
    default:
      return writeMoment(spelling, out, at, size);
  }
}

export function checkStrings(cells: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    const start = startOfCell(cellAt(cells, i));
    const end = start + sizeOfCell(cellAt(cells, i));
    if (!isAscii(start, end) && !isUtf8(start, end)) setCell(cellAt(cells, i), 0, 0, P.CELL_INVALID);
  }
}

export function spellSigned(cells: usize, count: i32, out: usize, scale: usize): usize {
  for (let i = 0; i < count; i++) {
    const cell = cellAt(cells, i);
    const value = signedAt(startOfCell(cell), sizeOfCell(cell));
    const isShort = scale === 0 && u64(value) < EIGHT_DIGITS;
    const end = isShort ? writeShort(out, u32(value)) : writeScaled(out, value, scale);
    setCell(cell, out, end - out, P.CELL_JSON);
    out = end;
  }
  return out;
}

export function spellFloats(cells: usize, count: i32, out: usize, powers: usize): usize {
  for (let i = 0; i < count; i++) {
    const cell = cellAt(cells, i);
    let end = sizeOfCell(cell) === 8 ? inline.always(writeShortDouble(out, load<f64>(startOfCell(cell)))) : 0;
    let tag = P.CELL_JSON;
    if (end === 0) {
      end = writeAnyFloat(out, startOfCell(cell), sizeOfCell(cell), powers);
      // JSON has no NaN or Infinity, which end in a letter.
      if (byteAt(end - 1) > ZERO + 9) tag = P.CELL_STRING;
    }
    setCell(cell, out, end - out, tag);
    out = end;
  }
  return out;
}

/** Writes the texts from `out` on, and returns their end. A string is its own text. */
export function spellCells(spelling: Spelling, cells: usize, count: i32, out: usize): usize {
  const method = spelling.method;
  if (method === P.SPELL_SIGNED) return spellSigned(cells, count, out, spelling.scale);
  if (method === P.SPELL_FLOAT) return spellFloats(cells, count, out, spelling.powers);
  if (method === P.SPELL_STRING) {
    checkStrings(cells, count);
    return out;
  }
  const isJson = method === P.SPELL_BOOLEAN || method === P.SPELL_UNSIGNED || method === P.SPELL_LONG_DECIMAL;
  for (let i = 0; i < count; i++) {
    const cell = cellAt(cells, i);
    const end = writeValue(spelling, out, startOfCell(cell), sizeOfCell(cell));
    if (end === INVALID) setCell(cell, 0, 0, P.CELL_INVALID);
    else setCell(cell, out, end - out, isJson ? P.CELL_JSON : P.CELL_STRING);
    out = max(out, end);
  }
  return out;
}
