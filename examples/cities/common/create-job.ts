import { type Configuration, FileOutputFormat, Job, MultipleOutputs, UsageError } from "mrjoin";
import { UNMATCHED } from "./join-reducer.ts";

/** A job with the outputs of a city join, and with `K` and `V` between its mappers and its reducer. */
export function createJob<K, V>(name: string, args: string[], conf: Configuration): Job<K, V> {
  if (args.length !== 3) throw new UsageError(`the ${name} takes three arguments: CITIES REGIONS OUTDIR`);
  const job = Job.getInstance<K, V>(conf, name);
  FileOutputFormat.setOutputPath(job, args[2]);
  MultipleOutputs.addNamedOutput(job, UNMATCHED);
  return job;
}
