import { checkOptions, describeArgument } from "../../errors/arguments.ts";
import { quote } from "../../errors/wording.ts";
import { CLOSE_BRACE, CLOSE_BRACKET, COLON, OPEN_BRACE, OPEN_BRACKET } from "../../kernel/json-layout.ts";
import { BACKSLASH, COMMA, LF, QUOTE, SPACE } from "../../kernel/layout.ts";
import { FIRST_NON_ASCII } from "../../writable/short-text.ts";
import { unwrap } from "../../writable/unwrap.ts";
import { OutputFormat, type RecordWriter } from "../record-formats.ts";
import { isAbsent, LineWriter, textOf } from "../text/text-output-format.ts";

export interface JsonLinesOutputOptions {
  /** The fields that hold a key or a value that has no fields of its own. By default `key` and `value`. */
  keyField?: string;
  valueField?: string;
}

type Fields = Record<string, unknown>;

const ABSENT = Symbol("no key or no value");
const SHORT_STRING = 40;
/** From this many fields on, one call of JSON.stringify is faster than writing each. */
const MANY_FIELDS = 3;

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

/** Whether JSON.stringify writes a value without loss. */
function isSimple(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
  return typeof value === "string" || typeof value === "boolean" || value === null;
}

/** Unlike JSON.stringify, it writes a `bigint`, and keeps what that would turn into null or 0. */
function scalarText(plain: unknown): string {
  if (isSimple(plain) || JSON.isRawJSON(plain)) return JSON.stringify(plain);
  if (typeof plain === "number") return plain === 0 ? "-0" : `"${plain}"`;
  if (typeof plain === "bigint") return String(plain);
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
    const first = isAbsent(key) ? ABSENT : plainOf(key);
    const second = isAbsent(value) ? ABSENT : plainOf(value);
    if (first === ABSENT && second === ABSENT) return;
    if (first !== ABSENT && second !== ABSENT) this.assertDistinct(first, second);
    this.put(OPEN_BRACE);
    this.writePart(first, this.keyField);
    this.writePart(second, this.valueField);
    this.closeWith(CLOSE_BRACE);
    this.put(LF);
  }

  private assertDistinct(key: unknown, value: unknown): void {
    const names = hasFields(key) ? Object.keys(key) : [this.keyField];
    const shared = names.find((name) => (hasFields(value) ? Object.hasOwn(value, name) : name === this.valueField));
    if (shared === undefined) return;
    const remedy = "rename one, or write NullWritable.get() as the key";
    throw new RangeError(`the key and the value both have a field ${quote(shared)}; ${remedy}`);
  }

  /** Writes a key's or a value's fields, or else one field that holds it. */
  private writePart(plain: unknown, name: string): void {
    if (hasFields(plain)) this.writeFields(plain);
    else if (plain !== ABSENT) this.writeField(name, plain);
  }

  private writeFields(fields: Fields): void {
    const names = Object.keys(fields);
    if (names.length >= MANY_FIELDS && Object.values(fields).every(isSimple)) {
      this.batch.writeChars(JSON.stringify(fields).slice(1, -1));
      this.put(COMMA);
      return;
    }
    for (const name of names) {
      const value = fields[name];
      if (value !== undefined) this.writeField(name, plainOf(value));
    }
  }

  /** Every field and element is followed by a comma, of which `closeWith` replaces the last. */
  private writeField(name: string, plain: unknown): void {
    this.writeString(name);
    this.put(COLON);
    this.writeValue(plain);
    this.put(COMMA);
  }

  private closeWith(closing: number): void {
    const { batch } = this;
    if (batch.bytes[batch.length - 1] === COMMA) batch.length--;
    this.put(closing);
  }

  private writeValue(plain: unknown): void {
    if (typeof plain === "string") this.writeString(plain);
    else if (Array.isArray(plain)) {
      this.put(OPEN_BRACKET);
      for (const item of plain) {
        this.writeValue(plainOf(item ?? null));
        this.put(COMMA);
      }
      this.closeWith(CLOSE_BRACKET);
    } else if (hasFields(plain)) {
      this.put(OPEN_BRACE);
      this.writeFields(plain);
      this.closeWith(CLOSE_BRACE);
    } else this.batch.writeChars(scalarText(plain));
  }

  /** A short string of plain ASCII is copied by a loop, which is faster than a call of JSON.stringify. */
  private writeString(text: string): void {
    const { batch } = this;
    const start = batch.length;
    if (text.length <= SHORT_STRING) {
      batch.claim(text.length + 2);
      const { bytes } = batch;
      let done = 0;
      for (; done < text.length; done++) {
        const char = text.charCodeAt(done);
        if (char < SPACE || char >= FIRST_NON_ASCII || char === QUOTE || char === BACKSLASH) break;
        bytes[start + 1 + done] = char;
      }
      bytes[start] = bytes[start + 1 + done] = QUOTE;
      if (done === text.length) return;
      batch.length = start;
    }
    batch.writeChars(JSON.stringify(text));
  }

  private put(byte: number): void {
    const at = this.batch.claim(1);
    this.batch.bytes[at] = byte;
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
