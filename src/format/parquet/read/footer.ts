// Reads a Parquet file's footer. As objects it takes many times its size, so only one row group is decoded at a time.
//
//   file:  | "PAR1" | pages | FileMetaData, in Thrift's compact protocol | its size (32 bits) | "PAR1" |
import { isUtf8 } from "node:buffer";
import type { CompressionCodec, DataReader, ParquetType, SchemaElement } from "hyparquet";
import { CompressionCodecs, ParquetTypes } from "hyparquet/src/constants.js";
import { parquetMetadata } from "hyparquet/src/metadata.js";
import { deserializeTCompactProtocol, readVarInt, readZigZag, readZigZagBigInt } from "hyparquet/src/thrift.js";
import { KB } from "../../../errors/sizes.ts";
import { type OpenFile, readSome } from "../../../fs/file-ref.ts";
import type { ByteRange } from "../../file-format.ts";
import { damaged, decoding, encrypted, isWithin, ParquetFault, tooLarge, unsupported } from "./faults.ts";

const MAGIC = "PAR1";
const ENCRYPTED_MAGIC = "PARE";
const TAIL_BYTES = 4 + MAGIC.length;

// The numbers of FileMetaData's fields, and of Thrift's types.
const [SCHEMA, ROWS, ROW_GROUPS] = [2, 3, 4];
const [STOP, I32, I64, LIST, STRUCT] = [0, 5, 6, 9, 12];
/** A list of this size or more has its size in a varint. */
const LONG_LIST = 15;

/** The schema and each row group may take this fraction of the reader's memory, before they become objects. */
const STRUCT_PART = 1 / 32;
const LEAST_STRUCT_LIMIT = 128 * KB;
/** Old writers left a dictionary page's header out of a chunk's size. */
const UNCOUNTED_BYTES = 100;

/** The pages of one leaf in one row group. */
export interface Chunk extends ByteRange {
  type: ParquetType;
  codec: CompressionCodec;
  /** Its number of values and nulls. */
  entries: number;
  /** An estimate of the size of its byte arrays. */
  valueBytes: number;
}

export interface RowGroup {
  rows: number;
  chunks: Chunk[];
}

export function readerOf(bytes: Uint8Array, offset = 0): DataReader {
  return { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset };
}

/** hyparquet names each field of a struct by its number in parquet.thrift. */
type Struct = ReturnType<typeof deserializeTCompactProtocol>;

function chunkOf({ field_1: otherFile, field_3: metadata, field_8: encryption }: Struct, pagesEnd: number): Chunk {
  if (encryption) throw encrypted();
  if (otherFile?.length) throw unsupported("columns that are kept in other files");
  const { field_1: type, field_4: codec, field_12: statistics, field_16: sizes } = metadata ?? {};
  const [entries, unpacked, size, data, dictionary] = [5, 6, 7, 9, 11].map((id) => Number(metadata?.[`field_${id}`]));
  // Writers give 0 for a page that does not exist.
  const start = dictionary > 0 && !(data > 0 && data < dictionary) ? dictionary : data;
  if (!isWithin(entries, Number.MAX_SAFE_INTEGER) || !isWithin(start, pagesEnd) || !isWithin(size, pagesEnd - start)) {
    throw damaged("its footer places a column outside the file");
  }
  // A dictionary hides how long the values are, so the least and the greatest stand for all.
  const { field_3: nulls = 0, field_5: greatest, field_6: least } = statistics ?? {};
  const bounded = ((entries - Number(nulls)) * (least?.length + greatest?.length)) / 2;
  const valueBytes = Number(sizes?.field_1) || Math.max(unpacked, bounded || 0) || 0;
  const end = Math.min(pagesEnd, start + size + UNCOUNTED_BYTES);
  return { type: ParquetTypes[type], codec: CompressionCodecs[codec], start, end, entries, valueBytes };
}

function rowGroupOf({ field_1: chunks, field_3: count }: Struct, pagesEnd: number): RowGroup {
  const rows = Number(count);
  if (!isWithin(rows, Number.MAX_SAFE_INTEGER) || !Array.isArray(chunks)) throw damaged("a row group is malformed");
  return { rows, chunks: rows === 0 ? [] : chunks.map((chunk) => chunkOf(chunk, pagesEnd)) };
}

/** Reads the row group that `readFooter` found at `place`. */
export async function readRowGroup(file: OpenFile, place: ByteRange): Promise<RowGroup> {
  const bytes = await readSome(file, place.start, place.end - place.start);
  const struct = decoding("its footer", () => deserializeTCompactProtocol(readerOf(bytes)));
  return rowGroupOf(struct, place.start);
}

