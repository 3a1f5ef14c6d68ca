import { maskOf } from "../common/bytes";
import { CR, LF } from "../layout";

const BLOCK: usize = 64;

/** The line breaks in [at, end), where CR with LF is one. `followsCr` says whether the byte before them is a CR. */
export function countLineBreaks(at: usize, end: usize, followsCr: bool): i32 {
  let count: i32 = 0;
  for (let carry = u64(followsCr); at < end; at += BLOCK) {
    const returns = maskOf(at, i8x16.splat(i8(CR)));
    const breaks = returns | (maskOf(at, i8x16.splat(i8(LF))) & ~((returns << 1) | carry));
    count += i32(popcnt(end - at < BLOCK ? breaks & ((u64(1) << u64(end - at)) - 1) : breaks));
    carry = returns >> 63;
  }
  return count;
}
