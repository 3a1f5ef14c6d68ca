import { KB } from "../../errors/sizes.ts";
import { type FileRef, type OpenFile, openFile } from "../../fs/file-ref.ts";
import { CR, LF } from "../../kernel/layout.ts";

const READ_BYTES = 16 * KB;

/** The position after the first line break from `start` on, or `end` if there is none before it. */
async function nextLineStart(file: OpenFile, start: number, end: number, buffer: Buffer): Promise<number> {
  for (let at = start; at < end; at += buffer.length) {
    const bytes = buffer.subarray(0, end - at);
    await file.read(bytes, at);
    const found = [bytes.indexOf(LF), bytes.indexOf(CR)].filter((position) => position >= 0);
    if (found.length > 0) return at + Math.min(...found) + 1;
  }
  return end;
}

/**
 * An upper bound on the length of the files' lines, which is at most `stride` too high. It looks for one line break
 * after every `stride` bytes, so it reads very little of a file with short lines. It stops once it reaches `most`.
 */
export async function longestLineBound(refs: FileRef[], stride: number, most: number): Promise<number> {
  const buffer = Buffer.allocUnsafeSlow(READ_BYTES);
  let longest = stride;
  for (const ref of refs.filter(({ size }) => size > stride)) {
    using file = await openFile(ref);
    for (let start = 0; start < ref.size && longest < most; ) {
      const end = await nextLineStart(file, start + stride, Math.min(ref.size, start + most), buffer);
      longest = Math.max(longest, end - start);
      start = end;
    }
  }
  return longest;
}
