// Mistakes that JavaScript lets a job make, and their harmless neighbours. They run on the engine's own tasks.
import * as fc from "fast-check";
import {
  ArrayWritable,
  BooleanWritable,
  BytesWritable,
  Configuration,
  CsvInputFormat,
  CsvOutputFormat,
  DataOutput,
  DoubleWritable,
  FileInputFormat,
  FloatWritable,
  HashPartitioner,
  IntWritable,
  Job,
  JobDriver,
  KeyValueTextInputFormat,
  LongWritable,
  loadJob,
  MapDriver,
  Mapper,
  MultipleOutputs,
  NullWritable,
  Partitioner,
  ReduceDriver,
  Reducer,
  Text,
  TextInputFormat,
  TextOutputFormat,
  WritableComparator,
} from "mrjoin";
import { describe, expect, test } from "vitest";
import { PairMapper, textJob } from "../jobs/text-job.ts";
import { WORD_COUNT } from "../support/command.ts";

const INPUT = "b 1\na 2\na 3\n";
const SORTED = ["a\t2", "a\t3", "b\t1"];

const newJob = () => textJob(["in", "out"], new Configuration());
const run = (job, input = INPUT) => new JobDriver(job).withInput("in", input).run();
const noop = () => {};

/** A subclass of `base` with the given methods. */
function extend(base, methods) {
  class Own extends base {}
  Object.assign(Own.prototype, methods);
  return Own;
}

const mapping = (map) => newJob().setMapperClass(extend(Mapper, { map }));
const reducing = (reduce) => newJob().setReducerClass(extend(Reducer, { reduce }));

describe("a method that the engine would not call", () => {
  test.for([
    ["setMapperClass", Mapper, "mapper", "name it map()"],
    ["setMapperClass", Mapper, "Map", "name it map()"],
    ["setMapperClass", Mapper, "reduce", "name it map()"],
    ["setMapperClass", Mapper, "process", "overrides nothing"],
    ["setMapperClass", PairMapper, "mpa", "name it map()"],
    ["setMapperClass", PairMapper, "setUp", "name it setup()"],
    ["setMapperClass", PairMapper, "configure", "name it setup()"],
    ["setMapperClass", PairMapper, "close", "name it cleanup()"],
    ["setMapperClass", PairMapper, "clean_up", "name it cleanup()"],
    ["setMapperClass", PairMapper, "run", "move its code"],
    ["setReducerClass", Reducer, "reducer", "name it reduce()"],
    ["setCombinerClass", Reducer, "combine", "name it reduce()"],
    ["setPartitionerClass", Partitioner, "partition", "name it getPartition()"],
    ["setPartitionerClass", HashPartitioner, "getpartition", "name it getPartition()"],
    ["setPartitionerClass", HashPartitioner, "setConf", "read the settings"],
    ["setSortComparatorClass", WritableComparator, "compareTo", "name it compare()"],
    ["setGroupingComparatorClass", WritableComparator, "Compare", "name it compare()"],
    ["setOutputKeyClass", Text, "compareto", "name it compareTo()"],
    ["setOutputKeyClass", Text, "hashcode", "name it hashCode()"],
  ])("%s: %o with %s() is refused", async ([setter, base, name, remedy]) => {
    const failure = await run(newJob()[setter](extend(base, { [name]: noop }))).catch((error) => error);
    expect(failure.message).toContain(`Own.${name}() is never called`);
    expect(failure.message).toContain(remedy);
  });

  test.for([
    [
      class Static extends Mapper {
        static map() {}
      },
      "Static.map() is never called; make it a method named map, not static",
    ],
    [
      class Prepared extends Mapper {
        setup() {}
        process(_key, _value, _context) {}
      },
      "Prepared.process() is never called, and the class has no map()",
    ],
    [
      class Field extends Mapper {
        mapper = noop;
      },
      "Field.mapper() is never called",
    ],
    [
      class Shadowed extends PairMapper {
        map = new Map();
      },
      "Shadowed.map must be a method, but is an object of class Map",
    ],
    [
      class Yielding extends Mapper {
        map = function* () {};
      },
      "Yielding.map() is a generator",
    ],
  ])("%o is refused by MapDriver too", async ([type, message]) => {
    await expect(new MapDriver(type).run()).rejects.toThrow(message);
  });

  test("a comparator of raw bytes, a partitioner with no method and a format's Hadoop method are refused", async () => {
    const Raw = extend(WritableComparator, { compare: (_b1, _s1, _l1, _b2, _s2, _l2) => 0 });
    await expect(run(newJob().setSortComparatorClass(Raw))).rejects.toThrow("gets two keys, not their bytes");
    await expect(run(newJob().setPartitionerClass(extend(Partitioner)))).rejects.toThrow("getPartition() is missing");
    const Whole = extend(TextInputFormat, { isSplitable: () => false });
    expect(() => newJob().setInputFormatClass(Whole)).toThrow("Own.isSplitable() is never called");
  });

  test("helpers, fields and classes without methods are allowed", async () => {
    class Template extends PairMapper {
      map(...record) {
        this.run(...record);
        this.close();
      }
      run(...record) {
        super.map(...record);
      }
      close() {}
      unused() {}
    }
    class Filled extends Template {
      close() {}
    }
    class Field extends Reducer {
      reduce = (...group) => super.reduce(...group);
      reducer() {}
    }
    expect((await run(newJob().setMapperClass(Filled).setReducerClass(Field))).output).toEqual(SORTED);
    expect((await run(newJob().setReducerClass(extend(Reducer)))).output).toEqual(SORTED);
  });
});

