// Unpacks a page into kernel memory. Its header gives the size, and no codec may make more than that.
import { brotliDecompressSync, constants, gunzipSync, zstdDecompressSync } from "node:zlib";
import type { CompressionCodec } from "hyparquet";
import { freeBuffer } from "../../../fs/free-buffers.ts";
import type { Kernel } from "../../../kernel/kernel.ts";
import { damaged, decoding, unsupported } from "./faults.ts";
import { type Block, sizeOf } from "./page-memory.ts";

/** Returns the size of its output, which is negative for malformed input. */
type Codec = (kernel: Kernel, from: Block, to: Block) => number;

function zlibCodec(unpack: (bytes: Buffer, options: object) => Buffer): Codec {
  return (kernel, from, to) => {
    // With one chunk to spare a byte in, Node allocates the output once.
    const options = { maxOutputLength: sizeOf(to), chunkSize: Math.max(constants.Z_MIN_CHUNK, sizeOf(to) + 1) };
    const bytes = decoding("a compressed page", () => unpack(kernel.view(from.start, sizeOf(from)), options));
    const size = bytes.copy(kernel.bytes, to.start);
    freeBuffer(bytes);
    return size;
  };
}

const unpackLz4: Codec = ({ loops }, from, to) => loops.unpackLz4(from.start, sizeOf(from), to.start, sizeOf(to));

/** Hadoop puts the unpacked and the packed size before each block, in 32 bits each with the highest byte first. */
const unpackHadoopLz4: Codec = (kernel, from, to) => {
  let [at, out] = [from.start, to.start];
  while (at < from.end) {
    const size = kernel.data.getUint32(at);
    const block = { start: at + 8, end: at + 8 + kernel.data.getUint32(at + 4) };
    if (block.end > from.end || unpackLz4(kernel, block, { start: out, end: to.end }) !== size) return -1;
    [at, out] = [block.end, out + size];
  }
  return out - to.start;
};

const CODECS: Partial<Record<CompressionCodec, Codec>> = {
  SNAPPY: ({ loops }, from, to) => loops.unpackSnappy(from.start, sizeOf(from), to.start, sizeOf(to)),
  GZIP: zlibCodec(gunzipSync),
  ZSTD: zlibCodec(zstdDecompressSync),
  BROTLI: zlibCodec(brotliDecompressSync),
  LZ4_RAW: unpackLz4,
  // Writers have used this name both with and without Hadoop's framing.
  LZ4: (kernel, from, to) =>
    unpackHadoopLz4(kernel, from, to) === sizeOf(to) ? sizeOf(to) : unpackLz4(kernel, from, to),
};

export function unpackPage(kernel: Kernel, name: CompressionCodec | undefined, from: Block, to: Block): void {
  const codec = name && CODECS[name];
  if (!codec) throw unsupported(name ? `${name} compression` : "an unknown kind of compression");
  // A page without values may lack even an empty stream.
  if (sizeOf(to) > 0 && codec(kernel, from, to) !== sizeOf(to)) throw damaged("a compressed page cannot be decoded");
}
