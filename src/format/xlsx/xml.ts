// Streams one XML part of a workbook through saxen, in bounded memory.

import { Parser } from "saxen";
import { DataError } from "../../errors/errors.ts";
import { KB, MB } from "../../errors/sizes.ts";
import type { DecompressOptions } from "../unpack/decompress.ts";
import { type Member, readMember } from "../zip/archive.ts";

/** The parser holds a tag or a text until its end. Excel's longest text is 32,767 characters, before escaping. */
const LONGEST_TOKEN = MB;
/** The piece being parsed survives each garbage collection, and V8 grows its young generation by what survives. */
const PIECE_BYTES = 4 * KB;
const DEEPEST_ELEMENT = 100;
const LARGEST_CODE_POINT = 0x10ffff;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const ENTITY_OR_BREAK = /&(?:#(\d+|x[\da-fA-F]+)|(amp|lt|gt|quot|apos));|\r\n?/g;
/** Starts a comment, CDATA or an instruction other than the declaration, in which text may look like an element. */
const NOT_AN_ELEMENT = /<(!|\?(?!xml\s))/;

/** Values are as they are spelt in the file. `decodeXml` gives their text. */
export type Attributes = Record<string, string | undefined>;

/** Gets elements' names without their namespace prefixes. */
export interface XmlHandler {
  open(name: string, attributes: () => Attributes): void;
  close?(name: string): void;
  text?(text: string): void;
  /** Whole elements that match this pattern may go to `takeWhole` instead, which is faster than parsing them. */
  readonly wholeElement?: RegExp;
  takeWhole?(match: RegExpExecArray): void;
}

export function damageError(name: string, reason: string, row?: number): DataError {
  return new DataError(name, row, `this workbook is damaged (${reason}); get a fresh copy, or save it again in Excel`);
}

/** saxen's own decoder garbles characters above U+FFFF, and leaves line breaks as they are. */
export function decodeXml(text: string): string {
  if (!text.includes("&") && !text.includes("\r")) return text;
  return text.replace(ENTITY_OR_BREAK, (match, digits?: string, name?: string) => {
    if (!digits) return name ? ENTITIES[name] : "\n";
    const code = Number(`0${digits}`);
    return code > LARGEST_CODE_POINT ? match : String.fromCodePoint(code);
  });
}

function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

export async function parseXml(part: Member, options: DecompressOptions, handler: XmlHandler): Promise<void> {
  const fail = ({ message }: { message: string }): never => {
    throw damageError(part.name, message);
  };
  let [depth, bytesSinceTag] = [0, 0];
  const parser = new Parser()
    .on("openTag", (name, attributes) => {
      bytesSinceTag = 0;
      if (++depth > DEEPEST_ELEMENT) fail({ message: "its elements nest too deeply" });
      handler.open(localName(name), attributes);
    })
    .on("closeTag", (name) => {
      depth--;
      handler.close?.(localName(name));
    })
    .on("text", (text) => handler.text?.(decodeXml(text)))
    .on("cdata", (text) => handler.text?.(text))
    .on("warn", fail)
    .on("error", fail);
  const decoder = new TextDecoder("utf-8", { fatal: true });
  function decode(chunk: Buffer): string {
    try {
      return decoder.decode(chunk, { stream: true });
    } catch {
      return fail({ message: "it is not UTF-8" });
    }
  }
  let pattern = handler.wholeElement && new RegExp(handler.wholeElement, "g");
  /** The last character so far. */
  let before = "";
  function write(xml: string): void {
    if (NOT_AN_ELEMENT.test(before + xml.charAt(0)) || NOT_AN_ELEMENT.test(xml)) pattern = undefined;
    before = xml.slice(-1) || before;
    let parsed = 0;
    for (let match = pattern?.exec(xml); match; match = pattern?.exec(xml)) {
      if (match.index > parsed) parser.write(xml.slice(parsed, match.index));
      handler.takeWhole?.(match);
      parsed = match.index + match[0].length;
      bytesSinceTag = 0;
    }
    parser.write(xml.slice(parsed));
  }
  for await (const chunk of readMember(part, options)) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      const piece = chunk.subarray(at, at + PIECE_BYTES);
      bytesSinceTag += piece.length;
      write(decode(piece));
    }
    if (bytesSinceTag > LONGEST_TOKEN) fail({ message: "a text is longer than a cell can hold" });
  }
  parser.end();
}
