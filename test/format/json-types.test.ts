import { expect, test } from "vitest";
import { INPUT_FORMATS, openReader } from "../../src/format/formats.ts";
import { FieldSurvey } from "../../src/format/json/field-survey.ts";
import { NO_VALUES, typeOf } from "../../src/format/json/value-kinds.ts";
import { ReadBuffers } from "../../src/format/read-buffers.ts";
import { openFile } from "../../src/fs/file-ref.ts";
import { Kernel } from "../../src/kernel/kernel.ts";

const buffers = new ReadBuffers(new Kernel(), { bytes: 2 ** 20, option: "--max-record" });

test.for([
  ["true false null", "boolean"],
  ["0 -9223372036854775808 9223372036854775807 null", "integer"],
  ["1 1.10 2e-3 0.30000000000000004 1.5000000000000000000", "double"],
  ["1 -0", "double"],
  ["1.0", "double"],
  [`1 1${"0".repeat(40)}`, "double"],
  ["1 9223372036854775808", 0],
  ["9007199254740993 0.125", 3],
  ["0.30000000000000001", 17],
  ["9007199254740993 1e0", "string"],
  ["1e400", "string"],
  ["1e-400", "string"],
  ["1".repeat(39), "string"],
  ['1 "2"', "string"],
  ["1 true", "string"],
  ["[1]", "string"],
  ["null", "string"],
])("a column of %s has the type, or the decimal scale, %s", async ([values, expected]) => {
  const bytes = Buffer.from(values.replace(/(\S+) ?/g, '{"v":$1}\n'));
  const ref = { name: "in", size: bytes.length, bytes };
  const layout = await INPUT_FORMATS.jsonl.inspect(await openFile(ref), buffers, {});
  const survey = new FieldSurvey({ paths: [], findsKinds: true, keepsBadRows: false }, buffers);
  await survey.read(await openReader({ ref, layout }, buffers));
  const type = typeOf(new Map(survey.totals.kinds).get("v") ?? NO_VALUES);
  expect(type.parquet?.[0].scale ?? type).toBe(expected);
});
