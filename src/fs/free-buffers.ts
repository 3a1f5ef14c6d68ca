// V8 lets tens of megabytes of dead buffers pile up before it collects them, which a small `--memory` cannot afford.
import { isMarkedAsUntransferable } from "node:worker_threads";

/** Frees the whole buffer that `bytes` lie in. */
export function freeBuffer(bytes: Uint8Array): void {
  const buffer = bytes.buffer as ArrayBuffer;
  // Small buffers share a pool that must not be freed. Node marks that pool as untransferable.
  if (!isMarkedAsUntransferable(buffer)) buffer.transfer(0);
}

/** Frees each buffer after its last chunk has been consumed. The consumer must not keep the chunks. */
export async function* freedAfterUse(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    yield chunk;
    if (chunk.byteOffset + chunk.length === chunk.buffer.byteLength) freeBuffer(chunk);
  }
}
