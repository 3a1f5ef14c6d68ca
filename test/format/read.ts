import { join } from "node:path";
import { Configuration, CsvInputFormat, FileInputFormat, FileOutputFormat, Job, Mapper } from "mrjoin";
import { linesOf, readFolder, scratch } from "../support/files.ts";
import { quietly } from "../support/quietly.ts";

class ListingMapper extends Mapper {
  map(_offset, value, context) {
    context.write(JSON.stringify({ fields: value.toArray?.() ?? value.get(), names: value.names }), null);
  }
}

/** What a job's mappers are given for a file of these bytes: the `rows`, and the column `names`. */
export async function read(bytes, format = new CsvInputFormat(), settings = {}) {
  const folder = scratch({ "in.csv": bytes });
  const job = new Job(new Configuration(settings))
    .setInputFormatClass(format)
    .setMapperClass(ListingMapper)
    .setNumReduceTasks(0);
  FileInputFormat.addInputPath(job, join(folder, "in.csv"));
  FileOutputFormat.setOutputPath(job, join(folder, "out"));
  await quietly(() => job.waitForCompletion());
  const records = linesOf(readFolder(folder, "out")).map((line) => JSON.parse(line));
  return { names: records[0]?.names, rows: records.map(({ fields }) => fields) };
}

export function splitEvery(bytes) {
  return { "mapreduce.input.fileinputformat.split.maxsize": bytes };
}
