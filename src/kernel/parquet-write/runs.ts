// Parquet's hybrid encoding of small numbers, for levels and dictionary ids. It is a sequence of two kinds of run:
//
//   | varint: count * 2 | one number, in whole bytes |
//   | varint: groups * 2 + 1 | groups of 8 numbers of `bits` bits each, lowest first |

const GROUP: usize = 8;
/** Fewer equal numbers than this are packed, which is faster to read. */
const SHORTEST_REPEAT: usize = 32;

function writeVarint(out: usize, value: usize): usize {
  for (; value >= 0x80; value >>= 7) store<u8>(out++, value | 0x80);
  store<u8>(out, value);
  return out + 1;
}

/** Where the numbers from `at` on stop being equal. */
function repeatEnd<T>(at: usize, end: usize): usize {
  const first = load<T>(at);
  const firsts = v128.splat<T>(first);
  while (at + 16 <= end && !v128.any_true(v128.xor(v128.load(at), firsts))) at += 16;
  while (at < end && load<T>(at) === first) at += sizeof<T>();
  return at;
}

function startsRepeat<T>(at: usize, end: usize): boolean {
  const next = at + SHORTEST_REPEAT * sizeof<T>();
  return next <= end && load<T>(at) === load<T>(next - sizeof<T>()) && repeatEnd<T>(at, next) === next;
}

/** Packs whole groups of numbers of at most 28 bits. */
function packGroups<T>(at: usize, groups: usize, bits: u64, out: usize): usize {
  let pending: u64 = 0;
  let pendingBits: u64 = 0;
  for (const end = at + groups * GROUP * sizeof<T>(); at < end; at += 2 * sizeof<T>()) {
    pending |= (u64(load<T>(at)) | (u64(load<T>(at + sizeof<T>())) << bits)) << pendingBits;
    pendingBits += 2 * bits;
    store<u64>(out, pending);
    out += usize(pendingBits >> 3);
    pending >>= pendingBits & ~7;
    pendingBits &= 7;
  }
  return out;
}

/** Fills the last group with zeros. */
function pad<T>(end: usize): void {
  memory.fill(end, 0, GROUP * sizeof<T>());
}

function encodeRuns<T>(at: usize, count: usize, bits: i32, out: usize): usize {
  const end = at + count * sizeof<T>();
  pad<T>(end);
  while (at < end) {
    const start = at;
    while (at < end && !startsRepeat<T>(at, end)) at += GROUP * sizeof<T>();
    if (at > start) {
      const groups = (at - start) / (GROUP * sizeof<T>());
      out = packGroups<T>(start, groups, bits, writeVarint(out, groups * 2 + 1));
    } else {
      at = repeatEnd<T>(at, end);
      out = writeVarint(out, ((at - start) / sizeof<T>()) * 2);
      store<T>(out, load<T>(start));
      out += usize(bits + 7) >> 3;
    }
  }
  return out;
}

// These three return the end of what they wrote, and overwrite the 8 numbers after the last.

export function encodeLevels(bytes: usize, count: i32, bits: i32, out: usize): usize {
  return encodeRuns<u8>(bytes, count, bits, out);
}

export function encodeIds(words: usize, count: i32, bits: i32, out: usize): usize {
  return encodeRuns<u32>(words, count, bits, out);
}

/** The PLAIN encoding of booleans, from a byte for each. */
export function packBooleans(bytes: usize, count: i32, out: usize): usize {
  pad<u8>(bytes + count);
  return packGroups<u8>(bytes, (count + GROUP - 1) / GROUP, 1, out);
}
