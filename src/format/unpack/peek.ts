import type { ByteStream } from "../text/encoding.ts";

/** A stream whose first bytes are known. Disposing of it closes the stream, however much of it was read. */
export interface PeekedStream extends Disposable {
  /** Shorter than was asked for if the stream ends sooner, or continues with a string. */
  head: Buffer;
  /** The start of the stream as text, whether it has bytes or strings. */
  text: string;
  /** The whole stream. Its first chunk is `head`. */
  chunks: ByteStream;
}

/** Reads the first `count` bytes of a stream without consuming them. */
export async function peek(stream: ByteStream, count: number): Promise<PeekedStream> {
  const iterator = stream[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  /** What the last chunk holds beyond `head`. */
  let rest: Uint8Array | string = "";
  let isDone: boolean | undefined;
  while (head.length < count && rest.length === 0) {
    const { done, value } = await iterator.next();
    isDone = done;
    if (done) break;
    const wanted = count - head.length;
    if (typeof value !== "string") head = Buffer.concat([head, value.subarray(0, wanted)]);
    rest = typeof value === "string" ? value : value.subarray(wanted);
  }

  async function* chunks(): ByteStream {
    if (head.length > 0) yield head;
    if (rest.length > 0) yield rest;
    if (isDone) return;
    for (let next = await iterator.next(); !next.done; next = await iterator.next()) yield next.value;
  }
  return {
    head,
    text: head.toString() + (typeof rest === "string" ? rest.slice(0, count) : ""),
    chunks: chunks(),
    // This is not awaited, because a pipe may have a read pending that never ends.
    [Symbol.dispose]: () => void Promise.try(() => iterator.return?.()).catch(() => {}),
  };
}
