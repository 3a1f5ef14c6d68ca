// The same join with a secondary sort: the shuffle puts each region before its cities, so memory stays flat.
//   mrjoin run examples/cities/scalable-join.ts CITIES REGIONS OUTDIR --encoding latin1
import { type Configuration, type Job, MultipleInputs, Text } from "mrjoin";
import { createJob } from "./common/create-job.ts";
import { cityFormat, regionFormat } from "./common/data-sets.ts";
import { CityMapper } from "./scalable/city-mapper.ts";
import { NaturalKeyComparator } from "./scalable/natural-key-comparator.ts";
import { NaturalKeyPartitioner } from "./scalable/natural-key-partitioner.ts";
import { RegionFirstComparator } from "./scalable/region-first-comparator.ts";
import { RegionMapper } from "./scalable/region-mapper.ts";
import { StreamingReducer } from "./scalable/streaming-reducer.ts";
import { TaggedKey } from "./scalable/tagged-key.ts";

export default function scalableJoin(args: string[], conf: Configuration): Job<TaggedKey, Text> {
  const job = createJob<TaggedKey, Text>("scalable join", args, conf);
  MultipleInputs.addInputPath(job, args[0], cityFormat, CityMapper);
  MultipleInputs.addInputPath(job, args[1], regionFormat, RegionMapper);
  job.setMapOutputKeyClass(TaggedKey);
  job.setMapOutputValueClass(Text);
  job.setPartitionerClass(NaturalKeyPartitioner);
  job.setGroupingComparatorClass(NaturalKeyComparator);
  job.setSortComparatorClass(RegionFirstComparator);
  job.setReducerClass(StreamingReducer);
  return job;
}
