import type { Gunzip } from "node:zlib";
import { DataError } from "../errors/errors.ts";
import { freedAfterUse } from "../fs/free-buffers.ts";
import { asBytes, type ByteStream } from "./text/encoding.ts";

export function isCompressed(name: string): boolean {
  return /\.gz$/i.test(name);
}

/**
 * Requests a chunk only after the inflater has consumed the previous one, whose buffer may be reused. Returns whether
 * data was left over: at a zero byte after a gzip member, the inflater takes the rest for padding, and ends.
 */
async function feed(inflater: Gunzip, chunks: ByteStream): Promise<boolean> {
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

/** The contents of the file `name`, in chunks of up to `chunkBytes`. */
export async function* decompress(name: string, chunks: ByteStream, chunkBytes: number): AsyncIterable<Buffer> {
  const { createGunzip } = await import("node:zlib");
  // Buffering two chunks lets decompression continue while the previous chunk is written.
  const options = { chunkSize: chunkBytes, readableHighWaterMark: 2 * chunkBytes };
  const inflater = createGunzip(options);
  const feeding = feed(inflater, chunks);
  feeding.catch((error) => inflater.destroy(error));
  try {
    yield* freedAfterUse(inflater);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith("Z_")) throw error;
    const remedy = "get a fresh copy, or drop .gz from its name";
    throw new DataError(name, undefined, `not a whole gzip file (${message}); ${remedy}`);
  }
  if (await feeding) {
    const remedy = "get a fresh copy, or give each gzip member as a file of its own";
    throw new DataError(name, undefined, `more data follows the zero bytes after its gzip data; ${remedy}`);
  }
}
