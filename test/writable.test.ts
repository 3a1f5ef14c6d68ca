import * as fc from "fast-check";
import {
  ArrayWritable,
  BooleanWritable,
  BytesWritable,
  Configuration,
  DataInput,
  DataOutput,
  DoubleWritable,
  FloatWritable,
  IntWritable,
  LongWritable,
  Text,
  VLongWritable,
} from "mrjoin";
import { expect, test } from "vitest";

const SEEDED = { seed: 1, numRuns: 300 };
const texts = fc.oneof(
  fc.string({ unit: "binary", maxLength: 80 }),
  fc.string({ unit: fc.constantFrom("a", "é", "\uffff", "😀") }),
);

class Texts extends ArrayWritable {
  constructor(values = []) {
    super(Text, values);
  }
}

function written(item) {
  const output = new DataOutput(1);
  item.write(output);
  return Buffer.from(output.getData());
}

test.for([
  [Text, texts],
  [IntWritable, fc.integer()],
  [LongWritable, fc.maxSafeInteger()],
  [VLongWritable, fc.oneof(fc.maxSafeInteger(), fc.integer({ min: -300, max: 300 }))],
  [FloatWritable, fc.float()],
  [DoubleWritable, fc.double()],
  [BooleanWritable, fc.boolean()],
  [BytesWritable, fc.uint8Array()],
  [Texts, fc.array(texts.map((text) => new Text(text)))],
])("%o reads back what it wrote", ([Type, values]) => {
  const property = fc.property(values, (value) => {
    const copy = new Type();
    copy.readFields(new DataInput(written(new Type(value))));
    expect(copy.get()).toEqual(value);
  });
  return fc.assert(property, SEEDED);
});

test.for([
  [new Text("é"), "02c3a9"],
  [new IntWritable(-2), "fffffffe"],
  [new VLongWritable(127), "7f"],
  [new VLongWritable(128), "8f80"],
  [new VLongWritable(-113), "8770"],
  [new VLongWritable(65536), "8d010000"],
])("%o has Hadoop's bytes", ([item, hex]) => {
  expect(written(item).toString("hex")).toBe(hex);
});

test.for([new IntWritable(2 ** 31), new IntWritable(1.5), new LongWritable(2 ** 53), new LongWritable(Number.NaN)])(
  "%o is refused, not wrapped",
  (item) => expect(() => written(item)).toThrow(/does not fit/),
);

test("texts compare as their UTF-8 bytes do", () => {
  const property = fc.property(texts, texts, (a, b) => {
    expect(Math.sign(Text.compare(a, b))).toBe(Buffer.compare(Buffer.from(a), Buffer.from(b)));
  });
  return fc.assert(property, SEEDED);
});

test("a float prints with the fewest digits that identify it", () => {
  expect([0.1, 21.3, 1 / 3, 16777216, Number.NaN].map((value) => `${new FloatWritable(value)}`)).toEqual([
    "0.1",
    "21.3",
    "0.33333334",
    "16777216",
    "NaN",
  ]);
});

test("a setting of the wrong kind is an error, not the fallback", () => {
  const conf = new Configuration({ n: " 7", yes: "TRUE", list: "a, b,", typo: "ture" });
  expect([conf.getInt("n", 0), conf.getInt("none", 3), conf.getBoolean("yes", false), conf.getStrings("list")]).toEqual(
    [7, 3, true, ["a", "b"]],
  );
  for (const getter of ["getInt", "getDouble", "getBoolean"])
    expect(() => conf[getter]("typo")).toThrow(/typo must be .*"ture"/);
});
