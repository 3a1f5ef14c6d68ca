// Copies rows from one format to another: `convert-job.ts INPUT OUTPUT FROM TO COLUMNS`. Parquet needs COLUMNS, in JSON.
import {
  type Configuration,
  type Context,
  FileInputFormat,
  FileOutputFormat,
  Job,
  JsonLinesInputFormat,
  JsonLinesOutputFormat,
  type LongWritable,
  Mapper,
  ParquetInputFormat,
  ParquetOutputFormat,
} from "mrjoin";

class RowMapper extends Mapper<LongWritable, object, null, object> {
  override map(_position: LongWritable, row: object, context: Context<null, object>): void {
    context.write(null, row);
  }
}

export default function convert([input, output, from, to, columns]: string[], conf: Configuration): Job<null, object> {
  const job = Job.getInstance<null, object>(conf, "convert");
  FileInputFormat.addInputPath(job, input);
  FileOutputFormat.setOutputPath(job, output);
  job.setInputFormatClass(from === "parquet" ? new ParquetInputFormat() : new JsonLinesInputFormat());
  job.setOutputFormatClass(
    to === "parquet" ? new ParquetOutputFormat({ columns: JSON.parse(columns) }) : new JsonLinesOutputFormat(),
  );
  return job.setMapperClass(RowMapper).setNumReduceTasks(0);
}
