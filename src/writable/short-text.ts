/** Up to this many bytes, a loop in JavaScript beats a call into Node. */
const SHORT = 24;
export const FIRST_NON_ASCII = 0x80;

/** Caches the last text decoded for each length, with its character codes, since sorted keys often repeat. */
const LAST = Array.from({ length: SHORT + 1 }, (_, length) => ({
  codes: new Array<number>(length).fill(0),
  text: "\0".repeat(length),
  encoding: "utf8",
}));

/** Encodings that are read in place. Any other is converted to UTF-8 first. */
export type NativeEncoding = "utf8" | "latin1";

/**
 * `bytes.toString`, quicker for the short texts that most keys and fields are. The result is never a slice of
 * a longer string, so keeping it keeps nothing else alive.
 */
export function decodeText(bytes: Buffer, start: number, end: number, encoding: NativeEncoding): string {
  const length = end - start;
  if (length > SHORT) return bytes.toString(encoding, start, end);
  const last = LAST[length];
  const { codes } = last;
  let allBits = 0;
  let changedBits = 0;
  for (let i = 0; i < length; i++) {
    const code = bytes[start + i];
    allBits |= code;
    changedBits |= code ^ codes[i];
    codes[i] = code;
  }
  if (changedBits === 0 && encoding === last.encoding) return last.text;
  const isBytewise = allBits < FIRST_NON_ASCII || encoding === "latin1";
  last.text = isBytewise ? String.fromCharCode.apply(null, codes) : bytes.toString(encoding, start, end);
  last.encoding = encoding;
  return last.text;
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