describe("a method that returns instead of writing", () => {
  test.for([
    ["a pair", (_key, value) => [value, value]],
    ["pairs", async (_key, value) => [[value.get(), 1]]],
    ["a Writable", (_key, value) => value],
    ["an entry", (key, value) => ({ key, value })],
    ["a generator", () => (function* () {})()],
  ])("%s is refused", async ([, map]) => {
    await expect(run(mapping(map))).rejects.toThrow(/Own returned .* and wrote nothing/);
  });

  test("in a reducer or a combiner is refused", async () => {
    const Returning = extend(Reducer, { reduce: (key, [value]) => [key, value] });
    await expect(run(newJob().setReducerClass(Returning))).rejects.toThrow("wrote nothing");
    await expect(run(newJob().setCombinerClass(Returning))).rejects.toThrow("wrote nothing");
  });

  test("is harmless in a class that writes", async () => {
    class Last extends Reducer {
      reduce = (key) => Object.assign(this, { key }).key;
      cleanup = (context) => context.write(this.key, null);
    }
    expect((await run(newJob().setReducerClass(Last))).output).toEqual(["b"]);
  });
});

describe("a job that writes nothing", () => {
  const silent = extend(Reducer, { reduce: noop });

  test.for([
    ["mapper", () => mapping(noop)],
    ["mapper", () => mapping(noop).setNumReduceTasks(0)],
    ["combiner", () => newJob().setCombinerClass(silent)],
    ["reducer", () => newJob().setReducerClass(silent)],
  ])("names its %s", async ([role, makeJob]) => {
    const [{ message }] = (await run(makeJob())).warnings;
    expect(message).toContain(`the job read 3 records and wrote none, since its ${role} wrote nothing. Likely causes`);
  });

  test("has no warning if it read nothing, or wrote to a named output", async () => {
    const job = reducing((key, _values, context) => new MultipleOutputs(context).write("keys", key, null));
    MultipleOutputs.addNamedOutput(job, "keys");
    expect([(await run(job)).warnings, (await run(newJob(), "")).warnings]).toEqual([[], []]);
  });
});

