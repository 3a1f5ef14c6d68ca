// Random DuckDB types. A type has its `sql` and an arbitrary `value`, which is an SQL expression, the `text` that it
// must be read as, and its `json` within a nested value.
import * as fc from "fast-check";

const NULL = { sql: "NULL", text: null, json: "null" };
const literal = (text) => `'${text.replaceAll("'", "''")}'`;
const string = (text, sql = literal(text)) => ({ sql, text, json: JSON.stringify(text) });
const number = (text) => ({ sql: literal(text), text, json: text });
const withoutZeros = (iso) => iso.replace(/\.?0*$/, "");

function integers(sql, bits, isSigned) {
  const size = 2n ** BigInt(bits);
  const min = isSigned ? -size / 2n : 0n;
  return { sql, value: fc.bigInt(min, min + size - 1n).map((value) => number(String(value))) };
}

function decimals([precision, scale]) {
  const most = 10n ** BigInt(precision) - 1n;
  const value = fc.bigInt(-most, most).map((unscaled) => {
    const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, "0");
    const point = digits.length - scale;
    return number(`${unscaled < 0n ? "-" : ""}${digits.slice(0, point)}${scale ? "." : ""}${digits.slice(point)}`);
  });
  return { sql: `DECIMAL(${precision},${scale})`, value };
}

function double(value) {
  const text = Object.is(value, -0) ? "-0" : String(value);
  return Number.isFinite(value) ? number(text) : string(text);
}

const moments = (min, max) => fc.date({ min: new Date(min), max: new Date(max), noInvalidDate: true });
/** ISO texts with `extra` digits after the milliseconds. */
const finer = (dates, extra) =>
  fc.tuple(dates, fc.nat(10 ** extra - 1)).map(([date, rest]) => {
    return withoutZeros(date.toISOString().slice(0, -1) + String(rest).padStart(extra, "0"));
  });
const micros = finer(moments("0001-01-01", "9999-12-31"), 3);
const texts = fc.string({
  unit: fc.constantFrom(..."ab ,\"'\\\n\t\x01é€😀", "a stretch of over sixteen bytes"),
  maxLength: 5,
});

const KEY_TYPES = [
  integers("TINYINT", 8, true),
  integers("USMALLINT", 16, false),
  integers("INTEGER", 32, true),
  integers("UINTEGER", 32, false),
  integers("BIGINT", 64, true),
  integers("UBIGINT", 64, false),
  { sql: "VARCHAR", value: texts.map((text) => string(text)) },
];

const FLAT_TYPES = [
  ...KEY_TYPES,
  ...[
    [4, 4],
    [9, 2],
    [18, 0],
    [18, 17],
    [30, 3],
    [38, 37],
  ].map(decimals),
  { sql: "BOOLEAN", value: fc.boolean().map((value) => number(String(value))) },
  {
    sql: "DOUBLE",
    value: fc
      .oneof(
        fc.double(),
        fc.integer().map((cents) => cents / 100),
      )
      .map(double),
  },
  { sql: "FLOAT", value: fc.integer({ min: -99_999, max: 99_999 }).map((digits) => double(digits / 1000)) },
  { sql: "UUID", value: fc.uuid().map((text) => string(text)) },
  { sql: "BLOB", value: fc.uint8Array().map((bytes) => string(bytes.toBase64(), `unhex('${bytes.toHex()}')`)) },
  { sql: "DATE", value: micros.map((iso) => string(iso.slice(0, 10))) },
  { sql: "TIME", value: micros.map((iso) => string(iso.slice(11))) },
  { sql: "TIMESTAMP", value: micros.map((iso) => string(iso)) },
  { sql: "TIMESTAMPTZ", value: micros.map((iso) => string(`${iso}Z`)) },
  { sql: "TIMESTAMP_NS", value: finer(moments("1700-01-01", "2200-01-01"), 6).map((iso) => string(iso)) },
  {
    sql: "INTERVAL",
    value: fc.tuple(fc.nat(999), fc.nat(999), fc.nat(86_399_999)).map(([months, days, ms]) => {
      return string(
        `P${months}M${days}DT${ms / 1000}S`,
        `to_months(${months}) + to_days(${days}) + to_microseconds(${ms}000)`,
      );
    }),
  },
];

const cast = (type, value) => value.map((one) => ({ ...one, sql: `(${one.sql})::${type.sql}` }));
export const valueOrNull = (type) => cast(type, fc.oneof({ weight: 4, arbitrary: type.value }, fc.constant(NULL)));
const nested = (sql, json) => ({ sql, text: json, json });
const all = (values, property) => values.map((value) => value[property]).join();

function listOf(item) {
  const lists = fc.array(valueOrNull(item), { maxLength: 4 });
  return {
    sql: `${item.sql}[]`,
    value: lists.map((items) => nested(`[${all(items, "sql")}]`, `[${all(items, "json")}]`)),
  };
}

function structOf([first, second]) {
  const value = fc.tuple(valueOrNull(first), valueOrNull(second)).map(([a, b]) => {
    return nested(`{a: ${a.sql}, 'b"': ${b.sql}}`, `{"a":${a.json},"b\\"":${b.json}}`);
  });
  return { sql: `STRUCT(a ${first.sql}, "b""" ${second.sql})`, value };
}

function mapOf([key, item]) {
  const entry = fc.tuple(cast(key, key.value), valueOrNull(item));
  const value = fc.uniqueArray(entry, { selector: ([{ text }]) => text, maxLength: 3 }).map((entries) => {
    const json = entries.map(([{ text }, { json }]) => `${JSON.stringify(text)}:${json}`);
    return nested(`MAP {${entries.map((pair) => `${pair[0].sql}: ${pair[1].sql}`)}}`, `{${json}}`);
  });
  return { sql: `MAP(${key.sql}, ${item.sql})`, value };
}

export function typeOfDepth(depth) {
  const flat = fc.noBias(fc.constantFrom(...FLAT_TYPES));
  if (depth === 0) return flat;
  const inner = typeOfDepth(depth - 1);
  const maps = fc.tuple(fc.constantFrom(...KEY_TYPES), inner).map(mapOf);
  return fc.oneof({ weight: 3, arbitrary: flat }, inner.map(listOf), fc.tuple(inner, inner).map(structOf), maps);
}
