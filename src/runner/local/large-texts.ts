// The heap guard cannot stop a thread inside one call into V8, and such a call aborts the whole process once it needs
// four times the heap. Loading a table takes just such calls, so they are checked before they start.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { resourceLimits } from "node:worker_threads";
import { MB } from "../../errors/sizes.ts";
import { HEAP_FULL_EXIT } from "./heap-guard.ts";

/** A parsed value takes 8 bytes at the least, and seldom over 40. So what passes fits in four times the heap. */
const BYTES_PER_VALUE = 12;
/** The most bytes in a file for each byte that its text takes in the heap. */
const FILE_BYTES_PER_HEAP_BYTE = 2;

/** Counts up to `most` keys and values. */
function countJsonValues(text: string, most: number): number {
  let count = 0;
  let isInString = false;
  for (let at = 0; at < text.length && count < most; at++) {
    const char = text[at];
    if (char === '"') isInString = !isInString;
    else if (char === "\\") at++;
    else if (!isInString && (char === "," || char === ":" || char === "[" || char === "{")) count++;
  }
  return count;
}

/** Counts up to `most` of the pieces that `text.split(separator)` would give. */
function countPieces(text: string, separator: unknown, most: number): number {
  if (typeof separator !== "string" && !(separator instanceof RegExp)) return 1;
  const pattern =
    typeof separator === "string"
      ? new RegExp(RegExp.escape(separator), "g")
      : new RegExp(separator, `${separator.flags.replace(/[gy]/g, "")}g`);
  let count = 1;
  for (const matches = text.matchAll(pattern); count < most && !matches.next().done; ) count++;
  return count;
}

/** Makes this thread exit as if its heap were full, when it is about to read or parse a text that cannot fit. */
export function guardLargeTexts(): void {
  const heapBytes = (resourceLimits.maxOldGenerationSizeMb as number) * MB;
  /** A text up to this long fits even if every character is a value. */
  const safeLength = Math.floor(heapBytes / (1 + BYTES_PER_VALUE));
  const { parse } = JSON;
  const { split } = String.prototype;
  const { readFileSync } = fs;

  function exitIfTooLarge(text: string, countValues: (most: number) => number): void {
    const room = (heapBytes - text.length) / BYTES_PER_VALUE;
    if (countValues(room) >= room) process.exit(HEAP_FULL_EXIT);
  }

  function checkJson(text: string): void {
    exitIfTooLarge(text, (most) => countJsonValues(text, most));
  }

  function checkPieces(text: string, separator: unknown, limit = Number.POSITIVE_INFINITY): void {
    exitIfTooLarge(text, (most) => countPieces(text, separator, Math.min(most, limit)));
  }

  JSON.parse = (given, reviver) => {
    // A Buffer is parsed as its text.
    const text = `${given}`;
    if (text.length > safeLength) checkJson(text);
    return parse(text, reviver);
  };

  String.prototype.split = function (this: string, separator: unknown, limit?: number): string[] {
    if (this.length > safeLength) checkPieces(String(this), separator, limit);
    return split.call(this, separator as RegExp, limit);
  };

  fs.readFileSync = ((file: fs.PathOrFileDescriptor, options?: BufferEncoding | fs.ObjectEncodingOptions) => {
    const isText = typeof options === "string" || options?.encoding;
    const status =
      isText && (typeof file === "number" ? fs.fstatSync(file) : fs.statSync(file, { throwIfNoEntry: false }));
    if (status && status.size > FILE_BYTES_PER_HEAP_BYTE * heapBytes) process.exit(HEAP_FULL_EXIT);
    return readFileSync(file, options as BufferEncoding);
  }) as typeof readFileSync;
  syncBuiltinESMExports();
}
