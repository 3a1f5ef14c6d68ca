// Writes the heap limit of the mapper's thread, in megabytes. With `-D own.memory`, the job sets its own limit.
import { getHeapStatistics } from "node:v8";
import { Mapper, Text } from "mrjoin";
import { textJob } from "./text-job.ts";

class HeapMapper extends Mapper {
  map(_offset, line, context) {
    context.write(new Text(String(getHeapStatistics().heap_size_limit / 2 ** 20)), line);
  }
}

export default function heapSize(args, conf) {
  const own = conf.get("own.memory");
  if (own) conf.set("mrjoin.memory", own);
  return textJob(args, conf).setMapperClass(HeapMapper);
}
