import type { Gunzip } from "node:zlib";
import { DataError } from "../errors/errors.ts";
import { freedAfterUse } from "../fs/free-buffers.ts";
import type { ByteStream } from "./text/encoding.ts";

export function isCompressed(name: string): boolean {
  return /\.gz$/i.test(name);
}

/** Requests a chunk only after the inflater has consumed the previous one, whose buffer may be reused. */
async function feed(inflater: Gunzip, chunks: ByteStream): Promise<void> {
  for await (const chunk of chunks) {
    const { promise, resolve } = Promise.withResolvers();
    // After an error, the inflater closes without calling back.
    inflater.once("close", resolve).write(chunk, resolve);
    await promise;
    inflater.off("close", resolve);
    if (inflater.destroyed) return;
  }
  inflater.end();
}

/** The contents of the file `name`, in chunks of up to `chunkBytes`. */
export async function* decompress(name: string, chunks: ByteStream, chunkBytes: number): AsyncIterable<Buffer> {
  const { createGunzip } = await import("node:zlib");
  // Buffering two chunks lets decompression continue while the previous chunk is written.
  const options = { chunkSize: chunkBytes, readableHighWaterMark: 2 * chunkBytes };
  const inflater = createGunzip(options);
  feed(inflater, chunks).catch((error) => inflater.destroy(error));
  try {
    yield* freedAfterUse(inflater);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith("Z_")) throw error;
    const remedy = "get a fresh copy, or drop .gz from its name";
    throw new DataError(name, undefined, `not a whole gzip file (${message}); ${remedy}`);
  }
}
