// Reads Parquet's hybrid of repeated and bit-packed runs, in which levels and dictionary indexes are stored.
//
//   repeated:  | count * 2, as a varint | the value, in whole bytes |
//   packed:    | count / 8 * 2 + 1, as a varint | the values, the lowest bit first |
import { byteAt, VECTOR, WORD, wordAt } from "../common/bytes";

const LONGEST_VARINT_BITS: u64 = 35;

@unmanaged
export class RunReader {
  /** The next run's header, and the end of all runs. */
  at: usize;
  end: usize;
  /** The bits of a value, up to 32. */
  width: u32;
  /** How many values the current run has left. */
  left: u32;
  isPacked: boolean;
  /** A repeated run's value. */
  value: u32;
  /** The address of a packed run's next value, in bits. */
  bit: u64;
}

function maskOf(width: u32): u32 {
  return u32((u64(1) << u64(width)) - 1);
}

function startRun(runs: RunReader): boolean {
  let header: u64 = 0;
  let at = runs.at;
  for (let shift: u64 = 0; ; shift += 7) {
    if (at >= runs.end || shift === LONGEST_VARINT_BITS) return false;
    header |= u64(byteAt(at) & 0x7f) << shift;
    if (byteAt(at++) < 0x80) break;
  }
  const width = u64(runs.width);
  const available = u64(runs.end - at);
  let count = header >> 1;
  let size = (width + 7) >> 3;
  runs.isPacked = (header & 1) !== 0;
  if (runs.isPacked) {
    // Some writers leave out the padding of the last run.
    size = min(count * width, available);
    count = width === 0 ? count * 8 : (size * 8) / width;
    runs.bit = u64(at) * 8;
  } else {
    if (size > available) return false;
    runs.value = load<u32>(at) & maskOf(u32(size) * 8);
  }
  runs.left = u32(min(count, u64(u32.MAX_VALUE)));
  runs.at = at + usize(size);
  return true;
}

/** Returns the greatest of the values. */
export function unpackBits(runs: RunReader, out: usize, end: usize): u32 {
  const width = u64(runs.width);
  const mask = maskOf(runs.width);
  let bit = runs.bit;
  let greatest: u32 = 0;
  for (; out < end; out += WORD) {
    const value = u32(load<u64>(usize(bit >> 3)) >> (bit & 7)) & mask;
    store<u32>(out, value);
    greatest = max(greatest, value);
    bit += width;
  }
  runs.bit = bit;
  return greatest;
}

/** Writes `count` values as words, and up to a vector more. Fails if the runs end or a value is not below `bound`. */
export function readRuns(runs: RunReader, out: usize, count: u32, bound: u32): boolean {
  while (count > 0) {
    while (runs.left === 0) if (!startRun(runs)) return false;
    const taken = min(count, runs.left);
    const end = out + usize(taken) * WORD;
    if (runs.isPacked) {
      if (unpackBits(runs, out, end) >= bound) return false;
    } else {
      if (runs.value >= bound) return false;
      const values = i32x4.splat(runs.value);
      for (; out < end; out += VECTOR) v128.store(out, values);
    }
    out = end;
    runs.left -= taken;
    count -= taken;
  }
  return true;
}

/** How many of `count` levels equal `level`. */
export function countLevels(levels: usize, count: i32, level: usize): i32 {
  const wanted = i32x4.splat(i32(level));
  let found = 0;
  let i = 0;
  for (; i + 4 <= count; i += 4) found += popcnt(i32x4.bitmask(i32x4.eq(v128.load(levels + usize(i) * WORD), wanted)));
  for (; i < count; i++) found += i32(wordAt(levels, i) === level);
  return found;
}
