// A reduce-side join: both mappers key their records by country and region, and tag each value with its data set.
//   mrjoin run examples/cities/reduce-side-join.ts CITIES REGIONS OUTDIR --encoding latin1
import { type Configuration, type Job, MultipleInputs, Text } from "mrjoin";
import { createJob } from "./common/create-job.ts";
import { cityFormat, regionFormat } from "./common/data-sets.ts";
import { BufferingReducer } from "./reduce-side/buffering-reducer.ts";
import { CityMapper } from "./reduce-side/city-mapper.ts";
import { RegionMapper } from "./reduce-side/region-mapper.ts";
import { TaggedValue } from "./reduce-side/tagged-value.ts";

export default function reduceSideJoin(args: string[], conf: Configuration): Job<Text, TaggedValue> {
  const job = createJob<Text, TaggedValue>("reduce-side join", args, conf);
  MultipleInputs.addInputPath(job, args[0], cityFormat, CityMapper);
  MultipleInputs.addInputPath(job, args[1], regionFormat, RegionMapper);
  job.setMapOutputKeyClass(Text);
  job.setMapOutputValueClass(TaggedValue);
  job.setReducerClass(BufferingReducer);
  return job;
}