/** hyparquet decodes only whole footers, so the schema is put into one that has no row groups. */
function schemaOf(list: Uint8Array): SchemaElement[] {
  const listAfter = (fields: number): number => (fields << 4) | LIST;
  const metadata = Buffer.concat([Buffer.of(listAfter(SCHEMA)), list, Buffer.of(listAfter(2), STRUCT, STOP)]);
  const size = new Uint8Array(Uint32Array.of(metadata.length).buffer);
  const { schema } = parquetMetadata(Buffer.concat([metadata, size, Buffer.from(MAGIC)]), { geoparquet: false });
  // An annotation that hyparquet does not know stays raw Thrift, which is not JSON.
  const known = schema.map((one) => (one.logical_type?.type ? one : { ...one, logical_type: undefined }));
  return JSON.parse(JSON.stringify(known));
}

async function findMetadata(file: OpenFile, limit: number): Promise<ByteRange> {
  const end = file.size - TAIL_BYTES;
  const tail = end < MAGIC.length ? Buffer.alloc(0) : await readSome(file, end, TAIL_BYTES);
  const magic = tail.toString("latin1", TAIL_BYTES - MAGIC.length);
  if (magic === ENCRYPTED_MAGIC) throw encrypted();
  if (magic !== MAGIC) {
    const head = String(await readSome(file, 0, MAGIC.length));
    if (head === MAGIC) throw new ParquetFault("the file is cut short, or still being written: it has no footer");
    throw new ParquetFault("not a Parquet file (it does not start as one); get a fresh copy, or name its real format");
  }
  const size = tail.readUInt32LE();
  if (size > end - MAGIC.length) throw damaged("its footer is larger than the file");
  if (size > limit) throw tooLarge("its footer takes", limit, "write the file with fewer row groups");
  return { start: end - size, end };
}

class FooterCursor {
  offset = 0;
  private readonly bytes: Buffer;
  private readonly structLimit: number;

  constructor(bytes: Buffer, limit: number) {
    this.bytes = bytes;
    this.structLimit = Math.max(LEAST_STRUCT_LIMIT, Math.floor(limit * STRUCT_PART));
  }

  /** Runs a decoder on the next bytes, and moves past those that it took. */
  read<T>(decode: (reader: DataReader) => T): T {
    const reader = readerOf(this.bytes.subarray(0, this.offset + this.structLimit), this.offset);
    try {
      return decode(reader);
    } catch {
      const { byteLength } = reader.view;
      // A decoder that meets the limit stops near it, since the texts in a footer are short.
      if (byteLength < this.bytes.length && reader.offset > byteLength - this.structLimit / 2) {
        throw tooLarge("describing its columns takes", this.structLimit, "write the file with fewer columns");
      }
      throw damaged("its footer cannot be decoded");
    } finally {
      this.offset = reader.offset;
    }
  }
}

function readFieldHeader(reader: DataReader, lastField: number): [field: number, type: number] {
  const byte = reader.view.getUint8(reader.offset++);
  return [byte >> 4 ? lastField + (byte >> 4) : readZigZag(reader), byte & 15];
}

function readListSize(reader: DataReader): number {
  const size = reader.view.getUint8(reader.offset++) >> 4;
  return size === LONG_LIST ? readVarInt(reader) : size;
}

function readSchema(reader: DataReader): SchemaElement[] {
  const { view, offset: start } = reader;
  for (let left = readListSize(reader); left > 0; left--) {
    // hyparquet would replace the invalid bytes of a name.
    if (!isUtf8(deserializeTCompactProtocol(reader).field_4)) throw new Error("a name is not UTF-8");
  }
  return schemaOf(new Uint8Array(view.buffer, view.byteOffset + start, reader.offset - start));
}

export interface Footer {
  schema: SchemaElement[];
  /** Each row group, with where the footer describes it. */
  rowGroups: Iterable<[RowGroup, ByteRange]>;
}

/** `limit` is the memory that this may take. */
export async function readFooter(file: OpenFile, limit: number): Promise<Footer> {
  const { start, end } = await findMetadata(file, limit);
  const cursor = new FooterCursor(await readSome(file, start, end - start), limit);
  let schema: SchemaElement[] = [];
  let statedRows = 0;
  for (let field = 0, type = STOP; field !== ROW_GROUPS; ) {
    [field, type] = cursor.read((reader) => readFieldHeader(reader, field));
    if (field === SCHEMA && type === LIST) schema = cursor.read(readSchema);
    else if (field <= ROWS && (type === I32 || type === I64)) statedRows = Number(cursor.read(readZigZagBigInt));
    else if (field !== ROW_GROUPS || type !== LIST) throw damaged("its footer cannot be decoded");
  }
  function* rowGroups(): Generator<[RowGroup, ByteRange]> {
    let rows = 0;
    for (let left = cursor.read(readListSize); left > 0; left--) {
      const groupStart = start + cursor.offset;
      const group = rowGroupOf(cursor.read(deserializeTCompactProtocol), start);
      rows += group.rows;
      yield [group, { start: groupStart, end: start + cursor.offset }];
    }
    // Some writers leave the total at 0.
    if (statedRows !== 0 && statedRows !== rows) throw damaged("its row groups do not add up to its rows");
  }
  return { schema, rowGroups: rowGroups() };
}
