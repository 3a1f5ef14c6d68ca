// V8 lets tens of megabytes of dead buffers pile up before it collects them, which a small `--memory` cannot afford.
import { isMarkedAsUntransferable } from "node:worker_threads";

/** Frees each buffer once its last bytes have been used. Nobody else may hold the chunks. */
export async function* freedAfterUse(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    yield chunk;
    const buffer = chunk.buffer as ArrayBuffer;
    // Node marks the pool that its small buffers share.
    if (chunk.byteOffset + chunk.length === buffer.byteLength && !isMarkedAsUntransferable(buffer)) buffer.transfer(0);
  }
}
