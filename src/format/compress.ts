// The codecs that outputs are compressed with. Each allows a file to be several compressed blocks, end to end, so
// every thread compresses its own.

/** Level 1 is over three times as fast as gzip's default, and its files are about a sixth larger. */
const GZIP_LEVEL = 1;
const ZSTD_LEVEL = 1;

type Zlib = typeof import("node:zlib");

interface Codec {
  extension: string;
  compress(zlib: Zlib, block: Uint8Array, chunkSize: number): Buffer;
}

export const CODECS = {
  gzip: {
    extension: ".gz",
    compress: (zlib, block, chunkSize) => zlib.gzipSync(block, { level: GZIP_LEVEL, chunkSize }),
  },
  zstd: {
    extension: ".zst",
    compress({ constants, zstdCompressSync }, block, chunkSize) {
      const params = { [constants.ZSTD_c_compressionLevel]: ZSTD_LEVEL, [constants.ZSTD_c_checksumFlag]: 1 };
      return zstdCompressSync(block, { params, chunkSize });
    },
  },
} satisfies Record<string, Codec>;

export type CodecName = keyof typeof CODECS;

/** Compresses a block as one gzip member or one zstd frame. */
export function compressBlock(codec: CodecName, block: Uint8Array): Buffer {
  const zlib = process.getBuiltinModule("node:zlib");
  // Most text fits in one chunk of this size, which Node then need not copy.
  return CODECS[codec].compress(zlib, block, zlib.constants.Z_DEFAULT_CHUNK + (block.length >> 1));
}
