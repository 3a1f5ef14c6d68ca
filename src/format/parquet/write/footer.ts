// The end of a Parquet file: its FileMetaData, the size of that, and the magic bytes. The numbers of the fields are
// those in Parquet's parquet.thrift.
import type { SchemaElement } from "hyparquet";
import { CompressionCodecs, ConvertedTypes, FieldRepetitionTypes, ParquetTypes } from "hyparquet/src/constants.js";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { logicalType } from "hyparquet-writer/src/metadata.js";
import { serializeTCompactProtocol } from "hyparquet-writer/src/thrift.js";
import manifest from "../../../../package.json" with { type: "json" };
import { type Leaf, shapeOf } from "../shape.ts";
import type { ChunkSummary } from "./column-chunk.ts";
import { PLAIN, RLE, RLE_DICTIONARY } from "./pages.ts";
import type { GroupSummary, ParquetTable } from "./row-group.ts";
import { schemaOf } from "./schema.ts";
import { BINARY, BYTE, FALSE, I32, I64, LIST, STRUCT, struct, TRUE } from "./thrift.ts";

export const MAGIC = Buffer.from("PAR1");
const FORMAT_VERSION = 1;
/** Some readers trust statistics only if the writer is named in this form. */
const CREATED_BY = `mrjoin version ${manifest.version} (build 0)`;
const SNAPPY = CompressionCodecs.indexOf("SNAPPY");
/** In the header of a Thrift list, this size says that a varint with the true one follows. */
const LONG_LIST = 15;
const NEXT_FIELD = 1 << 4;

function annotationOf({ logical_type: logical }: SchemaElement): unknown {
  if (logical?.type !== "INTEGER") return logicalType(logical);
  // The library would write the width as I32, which other readers refuse.
  return struct([10, STRUCT, struct([1, BYTE, logical.bitWidth], [2, logical.isSigned ? TRUE : FALSE, true])]);
}

function schemaElement(element: SchemaElement): object {
  const { type, repetition_type: repetition, converted_type: converted } = element;
  return struct(
    [1, I32, type && ParquetTypes.indexOf(type)],
    [2, I32, element.type_length],
    [3, I32, repetition && FieldRepetitionTypes.indexOf(repetition)],
    [4, BINARY, element.name],
    [5, I32, element.num_children],
    [6, I32, converted && ConvertedTypes.indexOf(converted)],
    [7, I32, element.scale],
    [8, I32, element.precision],
    [10, STRUCT, annotationOf(element)],
  );
}

function statistics([, nulls, , , , range]: ChunkSummary): object {
  if (!range) return struct([3, I64, BigInt(nulls)]);
  const [least, greatest, isCut] = range;
  const isExact = isCut ? FALSE : TRUE;
  return struct(
    [3, I64, BigInt(nulls)],
    [5, BINARY, Buffer.from(greatest, "base64")],
    [6, BINARY, Buffer.from(least, "base64")],
    [7, isExact, true],
    [8, isExact, true],
  );
}

function columnChunk(type: number, path: Buffer[], chunk: ChunkSummary, offset: number): object {
  const [entries, , size, rawSize, dictionarySize] = chunk;
  const metadata = struct(
    [1, I32, type],
    [2, LIST, dictionarySize ? [PLAIN, RLE, RLE_DICTIONARY] : [PLAIN, RLE]],
    [3, LIST, path],
    [4, I32, SNAPPY],
    [5, I64, BigInt(entries)],
    [6, I64, BigInt(rawSize)],
    [7, I64, BigInt(size)],
    [9, I64, BigInt(offset + dictionarySize)],
    [11, I64, dictionarySize ? BigInt(offset) : undefined],
    [12, STRUCT, statistics(chunk)],
  );
  return struct([2, I64, 0n], [3, STRUCT, metadata]);
}

/** Writes the row groups one at a time, since all of them as objects would take many times the footer's size. */
function writeRowGroups(writer: ByteWriter, leaves: Leaf[], summaries: string[]): void {
  const types = leaves.map(({ element }) => ParquetTypes.indexOf(element.type ?? "BYTE_ARRAY"));
  const paths = leaves.map(({ path }) => path.map((name) => Buffer.from(name)));
  writer.appendUint8((LONG_LIST << 4) | STRUCT);
  writer.appendVarInt(summaries.length);
  let offset = MAGIC.length;
  for (const summary of summaries) {
    const [rows, ...chunks] = JSON.parse(summary) as GroupSummary;
    const start = offset;
    let rawBytes = 0;
    const columns = chunks.map((chunk, at) => {
      const [, , size, rawSize] = chunk;
      offset += size;
      rawBytes += rawSize;
      return columnChunk(types[at], paths[at], chunk, offset - size);
    });
    const group = struct(
      [1, LIST, columns],
      [2, I64, BigInt(rawBytes)],
      [3, I64, BigInt(rows)],
      [5, I64, BigInt(start)],
      [6, I64, BigInt(offset - start)],
    );
    serializeTCompactProtocol(writer, group);
  }
}

/** `summaries` are those of all row groups, which lie end to end after the first magic bytes. */
export function footerOf({ columns }: ParquetTable, summaries: string[]): Uint8Array {
  const schema = schemaOf(columns);
  const leaves = schema.flatMap((elements) => shapeOf(elements).leaves);
  const elements = [{ name: "schema", num_children: schema.length }, ...schema.flat()].map(schemaElement);
  const rows = summaries.reduce((total, summary) => total + Number.parseInt(summary.slice(1), 10), 0);
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, struct([1, I32, FORMAT_VERSION], [2, LIST, elements], [3, I64, BigInt(rows)]));
  // Field 4 replaces the byte that ended the struct. Thrift stores only the steps between field numbers, so the
  // fields 6 and 7 are then written as 2 and 3.
  writer.view.setUint8(writer.index - 1, NEXT_FIELD | LIST);
  writeRowGroups(writer, leaves, summaries);
  const orders = leaves.map(() => struct([1, STRUCT, struct()]));
  serializeTCompactProtocol(writer, struct([2, BINARY, CREATED_BY], [3, LIST, orders]));
  writer.appendUint32(writer.index);
  writer.appendBytes(MAGIC);
  return writer.getBytes();
}
