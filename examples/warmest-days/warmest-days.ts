// Each weather station's warmest days. A secondary sort ranks the readings, so the reducer holds none of them.
//   mrjoin run examples/warmest-days/warmest-days.ts examples/warmest-days/readings.csv OUTDIR -D warmest.days=2
import { type Configuration, type CsvRecord, FileInputFormat, FileOutputFormat, Job, Text } from "mrjoin";
import { ReadingMapper, readingFormat } from "./reading-mapper.ts";
import { StationComparator } from "./station-comparator.ts";
import { StationPartitioner } from "./station-partitioner.ts";
import { StationTemperature } from "./station-temperature.ts";
import { TopReducer } from "./top-reducer.ts";

export default function warmestDays(
  [input, output]: string[],
  conf: Configuration,
): Job<StationTemperature, Text, CsvRecord> {
  const job = Job.getInstance<StationTemperature, Text, CsvRecord>(conf, "warmest days");
  FileInputFormat.addInputPath(job, input);
  FileOutputFormat.setOutputPath(job, output);
  job.setInputFormatClass(readingFormat);
  job.setMapperClass(ReadingMapper);
  job.setMapOutputKeyClass(StationTemperature);
  job.setMapOutputValueClass(Text);
  job.setPartitionerClass(StationPartitioner);
  job.setGroupingComparatorClass(StationComparator);
  job.setReducerClass(TopReducer);
  return job;
}
