// Parquet's metadata is Thrift structs, whose fields have numbers. hyparquet-writer serialises them.
import { ThriftStruct } from "hyparquet-writer/src/thrift.js";

// The types of Thrift's compact protocol.
export const TRUE = 1;
export const FALSE = 2;
export const BYTE = 3;
export const I32 = 5;
export const I64 = 6;
export const BINARY = 8;
export const LIST = 9;
export const STRUCT = 12;

/** A field whose value is undefined is left out. */
export type Field = [id: number, type: number, value: unknown];

/** The library also takes plain objects, but guesses their types, and is several times slower with them. */
export function struct(...fields: Field[]): Record<`field_${number}`, unknown> {
  return new ThriftStruct(fields as never) as never;
}
