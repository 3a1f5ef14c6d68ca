// Reads lines backwards: the footer at the end of a file, and the line above a row.

import { KB } from "../../errors/sizes.ts";
import { type OpenFile, pieceAt, readSome } from "../../fs/file-ref.ts";
import { BLANK, delimiterOf, type TextLayout } from "./text-layout.ts";

const BLOCK = 16 * KB;
// biome-ignore lint/suspicious/noControlCharactersInRegex: NUL and Ctrl-Z mark the end of a file
const END_MARKS = /^[\0\x1a]+$/;

interface Line {
  start: number;
  /** In Latin-1, so that it need not be valid. Only the start of a very long line. */
  text: string;
  lineEnd: string;
}

function isBreak(char: string | undefined): boolean {
  return char === "\n" || char === "\r";
}

/** The lines between two offsets, the last one first. */
async function* linesBefore(file: OpenFile, first: number, end: number): AsyncGenerator<Line> {
  // The text from `start` up to the last line that was yielded.
  let [start, text] = [end, ""];
  while (start > first || text) {
    const textEnd = text.length - (text.endsWith("\r\n") ? 2 : Number(isBreak(text.at(-1))));
    let at = textEnd;
    while (at > 0 && !isBreak(text[at - 1])) at--;
    if (at === 0 && start > first) {
      const size = Math.min(BLOCK, start - first);
      start -= size;
      text = (await readSome(file, start, size)).toString("latin1") + text.slice(0, BLOCK);
      continue;
    }
    const line = { start: start + at, text: text.slice(at, textEnd), lineEnd: text.slice(textEnd) };
    if (line.lineEnd || !END_MARKS.test(line.text)) yield line;
    text = text.slice(0, at);
  }
}

/** The number of lines from an offset to the end of the file. */
export async function countLinesFrom(file: OpenFile, offset: number): Promise<number> {
  return (await Array.fromAsync(linesBefore(file, offset, file.size))).length;
}

/** The last `count` lines. If those are all blank, the count starts at the last line that is not. */
export async function findFooter(file: OpenFile, first: number, count: number): Promise<TextLayout["footer"]> {
  const footer = { start: file.size, lines: 0 };
  let [wanted, hasText] = [count, false];
  for await (const { start, text } of linesBefore(file, first, file.size)) {
    footer.start = start;
    footer.lines++;
    hasText ||= !BLANK.test(text);
    if (!hasText && footer.lines >= count) wanted = footer.lines + count;
    if (footer.lines === wanted) break;
  }
  return footer;
}

/** Whether a blank line lies above the row at `offset`, with only comments between them. */
export async function followsBlankLine(file: OpenFile, layout: TextLayout, offset: number): Promise<boolean> {
  const delimiter = Buffer.from(delimiterOf(layout), layout.encoding).toString("latin1");
  let isBlankBelow = false;
  // The search includes the header's last byte, to see how its line ends.
  const first = Math.max(layout.start - 1, pieceAt(file.ref, offset)?.start ?? -1);
  for await (const { start, text, lineEnd } of linesBefore(file, first, offset)) {
    // Text that Windows has converted twice ends every line with CR CR LF, which sets nothing apart.
    if (isBlankBelow) return lineEnd !== "\r";
    if (start < layout.start) return false;
    if (layout.comment && text.startsWith(layout.comment)) continue;
    if (!BLANK.test(text.replaceAll(delimiter, ""))) return false;
    if (text || lineEnd !== "\r\n") return true;
    isBlankBelow = true;
  }
  return isBlankBelow;
}
