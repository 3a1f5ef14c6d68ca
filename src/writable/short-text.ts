/** Up to this many bytes, a loop in JavaScript beats a call into Node. */
const SHORT = 24;
const FIRST_NON_ASCII = 0x80;

/** An argument list for `String.fromCharCode` of each length. */
const CODES: number[][] = Array.from({ length: SHORT + 1 }, (_, length) => new Array(length).fill(0));

/** Encodings that are read in place. Any other is converted to UTF-8 first. */
export type NativeEncoding = "utf8" | "latin1";

/**
 * `bytes.toString`, quicker for the short texts that most keys and fields are. The result is never a slice of
 * a longer string, so keeping it keeps nothing else alive.
 */
export function decodeText(bytes: Buffer, start: number, end: number, encoding: NativeEncoding): string {
  const length = end - start;
  if (length <= SHORT) {
    const codes = CODES[length];
    let allBits = 0;
    for (let i = 0; i < length; i++) {
      codes[i] = bytes[start + i];
      allBits |= codes[i];
    }
    if (allBits < FIRST_NON_ASCII || encoding === "latin1") return String.fromCharCode.apply(null, codes);
  }
  return bytes.toString(encoding, start, end);
}

/** The most bytes that one UTF-16 unit of a string takes in UTF-8. */
export const MAX_BYTES_PER_UNIT = 3;

/** Writes `text` as UTF-8 at `at`, where there must be room, and returns where it ends. */
export function encodeText(text: string, bytes: Buffer, at: number): number {
  const length = text.length;
  if (length > SHORT) return at + bytes.write(text, at);
  let end = at;
  for (let i = 0; i < length; i++) {
    const code = text.charCodeAt(i);
    if (code < FIRST_NON_ASCII) bytes[end++] = code;
    else if (code < 0x800) {
      bytes[end++] = 0xc0 | (code >> 6);
      bytes[end++] = 0x80 | (code & 0x3f);
    } else return at + bytes.write(text, at);
  }
  return end;
}
