import { StringDecoder } from "node:string_decoder";
import { UsageError } from "../../errors/errors.ts";
import { KB } from "../../errors/sizes.ts";
import { quote } from "../../errors/wording.ts";
import { MAX_BYTES_PER_UNIT, type NativeEncoding } from "../../writable/short-text.ts";

export const UTF8_MARK = Buffer.from("\ufeff");
const REPLACEMENT = "\ufffd";
/** Never valid in UTF-8. Put where decoding failed, it makes the row reader report that line. */
const INVALID_BYTE = 0xff;
/** The same in a string: the second half of a surrogate pair, after what cannot be a first. */
const INVALID_TEXT = `${REPLACEMENT}\udc00`;
const LONE_HALF = /\p{Surrogate}/u;
/** V8 gives a string over 128 KB fresh pages, which take as long to get as the text takes to decode. */
const DECODED_BYTES = 120 * KB;

/** Bytes or text that can be read once, such as a Node stream. A chunk is valid until the next is asked for. */
export type ByteStream = AsyncIterable<Uint8Array | string>;

interface Decoder {
  write(bytes: Uint8Array): string;
  end(): string | undefined;
}

function succeeds(call: () => unknown): boolean {
  try {
    call();
    return true;
  } catch {
    return false;
  }
}

export function nativeEncoding(encoding: string): NativeEncoding | undefined {
  const name = encoding.toLowerCase().replace(/[^a-z0-9]/g, "");
  if (name === "utf8" || name === "utf8sig") return "utf8";
  return name === "latin1" || name === "iso88591" ? "latin1" : undefined;
}

/** Returns the part of `room` that it fills. `write` alone would pass half a character off as U+FFFD. */
function encode(text: string, room: Buffer): Buffer {
  const bytes = room.subarray(0, room.write(text));
  const bad = bytes.includes(REPLACEMENT) ? text.search(LONE_HALF) : -1;
  if (bad >= 0) bytes[Buffer.byteLength(text.slice(0, bad))] = INVALID_BYTE;
  return bytes;
}

/**
 * Encodes the chunks that are strings. One may end between the halves of a surrogate pair.
 * What it yields is valid until the next is asked for.
 */
export async function* asBytes(chunks: ByteStream): AsyncIterable<Uint8Array> {
  let room = Buffer.alloc(0);
  let half = "";
  for await (const chunk of chunks) {
    if (typeof chunk !== "string") {
      yield chunk;
      continue;
    }
    for (let at = 0; at < chunk.length; at += DECODED_BYTES) {
      const text = half + chunk.slice(at, at + DECODED_BYTES);
      half = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
      if (room.length < MAX_BYTES_PER_UNIT * text.length) room = Buffer.allocUnsafe(MAX_BYTES_PER_UNIT * text.length);
      yield encode(half ? text.slice(0, -1) : text, room);
    }
  }
  if (half) yield encode(half, room);
}

/** A decoder that puts INVALID_TEXT where the first bad byte is. */
async function decoderOf(encoding: string): Promise<Decoder> {
  // Latin-1 has no bad bytes, and the library takes long to load.
  if (nativeEncoding(encoding) === "latin1") return new StringDecoder("latin1");
  const { default: iconv } = await import("iconv-lite");
  if (!iconv.encodingExists(encoding as unknown as string & {})) {
    throw new UsageError(`unknown encoding ${quote(encoding)}; try utf-8, latin1, windows-1252, utf-16 or shift_jis`);
  }
  // The library shows where bad bytes are, by U+FFFD. Where that can be text too, a strict decoder must say which it is.
  const lenient = iconv.getDecoder(encoding);
  const holdsReplacement = iconv.decode(iconv.encode(REPLACEMENT, encoding), encoding) === REPLACEMENT;
  const strict = holdsReplacement ? iconv.getDecoder(encoding, { fatal: true }) : undefined;
  const convert = (step: (decoder: Decoder) => string | undefined): string => {
    const text = step(lenient) ?? "";
    return strict && succeeds(() => step(strict)) ? text : text.replace(REPLACEMENT, INVALID_TEXT);
  };
  return {
    write: (bytes) => convert((decoder) => decoder.write(bytes)),
    end: () => convert((decoder) => decoder.end()),
  };
}

/** Converts a stream of bytes to UTF-8 or to strings. Chunks that are strings are text already. */
export async function* toUtf8(chunks: ByteStream, encoding: string): AsyncIterable<Uint8Array | string> {
  const decoder = await decoderOf(encoding);
  let isMarkedUtf8: boolean | undefined;
  for await (const chunk of chunks) {
    // The mark declares this file's encoding, whatever was named for the files around it.
    isMarkedUtf8 ??= typeof chunk !== "string" && UTF8_MARK.equals(chunk.subarray(0, UTF8_MARK.length));
    if (typeof chunk === "string" || isMarkedUtf8) yield chunk;
    else
      for (let at = 0; at < chunk.length; at += DECODED_BYTES)
        yield decoder.write(chunk.subarray(at, at + DECODED_BYTES));
  }
  yield decoder.end() ?? "";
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
