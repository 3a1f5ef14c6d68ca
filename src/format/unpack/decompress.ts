import type { Transform } from "node:stream";
import type { Zlib } from "node:zlib";
import { DataError } from "../../errors/errors.ts";
import { formatSize } from "../../errors/sizes.ts";
import { freedAfterUse } from "../../fs/free-buffers.ts";
import { asBytes, type ByteStream } from "../text/encoding.ts";

export type Codec = "gzip" | "zstd";
/** "zip" is the bare deflate of a zip archive's member. */
export type InputCodec = Codec | "zip";
type Decompressor = Transform & Zlib;

export interface DecompressOptions {
  /** The size of the largest chunk to yield. */
  chunkBytes: number;
  /** The most memory that zstd's window may take. */
  windowBytes: number;
}

/** zstd's windows are at most 2 GB. */
const LARGEST_WINDOW_LOG = 31;
/** The codes of the errors that damaged data causes. */
const DAMAGE = /^(Z_|ZSTD_error_|ERR_TRAILING_JUNK)/;

function windowLogOf({ windowBytes }: DecompressOptions): number {
  return Math.min(LARGEST_WINDOW_LOG, Math.floor(Math.log2(windowBytes)));
}

async function createDecompressor(codec: InputCodec, options: DecompressOptions): Promise<Decompressor> {
  const zlib = await import("node:zlib");
  // Buffering two chunks lets decompression continue while the previous chunk is written.
  const sizes = { chunkSize: options.chunkBytes, readableHighWaterMark: 2 * options.chunkBytes };
  if (codec === "gzip") return zlib.createGunzip(sizes);
  if (codec === "zip") return zlib.createInflateRaw(sizes);
  const params = { [zlib.constants.ZSTD_d_windowLogMax]: windowLogOf(options) };
  // By default, Node ignores what follows the last whole frame, such as the first bytes of one that was cut short.
  return zlib.createZstdDecompress({ ...sizes, params, rejectGarbageAfterEnd: true });
}

/**
 * Requests a chunk only after the inflater has consumed the previous one, whose buffer may be reused. Returns whether
 * data was left over: at a zero byte after a gzip member, the inflater takes the rest for padding, and ends.
 */
async function feed(inflater: Decompressor, chunks: ByteStream): Promise<boolean> {
  let fed = 0;
  let isPadding = false;
  for await (const chunk of asBytes(chunks)) {
    let unread = chunk.length;
    if (!isPadding) {
      const { promise, resolve } = Promise.withResolvers<boolean>();
      // After an error, the inflater closes without calling back.
      const onClose = (): void => resolve(false);
      inflater.once("close", onClose).write(chunk, () => resolve(!inflater.destroyed));
      if (!(await promise)) return false;
      inflater.off("close", onClose);
      fed += chunk.length;
      unread = fed - inflater.bytesWritten;
      isPadding = unread > 0;
    }
    if (chunk.subarray(chunk.length - unread).some((byte) => byte !== 0)) return true;
  }
  if (!isPadding) inflater.end();
  return false;
}

function describeFault(
  codec: InputCodec,
  { code, message }: NodeJS.ErrnoException,
  options: DecompressOptions,
): string {
  if (code === "ZSTD_error_frameParameter_windowTooLarge") {
    const problem = `it needs a zstd window of over ${formatSize(2 ** windowLogOf(options))}, which does not fit in the memory`;
    return `${problem}; raise --memory, or decompress it with zstd -dk --long=31`;
  }
  return `not a whole ${codec} file (${message}); get a fresh copy`;
}

/** The contents of the file `name`. */
export async function* decompress(
  codec: InputCodec,
  name: string,
  chunks: ByteStream,
  options: DecompressOptions,
): AsyncIterable<Buffer> {
  const inflater = await createDecompressor(codec, options);
  const feeding = feed(inflater, chunks);
  feeding.catch((error) => inflater.destroy(error));
  try {
    yield* freedAfterUse(inflater);
  } catch (cause) {
    const error = cause as NodeJS.ErrnoException;
    throw DAMAGE.test(error.code ?? "") ? new DataError(name, undefined, describeFault(codec, error, options)) : error;
  }
  // A zip member's size and checksum show whether it ended early.
  if ((await feeding) && codec !== "zip") {
    const remedy = "get a fresh copy, or give each gzip member as a file of its own";
    throw new DataError(name, undefined, `more data follows the zero bytes after its gzip data; ${remedy}`);
  }
}
