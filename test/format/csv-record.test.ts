import { Readable } from "node:stream";
import { inspect, isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { CsvInputFormat, CsvRecord, FileInputFormat, Job, JobDriver, joinRows, Mapper } from "../../dist/index.js";

const LEFT = "k,length\n1,mine\n2,secret\n1,mine\n";
const rows = () => Array.fromAsync(joinRows(Readable.from([LEFT]), Readable.from(["k,b\n1,p\n2,q\n"]), { on: "k" }));

test("a joined row prints and serialises as its own fields", async () => {
  const [row] = await rows();
  expect(JSON.stringify(row)).toBe('{"k":"1","length":"mine","b":"p"}');
  expect(inspect(row)).toBe("CsvRecord { k: '1', length: 'mine', b: 'p' }");
  expect(String(row)).toBe("1,mine,p");
  const own = { names: ["k", "length", "b"], fields: ["1", "mine", "p"] };
  expect([{ ...row }, structuredClone(row)]).toEqual([own, own]);
  expect(inspect(row, { customInspect: false, showHidden: true, depth: null })).not.toMatch(/secret|Buffer/);
});

test("joined rows are deeply equal if their names and fields are", async () => {
  const [first, second, third] = await rows();
  const made = CsvRecord.of({ k: "1", length: "mine", b: "p" });
  expect([second, third, made].map((other) => isDeepStrictEqual(first, other))).toEqual([false, true, true]);
});

test("so does a row that follows one which was read whole", async () => {
  const seen = [];
  for await (const row of joinRows(Readable.from([LEFT]), Readable.from(["k\n1\n"]), { on: "k" })) {
    row.toArray().fill("changed");
    seen.push(row);
  }
  expect(structuredClone(seen[1])).toEqual({ names: ["k", "length"], fields: ["1", "mine"] });
  expect(isDeepStrictEqual(seen[0], seen[1])).toBe(true);
});

test("a row without names is an array in JSON", () => {
  expect(JSON.stringify(CsvRecord.of(["a", "b"]))).toBe('["a","b"]');
});

test("a mapper's row shows only itself, and is not taken for another", async () => {
  const seen = [];
  class Keeper extends Mapper {
    map(_offset, row) {
      seen.push(row);
    }
  }
  const job = Job.getInstance().setMapperClass(Keeper).setNumReduceTasks(0);
  job.setInputFormatClass(new CsvInputFormat({ header: true }));
  FileInputFormat.addInputPath(job, "in");
  await new JobDriver(job).withInput("in", LEFT).run();
  expect(JSON.stringify(seen[0])).toBe('{"k":"1","length":"mine"}');
  expect(inspect([seen[0], { ...seen[0] }, structuredClone(seen[0])], { depth: null })).not.toMatch(/secret|Buffer/);
  expect(isDeepStrictEqual(seen[0], seen[1])).toBe(false);
});
