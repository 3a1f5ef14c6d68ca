// The columns of a job's Parquet output, and the texts of the values that the job writes to them.
import type { SchemaElement } from "hyparquet";
import { describeArgument, wrongArgument } from "../../../errors/arguments.ts";
import { quote } from "../../../errors/wording.ts";
import { unwrap } from "../../../writable/unwrap.ts";
import type { Column } from "../../table-output.ts";
import type { Leaf, Shape } from "../shape.ts";
import { describeValues, TYPE_NAMES, typeNamed } from "./named-type.ts";
import { parserOf } from "./parse-value.ts";
import { elementsOf, listAround, typeStoredAs } from "./schema.ts";

/** Returns a value's text, or undefined for null. It throws if the value does not fit. */
export type Speller = (item: unknown) => string | undefined;

/** Takes the values that are only checked. */
const SCRATCH = Buffer.alloc(16);

export function isPlainObject(item: unknown): item is Record<string, unknown> {
  if (typeof item !== "object" || item === null) return false;
  const prototype = Object.getPrototypeOf(item);
  return prototype === Object.prototype || prototype === null;
}

function elementsFor(name: string, type: unknown): SchemaElement[] {
  if (Array.isArray(type) && type.length === 1) return listAround(name, elementsFor("element", type[0]));
  const fields = isPlainObject(type) ? Object.entries(type) : [];
  if (fields.length > 0) {
    const inner = fields.flatMap(([field, ofField]) => elementsFor(field, ofField));
    return [{ name, repetition_type: "OPTIONAL", num_children: fields.length }, ...inner];
  }
  const named = type === "binary" ? typeStoredAs({ type: "BYTE_ARRAY" }) : typeof type === "string" && typeNamed(type);
  if (named) return elementsOf({ name, type: named });
  const wanted = `binary, ${TYPE_NAMES}, or [TYPE] for a list, or an object of types`;
  throw wrongArgument(`ParquetOutputFormat's column ${quote(name)}`, wanted, type);
}

export function columnsFor(types: object): Column[] {
  return Object.entries(types).map(([name, type]) => ({ name, type: { parquet: elementsFor(name, type) } }));
}

function misfit(path: string, wanted: string, value: unknown): TypeError {
  return new TypeError(`the column ${quote(path)} takes ${wanted}, not ${describeArgument(value)}`);
}

/** A value's text, which may or may not fit the leaf. A `Date` is read in UTC. */
function textFor({ kind }: Leaf, value: unknown): string | undefined {
  if (kind.is === "binary") return value instanceof Uint8Array ? value.toBase64() : undefined;
  if (typeof value === "number") {
    // A larger number has probably been rounded.
    if (kind.is === "integer" && !Number.isSafeInteger(value)) return undefined;
    return kind.is === "float" && Object.is(value, -0) ? "-0" : String(value);
  }
  if (value instanceof Date) {
    const text: string | null = value.toJSON();
    if (kind.is === "date") return text?.replace("T00:00:00.000Z", "");
    return kind.is === "timestamp" && !kind.isUtc ? text?.slice(0, -1) : (text ?? undefined);
  }
  if (typeof value === "function" || typeof value === "symbol" || Array.isArray(value)) return undefined;
  return typeof value === "object" && (isPlainObject(value) || value?.toString === Object.prototype.toString)
    ? undefined
    : String(value);
}

function leafSpeller(leaf: Leaf, path: string): Speller {
  const parse = parserOf(leaf);
  const { is } = leaf.kind;
  const surelyFits = is === "integer" || is === "float" ? "number" : is === "boolean" ? "boolean" : undefined;
  const takesAnyText = is === "string" || is === "binary";
  return (item) => {
    if (typeof item === "string" && is === "string") return item;
    const value = unwrap(item);
    if (value === null || value === undefined || (value === "" && !takesAnyText)) return undefined;
    const text = textFor(leaf, value);
    if (text !== undefined && (takesAnyText || typeof value === surelyFits || parse(text, SCRATCH, 0))) return text;
    throw misfit(path, describeValues(leaf), value);
  };
}

/** Like `spellerOf`, as JSON. The shredder reads every leaf's text from a string too. */
function jsonSpeller(shape: Shape, path: string): (item: unknown) => string {
  const spell = spellerOf(shape, path);
  if (shape.is !== "leaf") return (item) => spell(item) ?? "null";
  return (item) => JSON.stringify(spell(item)?.toWellFormed() ?? null);
}

export function spellerOf(shape: Shape, path: string): Speller {
  if (shape.is === "leaf") return leafSpeller(shape, path);
  let spell: (value: unknown) => string;
  if (shape.is === "struct") {
    const { names } = shape;
    const fields = shape.fields.map((field, at) => jsonSpeller(field, `${path}.${names[at]}`));
    spell = (value) => {
      if (!isPlainObject(value)) throw misfit(path, "an object", value);
      const unknown = Object.keys(value).find((name) => !names.includes(name));
      if (unknown !== undefined) throw new TypeError(`the column ${quote(path)} has no field ${quote(unknown)}`);
      // The shredder goes by the fields' order, and so needs no names.
      return `{${names.map((name, at) => `"":${fields[at](Object.hasOwn(value, name) ? value[name] : null)}`).join()}}`;
    };
  } else {
    const item = jsonSpeller((shape as Shape & { is: "list" }).item, path);
    spell = (value) => {
      if (!Array.isArray(value)) throw misfit(path, "an array", value);
      return `[${Array.from(value, item).join()}]`;
    };
  }
  return (item) => {
    const value = unwrap(item);
    return value === null || value === undefined ? undefined : spell(value);
  };
}
