// Turns the kernel's keys back into text. kernel/join-layout.ts and kernel/join/number-key.ts define the encoding.
import { isAscii } from "node:buffer";
import * as J from "../../kernel/join-layout.ts";

/** Beyond this many zeros, a number is written with an exponent. */
const MAX_ZEROS = 20;

function decimal(digits: string, power: number): string {
  if (power > digits.length + MAX_ZEROS || power < -MAX_ZEROS) return `0.${digits}e${power}`;
  if (power <= 0) return `0.${"0".repeat(-power)}${digits}`;
  return power >= digits.length ? digits.padEnd(power, "0") : `${digits.slice(0, power)}.${digits.slice(power)}`;
}

function numberText(part: Buffer): string {
  if (part[0] === J.NUMBER_ZERO) return "0";
  const isNegative = part[0] === J.NUMBER_NEGATIVE;
  const plain = isNegative ? Buffer.from(part.subarray(0, -1).map((byte) => ~byte)) : part;
  if (plain.length <= J.NUMBER_HEAD_BYTES) return "";
  const power = plain.readInt32BE(1) - J.NUMBER_POWER_BIAS;
  return (isNegative ? "-" : "") + decimal(plain.toString("latin1", J.NUMBER_HEAD_BYTES), power);
}

/** Whether the key is incomplete: the kernel reports only the start of a long key, and a hash. */
export function isTruncated(key: string): boolean {
  return key.length >= J.LONGEST_REPORTED_KEY;
}

/** Decodes keys, given as Latin-1, into their parts. It takes many at once, since a buffer per key would be slow. */
export function partsOfKeys(keys: string[]): string[][] {
  const bytes = Buffer.from(keys.join(""), "latin1");
  const text = Buffer.from(bytes);
  for (let at = 0; at < text.length; at++) text[at]--;
  const ascii = isAscii(bytes) && text.toString("latin1");
  let base = 0;
  return keys.map((key) => {
    // ASCII keys need no decoding. Subtracting 1 from each byte has turned the 0 that ends a part into 255.
    if (ascii && key.endsWith("\0")) {
      base += key.length;
      return ascii.slice(base - key.length, base - 1).split("\xff");
    }
    const parts: string[] = [];
    for (let start = 0; start < key.length; ) {
      const lead = key.charCodeAt(start);
      // A number's power may hold the byte that ends a part.
      const mark = key.indexOf(
        "\0",
        lead === J.NUMBER_NEGATIVE || lead === J.NUMBER_POSITIVE ? start + J.NUMBER_HEAD_BYTES : start,
      );
      const end = mark < 0 ? key.length : mark;
      parts.push(
        lead >= J.NUMBER_NEGATIVE
          ? numberText(bytes.subarray(base + start, base + end))
          : text.toString("utf8", base + start, base + end),
      );
      start = end + 1;
    }
    base += key.length;
    return parts;
  });
}

export function keyParts(key: string): string[] {
  return partsOfKeys([isTruncated(key) ? key.slice(0, J.KEPT_OF_LONG_KEY) : key])[0];
}
