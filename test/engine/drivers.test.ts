import { Configuration, CsvRecord, JobDriver, LongWritable, MapDriver, Mapper, ReduceDriver, Text } from "mrjoin";
import { expect, test } from "vitest";
import { DataSet } from "../../examples/cities/common/data-sets.ts";
import { BufferingReducer } from "../../examples/cities/reduce-side/buffering-reducer.ts";
import { TaggedValue } from "../../examples/cities/reduce-side/tagged-value.ts";
import { CityMapper } from "../../examples/cities/scalable/city-mapper.ts";
import { StreamingReducer } from "../../examples/cities/scalable/streaming-reducer.ts";
import { TaggedKey } from "../../examples/cities/scalable/tagged-key.ts";
import scalableJoin from "../../examples/cities/scalable-join.ts";
import { PAIRS } from "../jobs/suite.ts";
import traps from "../jobs/traps.ts";

const tagged = (tag, name) => new TaggedValue(tag, new Text(name));
const shown = (records) => records.map((record) => record.join("|"));

test("MapDriver gives what a mapper wrote", async () => {
  const city = CsvRecord.of({ Country: "de", Region: "02", AccentCity: "München" });
  const { output } = await new MapDriver(CityMapper).withInput(new LongWritable(), city).run();
  expect(output).toEqual([[new TaggedKey("de,02", DataSet.CITY), new Text("München")]]);
});

test("MapDriver keeps each record as it was when written", async () => {
  class Reusing extends Mapper {
    map(key, _value, context) {
      context.write(key, null);
      key.set("changed");
    }
  }
  expect((await new MapDriver(Reusing).withInput(new Text("a"), null).run()).output).toEqual([[new Text("a"), null]]);
});

test("the reduce-side reducer assumes no order of values", async () => {
  const values = [tagged(DataSet.CITY, "A"), tagged(DataSet.REGION, "R"), tagged(DataSet.CITY, "B")];
  const { output } = await new ReduceDriver(BufferingReducer).withInput(new Text("k"), values).run();
  expect(shown(output)).toEqual(["A|R", "B|R"]);
});

test("ReduceDriver has current keys, named outputs, counters, warnings and a configuration", async () => {
  const record = (key, dataSet, name) => [new TaggedKey(key, dataSet), new Text(name)];
  const driver = new ReduceDriver(StreamingReducer)
    .withGroup([record("a", DataSet.REGION, "R"), record("a", DataSet.CITY, "A")])
    .withGroup([record("b", DataSet.CITY, "B")]);
  const { output, namedOutputs, counters, warnings } = await driver.run();
  expect([shown(output), shown(namedOutputs.unmatched)]).toEqual([["A|R"], ["B|b"]]);
  expect(counters.findCounter("Cities", "Without a region").getValue()).toBe(1);
  expect(warnings).toMatchObject([{ count: 1, samples: ["b"] }]);
  await expect(driver.withConfiguration({ "cities.strict": true }).run()).rejects.toThrow("B has no region");
});

test("JobDriver runs a whole job on texts", async () => {
  const driver = new JobDriver(scalableJoin(["cities", "regions", "out"], new Configuration()).setNumReduceTasks(3));
  await expect(driver.run()).rejects.toThrow('the job reads "cities"');
  const result = await driver
    .withInput("cities", "de,k,Köln,07,,0,0\nxx,y,Y,00,,0,0")
    .withInput("regions", "DE,07,NRW")
    .run();
  expect(result).toMatchObject({ output: ["Köln\tNRW"], namedOutputs: { unmatched: ["Y\txx,00"] } });
});

test("JobDriver makes the engine's checks", async () => {
  const job = traps(["in", "out"], new Configuration({ case: "split-by-default" }));
  await expect(new JobDriver(job).withInput("in", PAIRS).run()).rejects.toThrow("the partitioner splits a group");
});
