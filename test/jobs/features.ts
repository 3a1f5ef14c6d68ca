// Jobs that each use one feature of the API.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import {
  CsvInputFormat,
  CsvOutputFormat,
  DoubleWritable,
  KeyValueTextInputFormat,
  Mapper,
  MultipleOutputs,
  NullWritable,
  Partitioner,
  Reducer,
  Text,
  WritableComparator,
} from "mrjoin";
import { oneOf, PairMapper } from "./text-job.ts";

class FirstLetterComparator extends WritableComparator {
  compare(a, b) {
    return Text.compare(a.get()[0], b.get()[0]);
  }
}

class FirstLetterPartitioner extends Partitioner {
  getPartition(key, _value, partitions) {
    return key.get().charCodeAt(0) % partitions;
  }
}

class KeepingReducer extends Reducer {
  kept = [];

  reduce(key, values, context) {
    for (const value of values) this.kept.push([key, context.getCurrentKey(), value]);
  }

  cleanup(context) {
    for (const record of this.kept) context.write(record.join(" "), NullWritable.get());
  }
}

class ReusingMapper extends Mapper {
  text = new Text();

  map(_offset, line, context) {
    for (const word of line.get().split(" ")) {
      this.text.set(word);
      context.write(this.text, this.text);
    }
  }
}

class SlowMapper extends PairMapper {
  async setup(context) {
    await setTimeout(1);
    context.write(new Text("mapper"), new Text("setup"));
  }

  async map(offset, line, context) {
    await setTimeout(1);
    super.map(offset, line, context);
  }

  async cleanup(context) {
    await setTimeout(1);
    context.write(new Text("mapper"), new Text("cleanup"));
  }
}

class SlowReducer extends Reducer {
  async setup(context) {
    await setTimeout(1);
    context.write("reducer", "setup");
  }

  async reduce(key, values, context) {
    for (const value of values) context.write(key, await setTimeout(1, value));
  }

  async cleanup(context) {
    await setTimeout(1);
    context.write("reducer", "cleanup");
  }
}

class LookupMapper extends Mapper {
  setup(context) {
    this.names = JSON.parse(readFileSync(context.getCacheFiles()[0], "utf8"));
  }

  map(_offset, line, context) {
    const greeting = context.getConfiguration().get("greeting");
    context.write(basename(context.getInputSplit().path), `${greeting} ${this.names[line.get()]}`);
  }
}

class SortingMapper extends PairMapper {
  map(offset, line, context) {
    if (line.get().includes(" ")) return super.map(offset, line, context);
    new MultipleOutputs(context).write("odd", offset, line);
    context.getCounter("Lines", "Odd").increment();
    context.warn("lines without a value", line);
  }
}

class NumberMapper extends Mapper {
  map(_offset, line, context) {
    context.write(new DoubleWritable(Number(line.get())), NullWritable.get());
  }
}

class NoteMapper extends Mapper {
  map(_offset, row, context) {
    context.write(new Text(row.get("id")), new Text(row.get("note")));
  }
}

class FirstValueReducer extends Reducer {
  reduce(key, [first], context) {
    context.write(key, first);
  }
}

class ForgivingReducer extends Reducer {
  reduce(key, [first], context) {
    try {
      context.write(key, undefined);
    } catch {
      context.write(first, key);
    }
  }
}

class SilentReducer extends Reducer {
  reduce() {}
}

export default oneOf({
  silent: (job) => job.setReducerClass(SilentReducer),
  plain: (job) => job,
  "map-only": (job) => job.setNumReduceTasks(0),
  keeping: (job) =>
    job
      .setGroupingComparatorClass(FirstLetterComparator)
      .setPartitionerClass(FirstLetterPartitioner)
      .setReducerClass(KeepingReducer),
  reusing: (job) => job.setMapperClass(ReusingMapper),
  async: (job) => job.setMapperClass(SlowMapper).setReducerClass(SlowReducer),
  lookup: (job) => job.setMapperClass(LookupMapper).addCacheFile("names.json").setNumReduceTasks(0),
  named(job) {
    MultipleOutputs.addNamedOutput(job, "odd", CsvOutputFormat);
    MultipleOutputs.addNamedOutput(job, "unused");
    return job.setMapperClass(SortingMapper);
  },
  numbers: (job) =>
    job.setMapperClass(NumberMapper).setOutputKeyClass(DoubleWritable).setOutputValueClass(NullWritable),
  csv: (job) =>
    job
      .setInputFormatClass(CsvInputFormat)
      .setMapperClass(NoteMapper)
      .setOutputFormatClass(new CsvOutputFormat({ header: ["id", "note"] })),
  "key-value": (job) => job.setInputFormatClass(KeyValueTextInputFormat).setMapperClass(Mapper),
  "long-separator": (job) =>
    job.setInputFormatClass(new KeyValueTextInputFormat({ separator: "→→" })).setMapperClass(Mapper),
  forgiving: (job) => job.setReducerClass(ForgivingReducer),
  first: (job) => job.setReducerClass(FirstValueReducer),
});
