// A family of jobs, of which `-D plan=JSON` picks one. Each line of input is a JSON list of records to write.
import { DoubleWritable, Mapper, Partitioner, Reducer, Text, WritableComparator } from "mrjoin";
import { textJob } from "./text-job.ts";

/** A key of the user's own, whose bytes do not sort as it does. */
class Pair {
  constructor(word = "", number = 0) {
    Object.assign(this, { word, number });
  }

  get() {
    return [this.word, this.number];
  }

  write(output) {
    output.writeVInt(this.number);
    output.writeUTF(this.word);
  }

  readFields(input) {
    this.number = input.readVInt();
    this.word = input.readUTF();
  }

  compareTo(other) {
    return Text.compare(this.word, other.word) || this.number - other.number;
  }
}

/** For each kind of key: how a record becomes one, and the coarser key that a grouping comparator looks at. */
export const KEYS = {
  text: { type: Text, of: (word) => new Text(word), coarse: (word) => new Text([...word][0] ?? "") },
  number: {
    type: DoubleWritable,
    of: (_word, number) => new DoubleWritable(number / 4),
    coarse: (number) => new DoubleWritable(Math.floor(number) + 0),
  },
  pair: { type: Pair, of: (word, number) => new Pair(word, number), coarse: ([word]) => new Text(word) },
};

export default function randomJob(args, conf) {
  const { key, descending, grouped, combined, taken } = JSON.parse(conf.get("plan"));
  const { type, of, coarse } = KEYS[key];

  class ListMapper extends Mapper {
    map(_offset, line, context) {
      for (const [word, number, value] of JSON.parse(line.get())) context.write(of(word, number), new Text(value));
    }
  }
  class Concatenator extends Reducer {
    reduce(key, values, context) {
      context.write(key, new Text([...values].join("")));
    }
  }
  class ListReducer extends Reducer {
    reduce(key, values, context) {
      const seen = [];
      for (const value of values) if (seen.push([context.getCurrentKey().get(), value.get()]) === taken) break;
      context.write(JSON.stringify([key.get(), seen]), null);
    }
  }
  class Descending extends WritableComparator {
    compare = (a, b) => b.compareTo(a);
  }
  class Coarse extends WritableComparator {
    compare = (a, b) => coarse(a.get()).compareTo(coarse(b.get()));
  }
  class ByCoarse extends Partitioner {
    getPartition = (key, _value, partitions) => (coarse(key.get()).hashCode() & 0x7fffffff) % partitions;
  }

  const job = textJob(args, conf).setMapperClass(ListMapper).setOutputKeyClass(type).setReducerClass(ListReducer);
  if (descending) job.setSortComparatorClass(Descending);
  if (grouped) job.setGroupingComparatorClass(Coarse).setPartitionerClass(ByCoarse);
  if (combined) job.setCombinerClass(Concatenator);
  return job;
}
