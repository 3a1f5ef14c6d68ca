import { StringDecoder } from "node:string_decoder";
import { UsageError } from "../../errors/errors.ts";
import { KB } from "../../errors/sizes.ts";
import { quote } from "../../errors/wording.ts";
import { LF } from "../../kernel/layout.ts";
import { MAX_BYTES_PER_UNIT, type NativeEncoding } from "../../writable/short-text.ts";

export const UTF8_MARK = Buffer.from("\ufeff");
const MARK_BYTES = 4;
const REPLACEMENT = "\ufffd";
/** Never valid in UTF-8. It is written where decoding failed, so that the row reader reports that line. */
const INVALID_BYTE = 0xff;
/** The equivalent of INVALID_BYTE in a string: a low surrogate that is certain to be unpaired. */
const INVALID_TEXT = `${REPLACEMENT}\udc00`;
const LONE_SURROGATE = /\p{Surrogate}/u;
/** V8 allocates new pages for a string over 128 KB, which takes as long as decoding it. */
const DECODED_BYTES = 120 * KB;

/** Bytes or text that can be read once, such as a Node stream. A chunk is valid until the next is asked for. */
export type ByteStream = AsyncIterable<Uint8Array | string>;

interface Decoder {
  write(bytes: Uint8Array): string;
  end(): string | undefined;
}

export function nativeEncoding(encoding: string): NativeEncoding | undefined {
  const name = encoding.toLowerCase().replace(/[^a-z0-9]/g, "");
  if (name === "utf8" || name === "utf8sig") return "utf8";
  return name === "latin1" || name === "iso88591" ? "latin1" : undefined;
}

/** Encodes `text` into `scratch`. A lone surrogate becomes INVALID_BYTE, where `write` alone would give U+FFFD. */
function encode(text: string, scratch: Buffer): Buffer {
  const bytes = scratch.subarray(0, scratch.write(text));
  const bad = bytes.includes(REPLACEMENT) ? text.search(LONE_SURROGATE) : -1;
  if (bad >= 0) bytes[Buffer.byteLength(text.slice(0, bad))] = INVALID_BYTE;
  return bytes;
}

/**
 * Encodes the chunks that are strings. One may end between the halves of a surrogate pair.
 * What it yields is valid until the next is asked for.
 */
export async function* asBytes(chunks: ByteStream): AsyncIterable<Uint8Array> {
  let scratch = Buffer.alloc(0);
  let half = "";
  for await (const chunk of chunks) {
    if (typeof chunk !== "string") {
      yield chunk;
      continue;
    }
    for (let at = 0; at < chunk.length; at += DECODED_BYTES) {
      const text = half + chunk.slice(at, at + DECODED_BYTES);
      half = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
      if (scratch.length < MAX_BYTES_PER_UNIT * text.length)
        scratch = Buffer.allocUnsafe(MAX_BYTES_PER_UNIT * text.length);
      yield encode(half ? text.slice(0, -1) : text, scratch);
    }
  }
  if (half) yield encode(half, scratch);
}

function* splitAfterLineFeeds(bytes: Uint8Array): Generator<Uint8Array, undefined> {
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = bytes.indexOf(LF, start) + 1 || bytes.length;
    yield bytes.subarray(start, end);
  }
}

/** A decoder that puts INVALID_TEXT where the first bad byte is. */
async function decoderOf(encoding: string): Promise<Decoder> {
  // Latin-1 has no bad bytes, and iconv-lite is slow to load.
  if (nativeEncoding(encoding) === "latin1") return new StringDecoder("latin1");
  const { default: iconv } = await import("iconv-lite");
  if (!iconv.encodingExists(encoding as unknown as string & {})) {
    throw new UsageError(`unknown encoding ${quote(encoding)}; try utf-8, latin1, windows-1252, utf-16 or shift_jis`);
  }
  // iconv-lite marks bad bytes with U+FFFD. If the encoding can also express U+FFFD, a strict decoder decides.
  const lenient = iconv.getDecoder(encoding);
  const holdsReplacement = iconv.decode(iconv.encode(REPLACEMENT, encoding), encoding) === REPLACEMENT;
  const strict = holdsReplacement ? iconv.getDecoder(encoding, { fatal: true }) : undefined;
  const marked = (text: string, valid: number): string =>
    text.slice(0, valid) + text.slice(valid).replace(REPLACEMENT, INVALID_TEXT);
  const checked = (text: string, steps: Iterable<(decoder: Decoder) => string | undefined>): string => {
    if (!strict) return marked(text, 0);
    let valid = 0;
    try {
      for (const step of steps) valid += step(strict)?.length ?? 0;
      return text;
    } catch {
      return marked(text, valid);
    }
  };
  return {
    write(bytes) {
      const text = lenient.write(bytes);
      // Checking line by line tells a bad byte from a real U+FFFD on an earlier line.
      const pieces = text.includes(REPLACEMENT) ? splitAfterLineFeeds(bytes) : [bytes].values();
      return checked(
        text,
        pieces.map((piece) => (decoder) => decoder.write(piece)),
      );
    },
    end: () => checked(lenient.end() ?? "", [(decoder) => decoder.end()]),
  };
}

/** The encoding that a byte order mark declares, given the first MARK_BYTES of a file. UTF-32's starts as UTF-16's. */
export function declaredEncoding(head: Buffer): "utf8" | "utf-16le" | "utf-16be" | undefined {
  const start = head.toString("hex", 0, MARK_BYTES);
  if (start.startsWith("efbbbf")) return "utf8";
  if (start.startsWith("feff")) return "utf-16be";
  return start.startsWith("fffe") && start !== "fffe0000" ? "utf-16le" : undefined;
}

/**
 * Converts a stream of bytes to UTF-8 or to strings. Chunks that are strings are text already. A byte order mark
 * overrides `encoding`, and must lie within the first chunk. Without either, the bytes stay as they are.
 */
export async function* toUtf8(chunks: ByteStream, encoding: string | undefined): ByteStream {
  let decoder = encoding === undefined ? undefined : await decoderOf(encoding);
  let isFirst = true;
  for await (const chunk of chunks) {
    const declared =
      isFirst && typeof chunk !== "string" && declaredEncoding(Buffer.from(chunk.subarray(0, MARK_BYTES)));
    isFirst = false;
    if (declared === "utf8") decoder = undefined;
    else if (declared) {
      decoder = await decoderOf(declared);
      // The decoder drops the mark, which the copy needs in order to override the named encoding too.
      yield UTF8_MARK;
    }
    if (typeof chunk === "string" || !decoder) yield chunk;
    else
      for (let at = 0; at < chunk.length; at += DECODED_BYTES)
        yield decoder.write(chunk.subarray(at, at + DECODED_BYTES));
  }
  yield decoder?.end() ?? "";
}

export function encodingFault(remedy: string, likely: string): string {
  return `these bytes are not text in the encoding being read (UTF-8 unless one is named); try ${remedy.replace("ENCODING", likely)}`;
}

/** An offset in the first line of `bytes` that is not UTF-8. */
export function invalidUtf8Offset(bytes: Buffer): number {
  // Decoding replaces what is invalid, so the text comes back unchanged up to there.
  const decoded = Buffer.from(bytes.toString());
  const offset = bytes.findIndex((byte, at) => byte !== decoded[at]);
  return offset < 0 ? bytes.length - 1 : offset;
}
