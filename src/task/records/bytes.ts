// Loops over the few bytes of a key or a value, for which a call into Node costs more than the work.

const SHORT = 48;

export function copyBytes(from: Uint8Array, start: number, end: number, to: Uint8Array, at: number): void {
  if (end - start > SHORT) to.set(from.subarray(start, end), at);
  else for (let i = start; i < end; i++) to[at++] = from[i];
}

/** Unsigned order, a prefix first. */
export function compareBytes(
  a: Uint8Array,
  aStart: number,
  aEnd: number,
  b: Uint8Array,
  bStart: number,
  bEnd: number,
): number {
  const shared = Math.min(aEnd - aStart, bEnd - bStart);
  for (let i = 0; i < shared; i++) {
    const difference = a[aStart + i] - b[bStart + i];
    if (difference !== 0) return difference;
  }
  return aEnd - aStart - (bEnd - bStart);
}

// A size in a run takes 7 bits a byte, lowest first, with the top bit set on all bytes but the last.
const MORE = 0x80;
export const LONGEST_SIZE = 5;

export function sizeLength(size: number): number {
  return size < MORE ? 1 : Math.ceil((32 - Math.clz32(size)) / 7);
}

/** Returns where the size ends. */
export function putSize(bytes: Uint8Array, at: number, size: number): number {
  for (; size >= MORE; size >>>= 7) bytes[at++] = size | MORE;
  bytes[at] = size;
  return at + 1;
}

/** It takes `sizeLength` of the result. */
export function getSize(bytes: Uint8Array, at: number): number {
  let size = bytes[at] & ~MORE;
  for (let shift = 7; bytes[at++] & MORE; shift += 7) size |= (bytes[at] & ~MORE) << shift;
  return size;
}