describe("a combiner", () => {
  const combining = (methods) => run(newJob().setCombinerClass(extend(Reducer, methods)));

  test.for([
    ["replaces", (_key, [value], context) => context.write(new Text("b"), value)],
    [
      "changes",
      (key, [value], context) => {
        key.set("b");
        context.write(key, value);
      },
    ],
  ])("that %s its key is refused", async ([, reduce]) => {
    await expect(combining({ reduce })).rejects.toThrow('key "a": the combiner Own failed: it wrote the key "b"');
  });

  test("may write in cleanup(), but only keys that it was given", async () => {
    const writing = (key) => ({ reduce: noop, cleanup: (context) => context.write(new Text(key), new Text("0")) });
    expect((await combining(writing("b"))).output).toEqual(["b\t0"]);
    await expect(combining(writing("c"))).rejects.toThrow('it wrote the key "c"');
  });
});

test("what a task sets reaches its combiner, but no other task and not the job", async () => {
  const seen = [];
  const note = (name) => (context) => {
    seen.push(`${name} ${context.getConfiguration().get("by")}`);
    context.getConfiguration().set("by", name);
  };
  const job = newJob().setMapperClass(extend(PairMapper, { setup: note("mapper") }));
  job.setCombinerClass(extend(Reducer, { setup: note("combiner") }));
  job.setReducerClass(extend(Reducer, { setup: note("reducer") })).setNumReduceTasks(2);
  await run(job);
  expect(seen).toEqual(["mapper undefined", "combiner mapper", "reducer undefined", "reducer undefined"]);
  expect(job.getConfiguration().get("by")).toBeUndefined();
});

describe("TextOutputFormat", () => {
  const write = (key, value, job = reducing((_key, _values, context) => context.write(key, value))) => run(job, "a 1");

  test("refuses exactly the records that have a line break", () => {
    const texts = fc.string({ unit: fc.constantFrom(..."aaaé\t\v\f\0\u010a\u020d\n\r"), maxLength: 9 });
    const property = fc.asyncProperty(texts, texts, async (key, value) => {
      if (/[\n\r]/.test(key + value))
        await expect(write(key, value)).rejects.toThrow(/has a line break.*CsvOutputFormat/);
      else expect((await write(key, value)).output).toEqual([`${key}\t${value}`]);
    });
    return fc.assert(property, { seed: 1, numRuns: 100 });
  });

  test("refuses a separator with a line break, and a method that was not called", async () => {
    await expect(run(newJob().setOutputFormatClass(new TextOutputFormat({ separator: "\n" })))).rejects.toThrow(
      "cannot hold a line break",
    );
    await expect(write("a", NullWritable.get)).rejects.toThrow("function get was written instead of a value");
  });
});

