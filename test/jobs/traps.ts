// Jobs that each make one mistake, most of which Hadoop would answer with wrong output.
import {
  CsvInputFormat,
  IntWritable,
  Mapper,
  MultipleOutputs,
  Partitioner,
  Reducer,
  Text,
  WritableComparator,
} from "mrjoin";
import { oneOf, PairMapper } from "./text-job.ts";

const comparator = (compare) =>
  class Faulty extends WritableComparator {
    compare(a, b) {
      return compare(a.get(), b.get());
    }
  };

const partitioner = (getPartition) =>
  class Faulty extends Partitioner {
    getPartition = getPartition;
  };

const mapper = (map) =>
  class Faulty extends Mapper {
    map = map;
  };

const reducer = (reduce) =>
  class Faulty extends Reducer {
    reduce = reduce;
  };

/** Shuffles values that write the numbers 1 and 2, and read them back with `read`. */
function misread(job, read) {
  class Point {
    x = 1;
    y = 2;

    write(output) {
      output.writeInt(this.x);
      output.writeInt(this.y);
    }

    readFields(input) {
      read(this, input);
    }

    toString() {
      return `${this.x},${this.y}`;
    }
  }
  return job
    .setOutputValueClass(Point)
    .setMapperClass(mapper((_offset, line, context) => context.write(line, new Point())));
}

function refuse(text) {
  if (String(text).includes("b2")) throw new RangeError("no b2 here");
}

class RefusingMapper extends PairMapper {
  map(offset, line, context) {
    refuse(line);
    super.map(offset, line, context);
  }
}

class Trimmed extends Text {
  constructor(text) {
    super(text.trim());
  }
}

class FailingSetup extends Reducer {
  setup() {
    throw new Error("not ready");
  }
}

const byLetter = comparator((a, b) => Text.compare(a[0], b[0]));

export default oneOf({
  "split-by-default": (job) => job.setGroupingComparatorClass(byLetter).setNumReduceTasks(2),
  "split-by-value": (job) =>
    job.setPartitionerClass(partitioner((_key, value) => Number(value.get()) % 2)).setNumReduceTasks(2),
  "separated-group": (job) => job.setGroupingComparatorClass(comparator((a, b) => Text.compare(a[1], b[1]))),
  "negative-partition": (job) => job.setPartitionerClass(partitioner(() => -1)).setNumReduceTasks(2),
  "high-partition": (job) => job.setPartitionerClass(partitioner(() => 2)).setNumReduceTasks(2),
  "boolean-comparator": (job) => job.setSortComparatorClass(comparator((a, b) => a > b)),
  "one-sided-comparator": (job) => job.setSortComparatorClass(comparator((a, b) => (a > b ? 1 : 0))),
  "reads-less": (job) => misread(job, (_point, input) => input.readInt()),
  "reads-more": (job) => misread(job, (_point, input) => [input.readInt(), input.readLong()]),
  "reads-swapped": (job) =>
    misread(job, (point, input) => Object.assign(point, { y: input.readInt(), x: input.readInt() })),
  "needs-arguments": (job) => job.setOutputValueClass(Trimmed),
  "wrong-class": (job) => job.setOutputValueClass(IntWritable),
  "plain-string": (job) => job.setMapperClass(mapper((_offset, line, context) => context.write("key", line))),
  "values-twice": (job) => job.setReducerClass(reducer((_key, values) => void [...values, ...values])),
  "undeclared-output": (job) =>
    job.setReducerClass(reducer((key, _values, context) => new MultipleOutputs(context).write("extra", key, key))),
  "unknown-column": (job) =>
    job.setInputFormatClass(CsvInputFormat).setMapperClass(mapper((_offset, row) => void row.get("b2 1"))),
  "no-to-string": (job) => job.setReducerClass(reducer((key, _values, context) => context.write(key, { sum: 1 }))),
  "async-combiner": (job) => job.setCombinerClass(reducer(async () => {})),
  "mapper-throws": (job) => job.setMapperClass(RefusingMapper),
  "mapper-rejects": (job) => job.setMapperClass(mapper(async (_offset, line) => refuse(await line))),
  "combiner-throws": (job) => job.setCombinerClass(reducer(refuse)),
  "reducer-throws": (job) => job.setReducerClass(reducer(refuse)),
  "late-write": (job) =>
    job.setReducerClass(reducer((key, _values, context) => void setTimeout(() => context.write(key, key), 500))),
  "combiner-changes-key": (job) =>
    job.setCombinerClass(reducer((key, [value], context) => context.write(new Text(`${key}:`), value))),
  "setup-throws": (job) => job.setReducerClass(FailingSetup),
});
