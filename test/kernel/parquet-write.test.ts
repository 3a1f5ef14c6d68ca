// The Parquet writer's loops, against the plain code that they stand in for.
import * as fc from "fast-check";
import { snappyUncompress } from "hyparquet/src/snappy.js";
import { expect, test } from "vitest";
import { leafOf, typeNamed } from "../../src/format/parquet/write/named-type.ts";
import { parserOf } from "../../src/format/parquet/write/parse-value.ts";
import { RowGroupEncoder } from "../../src/format/parquet/write/row-group.ts";
import { TextConverter } from "../../src/format/parquet/write/text-converter.ts";
import { encodeRow, TAGGED_ROWS } from "../../src/format/row-encoding.ts";
import { Kernel, sizedTexts } from "../../src/kernel/kernel.ts";
import { SNAPPY_TABLE_BYTES } from "../../src/kernel/parquet-write-layout.ts";

const { PARQUET_RUNS = 12, PARQUET_SEED = 1 } = process.env;
const runs = (factor) => ({ numRuns: factor * Number(PARQUET_RUNS), seed: Number(PARQUET_SEED) });
const kernel = new Kernel();
const [input, output] = [1, 2].map(() => kernel.allocate(2 ** 24));

function place(bytes) {
  kernel.bytes.set(bytes, input);
  return { start: input, end: input + bytes.length };
}

const piece = fc.oneof(
  fc.uint8Array({ maxLength: 70, size: "max" }),
  fc.nat(99999).map((number) => Buffer.from(`id${number}`)),
  fc.nat(70000).map((size) => Buffer.alloc(size % 5 ? size % 9 : size, size)),
);

test.for([
  ["compressSnappy", 7 / 6],
  ["compressShortTexts", 5 / 4],
])("%s writes Snappy within its bound", ([loop, growth]) => {
  const table = kernel.allocate(SNAPPY_TABLE_BYTES);
  const property = fc.property(fc.array(piece, { minLength: 1, maxLength: 200, size: "max" }), (pieces) => {
    const bytes = sizedTexts([...pieces, ...pieces.toReversed()]);
    const { start, end } = place(bytes);
    const size = kernel.loops[loop](start, end, output, table) - output;
    expect(size).toBeLessThanOrEqual(32 + growth * bytes.length);
    const back = Buffer.alloc(bytes.length);
    // The decoder skips the stated size.
    snappyUncompress(Buffer.concat([Buffer.of(0), kernel.view(output, size)]), back);
    expect(back.equals(bytes)).toBe(true);
  });
  fc.assert(property, runs(5));
});

test("short texts are compressed the same at any address", () => {
  const table = kernel.allocate(SNAPPY_TABLE_BYTES);
  const bytes = sizedTexts(Array.from({ length: 3000 }, (_, at) => Buffer.from(`id${(at * 7919) % 10 ** 7}`)));
  const results = Array.from({ length: 40 }, (_, step) => {
    // Places are kept in 16 bits, so the texts lie across a multiple of 2^16.
    const start = (input | 0xffff) + 2 ** 16 - step;
    kernel.bytes.set(bytes, start);
    return kernel.bytes.toString(
      "hex",
      output,
      kernel.loops.compressShortTexts(start, start + bytes.length, output, table),
    );
  });
  expect(new Set(results).size).toBe(1);
});

const digits = (maxLength) => fc.string({ unit: fc.constantFrom(..."00123456789"), maxLength, size: "max" });
const instant = fc.date({ min: new Date("0000-01-01"), max: new Date("9999-12-31"), noInvalidDate: true });
const usualText = fc.oneof(
  fc.tuple(fc.constantFrom("", "-"), digits(20), fc.constantFrom("", "."), digits(20)).map((parts) => parts.join("")),
  fc.noBias(fc.integer()).map((number) => String(number / 977)),
  fc.bigInt(-(2n ** 63n) - 2n, 2n ** 63n + 2n).map(String),
  fc
    .tuple(fc.noBias(fc.integer()), fc.integer({ min: -110, max: 110 }))
    .map(([number, power]) => String((number / 977) * 10 ** power)),
  // Exactly halfway between two doubles.
  fc.bigInt(2n ** 52n, 2n ** 53n).map((number) => `${number}.5`),
  fc.tuple(instant, fc.constantFrom(10, 19, 21, 23, 24)).map(([date, size]) => date.toISOString().slice(0, size)),
  fc.constantFrom("true", "FALSE", "tru", "1900-02-29", "2000-02-29", "2026-04-31"),
);
const anyText = fc.oneof(
  usualText,
  fc
    .tuple(usualText, fc.nat(24), fc.constantFrom(..."039.-+:TZ eé"))
    .map(([text, at, char]) => text.slice(0, at) + char + text.slice(at + 1)),
);

test.for([
  "integer",
  "double",
  "decimal",
  "decimal(9,2)",
  "decimal(18,0)",
  "boolean",
  "date",
  "timestamp",
  "timestamptz",
])("the kernel reads %s as the general parser does", (name) => {
  const leaf = leafOf(typeNamed(name));
  const [converter, parse, expected] = [new TextConverter(kernel), parserOf(leaf), Buffer.alloc(16)];
  const property = fc.property(anyText, (text) => {
    const values = converter.convert(leaf, { ...place(sizedTexts([Buffer.from(text)])), count: 1 });
    const size = parse(text, expected, 0);
    const got = "misfit" in values ? undefined : kernel.bytes.toString("hex", values.start, values.end);
    return got === (size && expected.toString("hex", 0, size));
  });
  fc.assert(property, runs(400));
});

test.for([
  [{ type: "INT96" }, "1969-12-31T23:59:59.999999999", "ffff4e91944e00008b3d2500"],
  [
    { type: "FIXED_LEN_BYTE_ARRAY", type_length: 12, converted_type: "TIMESTAMP_MILLIS" },
    "1969-12-31T23:59:59.998Z",
    `fe${"ff".repeat(11)}`,
  ],
  [{ type: "BYTE_ARRAY", converted_type: "DECIMAL", precision: 5, scale: 1 }, "-12.9", "02000000ff7f"],
  [{ type: "FIXED_LEN_BYTE_ARRAY", type_length: 2, logical_type: { type: "FLOAT16" } }, "-1.5", "00be"],
])("the rare type %j stores %s", ([element, text, hex]) => {
  const out = Buffer.alloc(16);
  expect(out.toString("hex", 0, parserOf(leafOf({ parquet: [element] }))(text, out, 0))).toBe(hex);
});

test("a footer past its limit is refused", () => {
  const encoder = new RowGroupEncoder({ columns: [{ name: "a", type: "string" }], footerBytes: 60 }, kernel);
  const encode = () => encoder.encode({ ...place(encodeRow(TAGGED_ROWS, ["value"])), rows: 1 });
  encode();
  expect(encode).toThrow(/footer would take over.*raise --memory/);
});
