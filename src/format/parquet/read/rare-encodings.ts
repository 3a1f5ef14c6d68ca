// Rewrites a page's values as PLAIN, from the encodings that the kernel does not read.
import type { DataReader, Encoding, ParquetType } from "hyparquet";
import { alpDecode } from "hyparquet/src/alp.js";
import { deltaBinaryUnpack } from "hyparquet/src/delta.js";
import { readVarInt } from "hyparquet/src/thrift.js";
import { damaged, decoding, isWithin, unsupported } from "./faults.ts";
import { readerOf } from "./footer.ts";
import { type Block, type PageMemory, sizeOf } from "./page-memory.ts";

/** A PLAIN byte array follows its size, which takes this many bytes. */
const SIZE_BYTES = 4;
/** ALP's header is three bytes of options, and then the number of values. */
const ALP_COUNT_OFFSET = 3;
/** Below this size, a loop copies faster than `copyWithin`. */
const SHORT_COPY = 24;

export interface EncodedValues {
  bytes: Block;
  type: ParquetType;
  /** The size of a PLAIN value, or 0 if it varies. */
  width: number;
  /** The page's number of values and nulls. */
  entries: number;
}

function readerAt(memory: PageMemory, { start, end }: Block): DataReader {
  return readerOf(memory.kernel.view(start, Math.max(0, end - start)));
}

/** Decodes DELTA_BINARY_PACKED numbers of `width` bytes. Also returns the bytes that follow them. */
function readDeltas(memory: PageMemory, { bytes, entries }: EncodedValues, width: number): [Block, rest: Block] {
  const header = readerAt(memory, bytes);
  const [blockSize, parts, count] = decoding("a page", () => [0, 1, 2].map(() => readVarInt(header)));
  // hyparquet trusts these, and could loop forever.
  if (!isWithin(count, entries) || !(parts > 0 && blockSize > 0 && blockSize % (8 * parts) === 0)) {
    throw damaged("a page of deltas is malformed");
  }
  const numbers = memory.allocate(count * width);
  const output = new (width === 4 ? Int32Array : BigInt64Array)(
    memory.kernel.bytes.buffer as ArrayBuffer,
    numbers.start,
    count,
  );
  const reader = readerAt(memory, bytes);
  decoding("a page of deltas", () => deltaBinaryUnpack(reader, count, output));
  return [numbers, { start: bytes.start + reader.offset, end: bytes.end }];
}

function copyBytes(bytes: Uint8Array, to: number, from: number, size: number): void {
  if (size >= SHORT_COPY) bytes.copyWithin(to, from, from + size);
  else for (let i = 0; i < size; i++) bytes[to + i] = bytes[from + i];
}

/** Byte arrays whose sizes are deltas. With `hasPrefixes`, each also starts with a part of the one before it. */
function readDeltaArrays(memory: PageMemory, values: EncodedValues, hasPrefixes: boolean): Block {
  const [prefixes, afterPrefixes] = hasPrefixes ? readDeltas(memory, values, 4) : [undefined, values.bytes];
  const [suffixes, texts] = readDeltas(memory, { ...values, bytes: afterPrefixes }, 4);
  if (prefixes && sizeOf(prefixes) !== sizeOf(suffixes)) throw damaged("a page of deltas is malformed");
  const { kernel } = memory;
  const count = sizeOf(suffixes) / 4;
  const sizeAt = (sizes: Block | undefined, at: number): number => (sizes ? kernel.words[sizes.start / 4 + at] : 0);
  const header = values.width > 0 ? 0 : SIZE_BYTES;
  let total = 0;
  for (let at = 0, last = 0, left = sizeOf(texts); at < count; at++) {
    const [prefix, suffix] = [sizeAt(prefixes, at), sizeAt(suffixes, at)];
    const isValid = prefix >= 0 && prefix <= last && suffix >= 0 && suffix <= left;
    if (!isValid || (header === 0 && prefix + suffix !== values.width)) throw damaged("a page of deltas is malformed");
    last = prefix + suffix;
    left -= suffix;
    total += header + last;
  }
  const plain = memory.allocate(total);
  for (let at = 0, last = 0, from = texts.start, out = plain.start + header; at < count; at++) {
    const [prefix, suffix] = [sizeAt(prefixes, at), sizeAt(suffixes, at)];
    if (header > 0) kernel.data.setInt32(out - header, prefix + suffix, true);
    copyBytes(kernel.bytes, out, last, prefix);
    copyBytes(kernel.bytes, out + prefix, from, suffix);
    last = out;
    from += suffix;
    out += prefix + suffix + header;
  }
  if (prefixes) memory.free(prefixes);
  memory.free(suffixes);
  return plain;
}

/** All the values' first bytes come first, then their second bytes, and so on. */
function readSplitBytes(memory: PageMemory, { bytes: split, width }: EncodedValues): Block {
  if (sizeOf(split) % width !== 0) throw damaged("a page of split bytes is malformed");
  const plain = memory.allocate(sizeOf(split));
  const { bytes } = memory.kernel;
  for (let from = split.start, first = plain.start; from < split.end; first++) {
    for (let to = first; to < plain.end; to += width) bytes[to] = bytes[from++];
  }
  return plain;
}

function readAlp(memory: PageMemory, { bytes, type, width, entries }: EncodedValues): Block {
  const count = memory.kernel.data.getUint32(bytes.start + ALP_COUNT_OFFSET, true);
  if (count > entries) throw damaged("a page of ALP floats is malformed");
  const plain = memory.allocate(count * width);
  const floats = decoding(
    "a page of ALP floats",
    () => alpDecode(readerAt(memory, bytes), count, type) as Float64Array,
  );
  memory.view(plain).set(new Uint8Array(floats.buffer, floats.byteOffset, sizeOf(plain)));
  return plain;
}

interface RareEncoding {
  types: ParquetType[];
  read(memory: PageMemory, values: EncodedValues): Block;
}

const RARE_ENCODINGS: Partial<Record<Encoding, RareEncoding>> = {
  DELTA_BINARY_PACKED: {
    types: ["INT32", "INT64"],
    read: (memory, values) => readDeltas(memory, values, values.width)[0],
  },
  DELTA_LENGTH_BYTE_ARRAY: { types: ["BYTE_ARRAY"], read: (memory, values) => readDeltaArrays(memory, values, false) },
  DELTA_BYTE_ARRAY: {
    types: ["BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"],
    read: (memory, values) => readDeltaArrays(memory, values, true),
  },
  BYTE_STREAM_SPLIT: { types: ["INT32", "INT64", "FLOAT", "DOUBLE", "FIXED_LEN_BYTE_ARRAY"], read: readSplitBytes },
  ALP: { types: ["FLOAT", "DOUBLE"], read: readAlp },
};

/** Returns a new block, which the caller frees. */
export function rewriteAsPlain(memory: PageMemory, encoding: Encoding | undefined, values: EncodedValues): Block {
  const rare = encoding && RARE_ENCODINGS[encoding];
  if (!rare?.types.includes(values.type)) throw unsupported(`${encoding ?? "an unknown"} encoding for ${values.type}`);
  return rare.read(memory, values);
}