describe("wrong arguments", () => {
  test.for([
    [(context, text) => context.write(text), "takes two arguments, a key and a value, not 1"],
    [(context, text) => context.write(text, text, text), "not 3"],
    [(context) => context.getCounter("name"), "takes a group and a name"],
    [(context, text) => context.warn("odd", text, text), "one sample"],
    [(context, text) => new MultipleOutputs(context).write(text, text, "name"), "an output's name, a key and a value"],
    [(context, text) => new MultipleOutputs(context).write("name", text, text, "path"), "an output's name"],
  ])("in a task are refused: %s", async ([call, message]) => {
    const driver = new MapDriver(extend(Mapper, { map: (_key, text, context) => call(context, text) }));
    await expect(driver.withInput(null, new Text("a")).run()).rejects.toThrow(message);
  });

  test.for([
    [() => new Text(undefined), "a Text takes a string, not undefined"],
    [() => new Text(["a"]), "not an object of class Array"],
    [() => new Text().set(null), "not null"],
    [() => new Text("a").compareTo("b"), "takes another Text"],
    [() => new Text("a").equals("a"), "takes another Text"],
    [() => Text.compare(new Text("a"), new Text("b")), "takes two strings"],
    [() => new IntWritable("5"), 'IntWritable takes a number, not the string "5"'],
    [() => new LongWritable(undefined), "not undefined"],
    [() => new FloatWritable("x"), "takes a number"],
    [() => new DoubleWritable().set(new Text("1")), "takes a number"],
    [() => new IntWritable(1).compareTo(2), "takes another IntWritable"],
    [() => new BooleanWritable("false"), "true or false"],
    [() => new BytesWritable("abc"), "a Uint8Array"],
    [() => new ArrayWritable([new Text()]), "the class of its elements first"],
    [() => new ArrayWritable(Text, ["a"]).write(new DataOutput()), "elements of class Text"],
    [() => new DataOutput().writeDouble(undefined), "takes a number"],
    [() => new DataOutput().write("abc"), "a Uint8Array"],
    [() => new Configuration().set("name", undefined), "a string, a number or a boolean"],
    [() => new Configuration().getInt("name"), "name is not set"],
    [() => Job.getInstance("name"), "a Configuration takes"],
    [() => newJob().setOutputKeyClass(new Text()), "a class such as Text is needed"],
    [() => newJob().setInputFormatClass(TextOutputFormat), "an InputFormat is needed"],
    [() => newJob().setOutputFormatClass(undefined), "an OutputFormat is needed"],
    [() => newJob().addCacheFile("a", "b"), "takes one path"],
    [() => FileInputFormat.addInputPath(newJob(), "a", "b"), "the job and one path"],
    [() => FileInputFormat.addInputPath("a", newJob()), "the job first"],
    [() => new TextOutputFormat(","), "takes { separator }"],
    [() => new KeyValueTextInputFormat({ delimiter: "," }), 'has no option "delimiter"'],
    [() => new CsvInputFormat({ delimeter: ";" }), 'has no option "delimeter"'],
    [() => new CsvInputFormat({ header: "false" }), "a value of type boolean"],
    [() => new CsvOutputFormat({ header: true }), "`header` takes"],
    [() => new MapDriver(Reducer), "a class that extends Mapper"],
    [() => loadJob(WORD_COUNT, "in"), "its arguments as an array"],
  ])("are refused: %s", async ([call, message]) => {
    await expect(async () => call()).rejects.toThrow(message);
  });

  test("a subclass of a Writable may pass on its lack of an argument", () => {
    const passingOn = (base) =>
      class extends base {
        constructor(value) {
          super(value);
        }
      };
    expect([Text, FloatWritable].map((base) => new (passingOn(base))().get())).toEqual(["", 0]);
  });

  test("equal Texts name one counter", async () => {
    const { counters } = await run(
      reducing((_key, _values, context) => context.getCounter("g", new Text("n")).increment()),
    );
    expect(counters.findCounter("g", "n").getValue()).toBe(2);
  });

  test("ReduceDriver refuses a second pass over the values, as the engine does", async () => {
    const Twice = extend(Reducer, { reduce: (_key, values) => void [...values, ...values] });
    await expect(new ReduceDriver(Twice).withInput("a", [1]).run()).rejects.toThrow("only once");
  });
});

test.for([IntWritable, LongWritable, FloatWritable, DoubleWritable])("operators act on the number in %o", (Type) => {
  const [ten, nine] = [new Type(10), new Type(9)];
  expect([ten > nine, ten <= nine, ten + nine, Math.max(ten, nine)]).toEqual([true, false, 19, 10]);
});

test("a float that is added to a string prints as it does alone", () => {
  expect(["at ", new FloatWritable(0.1)].reduce((text, item) => text + item)).toBe("at 0.1");
});

test.for([
  ["asks for the length of its values", (key, values, context) => context.write(key, `${values.length}`), "no length"],
  ["writes an array of plain objects", (key, _values, context) => context.write(key, [1, {}]), "no toString()"],
])("a reducer that %s is stopped", async ([, reduce, message]) => {
  await expect(run(reducing(reduce))).rejects.toThrow(message);
});

test("CsvOutputFormat quotes a row that would be skipped as a copy of its header", async () => {
  const job = newJob().setOutputFormatClass(new CsvOutputFormat({ header: ["a", "2"] }));
  expect((await run(job)).output).toEqual(["a,2", '"a","2"', "a,3", "b,1"]);
});

test("waitForCompletion() refuses an option that it would ignore", async () => {
  await expect(newJob().waitForCompletion({ overwrite: true })).rejects.toThrow('has no option "overwrite"');
});
