import { decodeText, FIRST_NON_ASCII, type NativeEncoding } from "./short-text.ts";

/** V8 copies a slice up to this length. A longer slice refers to the whole string, and so keeps it alive. */
const LONGEST_COPIED_SLICE = 12;
/** A larger buffer holds a long record, which is not worth a copy for the sake of a few short fields. */
const LARGEST_DECODED_BUFFER = 2 ** 20;
const NON_ASCII_BITS = 0x80808080 | 0;

/** Makes strings from many parts of one buffer, by decoding it once and slicing the result. */
export class TextSlicer {
  /** One character for each byte. Empty until it is needed. */
  private text = "";
  private readonly view: DataView;
  private readonly isLatin1: boolean;
  private readonly bytes: Buffer;
  private readonly encoding: NativeEncoding;

  /** The bytes must not change. */
  constructor(bytes: Buffer, encoding: NativeEncoding) {
    this.bytes = bytes;
    this.encoding = encoding;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.isLatin1 = encoding === "latin1";
  }

  slice(start: number, end: number): string {
    if (end - start > LONGEST_COPIED_SLICE || !(this.isLatin1 || this.isAscii(start, end))) {
      return decodeText(this.bytes, start, end, this.encoding);
    }
    if (this.bytes.length > LARGEST_DECODED_BUFFER) return decodeText(this.bytes, start, end, this.encoding);
    if (this.text.length === 0) this.text = this.bytes.toString("latin1");
    return this.text.slice(start, end);
  }

  /** Tests 12 bytes as three words first, which is faster than a loop over the exact range. */
  private isAscii(start: number, end: number): boolean {
    const { view, bytes } = this;
    if (start + LONGEST_COPIED_SLICE > bytes.length) return false;
    if (((view.getInt32(start) | view.getInt32(start + 4) | view.getInt32(start + 8)) & NON_ASCII_BITS) === 0)
      return true;
    while (start < end && bytes[start] < FIRST_NON_ASCII) start++;
    return start === end;
  }
}
