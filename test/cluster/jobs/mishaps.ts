// Jobs that meet what only happens in a container.
import { existsSync, writeFileSync, writeSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import { distance } from "fastest-levenshtein";
import { CsvInputFormat, Mapper, Reducer, Text } from "mrjoin";
import { oneOf, PairMapper } from "../../jobs/text-job.ts";

const MB = 2 ** 20;

/** The test cluster's one node is this machine, so a file can tell a later attempt about an earlier one. */
function dieOnce(context, stage) {
  const mark = `${context.getConfiguration().get("marks")}/${stage}`;
  if (existsSync(mark)) return;
  writeFileSync(mark, "");
  process.kill(process.pid, "SIGKILL");
}

class DyingMapper extends PairMapper {
  cleanup(context) {
    dieOnce(context, "map");
  }
}

class DyingReducer extends Reducer {
  cleanup(context) {
    dieOnce(context, "reduce");
  }
}

class NoisyMapper extends PairMapper {
  map(offset, line, context) {
    console.log("é", line.get());
    writeSync(1, Buffer.from([0xff, 0x80, 0, 54]));
    super.map(offset, line, context);
  }
}

class EchoMapper extends Mapper {
  map(_offset, line, context) {
    context.write(basename(context.getInputSplit().path), `${context.getConfiguration().get("text")} ${line}`);
    context.write(basename(context.getCacheFiles()[0]), existsSync(context.getCacheFiles()[0]));
  }
}

class LibraryMapper extends Mapper {
  map(_offset, line, context) {
    context.write(line, distance(line.get(), "kitten"));
  }
}

class StuckMapper extends Mapper {
  async map() {
    await setTimeout(600_000);
  }
}

/** Holds `-D megabytes` of `-D kind` for long enough that the NodeManager looks. */
class HeavyMapper extends PairMapper {
  async setup(context) {
    const conf = context.getConfiguration();
    const block = conf.get("kind") === "heap" ? () => new Array(MB / 8).fill(0.5) : () => Buffer.alloc(MB, 1);
    this.held = Array.from({ length: conf.getInt("megabytes", 0) }, block);
    await setTimeout(3000);
  }
}

class RowMapper extends Mapper {
  map(_offset, row, context) {
    context.write(new Text(row.get("id")), new Text(JSON.stringify(row.get("note"))));
  }
}

export default oneOf({
  dying: (job) => job.setMapperClass(DyingMapper).setReducerClass(DyingReducer),
  noisy: (job) => job.setMapperClass(NoisyMapper),
  echo(job) {
    const conf = job.getConfiguration();
    return job
      .setJobName(conf.get("text"))
      .setMapperClass(EchoMapper)
      .addCacheFile(conf.get("cache"))
      .setNumReduceTasks(0);
  },
  library: (job) => job.setMapperClass(LibraryMapper).setNumReduceTasks(0),
  stuck: (job) => job.setMapperClass(StuckMapper),
  heavy: (job) => job.setMapperClass(HeavyMapper).setNumReduceTasks(0),
  rows: (job) => job.setInputFormatClass(CsvInputFormat).setMapperClass(RowMapper).setNumReduceTasks(0),
});
