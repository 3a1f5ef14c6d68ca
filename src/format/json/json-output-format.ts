import { checkOptions, describeArgument } from "../../errors/arguments.ts";
import { quote } from "../../errors/wording.ts";
import { LF } from "../../kernel/layout.ts";
import { unwrap } from "../../writable/unwrap.ts";
import { OutputFormat, type RecordWriter } from "../record-formats.ts";
import { isAbsent, LineWriter, textOf } from "../text/text-output-format.ts";

export interface JsonLinesOutputOptions {
  /** The fields that hold a key or a value that has no fields of its own. By default `key` and `value`. */
  keyField?: string;
  valueField?: string;
}

type Fields = Record<string, unknown>;

/** One step towards what JSON has: a primitive, an array, or an object whose own properties are its fields. */
function plainOf(given: unknown): unknown {
  const item = unwrap(given);
  if (item instanceof Uint8Array) return item.toBase64();
  if (typeof item !== "object" || item === null) return item;
  if (typeof (item as Fields).toJSON === "function") return (item as { toJSON(): unknown }).toJSON();
  if (item.constructor === Object || Array.isArray(item)) return item;
  if (item instanceof Map) return Object.fromEntries([...item].map(([name, value]) => [textOf(name), value]));
  if (Symbol.iterator in item) return Array.from(item as Iterable<unknown>);
  // Its state may be private, and writing `{}` would lose that without a word.
  if (item.constructor && Object.keys(item).length === 0)
    throw new TypeError(`${describeArgument(item)} has no fields to write as JSON; give it a toJSON()`);
  return item;
}

function hasFields(plain: unknown): plain is Fields {
  return typeof plain === "object" && plain !== null && !Array.isArray(plain) && !JSON.isRawJSON(plain);
}

/** Whether JSON.stringify writes a value as `jsonOf` would. It is faster. */
function isSimple(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
  return typeof value === "string" || typeof value === "boolean" || value === null;
}

function objectText(fields: Fields): string {
  if (Object.values(fields).every(isSimple)) return JSON.stringify(fields);
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return `{${given.map(([name, value]) => `${JSON.stringify(name)}:${jsonOf(plainOf(value))}`).join()}}`;
}

/** Unlike JSON.stringify, it writes a `bigint`, and keeps what that would turn into null or 0. */
function jsonOf(plain: unknown): string {
  if (isSimple(plain)) return JSON.stringify(plain);
  if (typeof plain === "number") return plain === 0 ? "-0" : `"${plain}"`;
  if (typeof plain === "bigint") return String(plain);
  if (Array.isArray(plain)) return `[${Array.from(plain, (item) => jsonOf(plainOf(item ?? null))).join()}]`;
  if (hasFields(plain)) return objectText(plain);
  if (typeof plain === "object") return JSON.stringify(plain);
  if (plain === undefined) throw new TypeError("undefined was written; for nothing, write NullWritable.get()");
  throw new TypeError(`${describeArgument(plain)} was written instead of a value`);
}

class JsonWriter extends LineWriter {
  private readonly keyField: string;
  private readonly valueField: string;

  constructor(append: (bytes: Uint8Array) => void, { keyField = "key", valueField = "value" }: JsonLinesOutputOptions) {
    super(append);
    this.keyField = keyField;
    this.valueField = valueField;
  }

  protected writeLine(key: unknown, value: unknown): void {
    const first = this.fieldsOf(key, this.keyField);
    const second = this.fieldsOf(value, this.valueField);
    const only = first ?? second;
    if (!only) return;
    this.batch.writeChars(first && second ? this.bothText(first, second) : objectText(only));
    this.batch.writeByte(LF);
  }

  private fieldsOf(item: unknown, name: string): Fields | undefined {
    if (isAbsent(item)) return undefined;
    const plain = plainOf(item);
    // An undefined field is left out, but an undefined key or value is a mistake.
    if (plain === undefined) jsonOf(plain);
    return hasFields(plain) ? plain : { [name]: plain };
  }

  private bothText(key: Fields, value: Fields): string {
    const shared = Object.keys(key).find((name) => Object.hasOwn(value, name));
    if (shared !== undefined) {
      const remedy = "rename one, or write NullWritable.get() as the key";
      throw new RangeError(`the key and the value both have a field ${quote(shared)}; ${remedy}`);
    }
    const [first, second] = [objectText(key), objectText(value)];
    return `${first.slice(0, -1)}${first === "{}" || second === "{}" ? "" : ","}${second.slice(1)}`;
  }
}

/** A line with one JSON object for each record: the key's fields, then the value's. */
export class JsonLinesOutputFormat extends OutputFormat {
  private readonly options: JsonLinesOutputOptions;

  constructor(options: JsonLinesOutputOptions = {}) {
    super();
    checkOptions("JsonLinesOutputFormat", options, { keyField: "string", valueField: "string" });
    this.options = options;
  }

  /** @internal */
  createRecordWriter(append: (bytes: Uint8Array) => void): RecordWriter {
    return new JsonWriter(append, this.options);
  }
}
