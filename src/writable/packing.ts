// A short Text that the engine reads keeps its UTF-8 in four words, and becomes a string only if it is looked at.
// That makes passing it on several times quicker, and looking at it slower. So packing pauses where most are looked at.

/** Packing reads this many bytes, however short the text. */
export const PACKED_BYTES = 16;

const MOST_CREDIT = 256;
/** An unpacking undoes the gain of this many texts. */
const UNPACKING_COST = 2;
/** In texts. */
const PAUSE = 16384;

let credit = 0;

/** Whether to pack the text of `size` bytes that is being read. */
export function shouldPack(size: number): boolean {
  if (credit < MOST_CREDIT) credit++;
  return size <= PACKED_BYTES && credit > 0;
}

export function noteUnpacked(): void {
  credit = credit > UNPACKING_COST ? credit - UNPACKING_COST : -PAUSE;
}
