import { transcode } from "node:buffer";
import { UsageError } from "../errors/errors.ts";
import { quote } from "../errors/wording.ts";
import type { NativeEncoding } from "../writable/short-text.ts";

export const UTF8_MARK = Buffer.from("\ufeff");
const REPLACEMENT = "\ufffd";
/** Never valid in UTF-8. Put where decoding failed, it makes the row reader report that line. */
const INVALID_BYTE = 0xff;

export function nativeEncoding(encoding: string): NativeEncoding | undefined {
  const name = encoding.toLowerCase().replace(/[^a-z0-9]/g, "");
  if (name === "utf8" || name === "utf8sig") return "utf8";
  return name === "latin1" || name === "iso88591" ? "latin1" : undefined;
}

function unitBytes(encoding: string): number {
  if (/^(utf.?32|ucs.?4)/i.test(encoding)) return 4;
  return /^(utf.?16|ucs.?2)/i.test(encoding) ? 2 : 1;
}

/** Converts a stream of bytes to UTF-8. Chunks that are strings are text already. */
export async function* toUtf8(chunks: AsyncIterable<Uint8Array | string>, encoding: string): AsyncIterable<Uint8Array> {
  const { default: iconv } = await import("iconv-lite");
  if (!iconv.encodingExists(encoding as unknown as string & {})) {
    throw new UsageError(`unknown encoding ${quote(encoding)}; try utf-8, latin1, windows-1252, utf-16 or shift_jis`);
  }
  const decoder = iconv.getDecoder(encoding);
  // The decoder puts U+FFFD for bad bytes. Only UTF-16's leaves them as lone surrogates, so there U+FFFD is text.
  const isUtf16 = unitBytes(encoding) === 2;
  const encode = (text: string): Buffer => {
    const bytes = Buffer.from(text);
    const isValid = text.isWellFormed() && (isUtf16 || !text.includes(REPLACEMENT));
    const bad = isValid ? -1 : bytes.indexOf(REPLACEMENT);
    return bad < 0 ? bytes : bytes.fill(INVALID_BYTE, bad, bad + 1);
  };
  // A chunk may end between the halves of a surrogate pair.
  let pending = "";
  let decodedBytes = 0;
  let isMarkedUtf8: boolean | undefined;
  for await (const chunk of chunks) {
    // The mark declares this file's encoding, whatever was named for the files around it.
    isMarkedUtf8 ??= typeof chunk !== "string" && UTF8_MARK.equals(chunk.subarray(0, UTF8_MARK.length));
    if (typeof chunk !== "string" && (isMarkedUtf8 || nativeEncoding(encoding) === "latin1")) {
      yield isMarkedUtf8 ? chunk : transcode(chunk, "latin1", "utf8");
      continue;
    }
    if (typeof chunk !== "string") decodedBytes += chunk.length;
    const text = pending + (typeof chunk === "string" ? chunk : decoder.write(chunk as Buffer));
    pending = text.slice(-1).isWellFormed() || text.slice(-2).isWellFormed() ? "" : text.slice(-1);
    yield encode(pending ? text.slice(0, -1) : text);
  }
  yield encode(pending + (decoder.end() ?? ""));
  // A Unicode decoder drops a last unit that was cut short.
  if (decodedBytes % unitBytes(encoding) !== 0) yield Uint8Array.of(INVALID_BYTE);
}
