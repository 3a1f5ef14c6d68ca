// Cuts the range of sort keys into partitions of about equal size. A poor cut costs time, never correctness.
import { KB } from "../../errors/sizes.ts";
import type { RowReader } from "../../format/file-format.ts";
import type { ReadBuffers } from "../../format/read-buffers.ts";
import { groupSmallFiles, SplitList } from "../../format/splits.ts";
import { LEFT, ORIGIN_BYTES } from "../../kernel/join-layout.ts";
import { Packer } from "../exec/packer.ts";
import { RecordBuffer } from "../exec/record-buffer.ts";
import { SplitterSample } from "../exec/splitter-sample.ts";
import type { JoinPlan } from "./plan.ts";
import { readSample } from "./sampling.ts";
import type { SideFile } from "./side.ts";

const SAMPLES_PER_PARTITION = 2;
const SAMPLE_BYTES = KB / 2;
const KEYS_PER_SAMPLE = 4;
/** A sample ends at a longer row. Reading such a row for every place that falls in it would take quadratic time. */
const LONGEST_SAMPLED_ROW = 256 * KB;

function originSplitters({ sides, partitions }: JoinPlan): string[] {
  return Array.from({ length: partitions }, (_, partition) => {
    const origin = Buffer.alloc(ORIGIN_BYTES);
    origin.writeBigUInt64BE(BigInt(Math.floor((sides[LEFT].bytes * (partition + 1)) / partitions)));
    return origin.toString("latin1");
  });
}

/** Reads a few rows at evenly spaced places. */
async function keySplitters(plan: JoinPlan, buffers: ReadBuffers): Promise<string[]> {
  const files = plan.sides.flatMap((side) => side.files);
  const distance = Math.ceil(plan.sizes.partition / SAMPLES_PER_PARTITION);
  const places = new SplitList({ files: groupSmallFiles(files, distance), splitBytes: distance });
  const packer = new Packer(plan, buffers.kernel);
  const records = new RecordBuffer(buffers.kernel, 0);
  // The start of a key is a splitter too, so long keys are cut until the sample is no larger than a run.
  const longestKey = Math.max(SAMPLE_BYTES, Math.floor(plan.sizes.run / (places.count * KEYS_PER_SAMPLE)));
  const spacing = { distance: SAMPLE_BYTES / KEYS_PER_SAMPLE, longestKey };
  const sample = new SplitterSample(buffers.kernel, new RecordBuffer(buffers.kernel, 0), spacing);
  for (let place = 0; place < places.count; place++) {
    const { file, start } = places.at(place);
    records.used = 0;
    const pack = (reader: RowReader): void => packer.pack(file as SideFile, reader, records);
    await readSample(buffers, file, start, SAMPLE_BYTES, pack, plan.sides[file.input].keys);
    sample.take(records.address, records.end, packer.keyOffset(file.input));
  }
  return sample.splitterTexts(plan.partitions - 1);
}

/** The plan with the splitters that it needs, if any. */
export async function withSplitters(plan: JoinPlan, buffers: ReadBuffers): Promise<JoinPlan> {
  if (plan.partitions === 1) return plan;
  const byKey = plan.strategy === "sort" || (plan.sortsOutput && plan.order === "key");
  return { ...plan, splitters: byKey ? await keySplitters(plan, buffers.limitedTo(LONGEST_SAMPLED_ROW)) : [] };
}

/** The splitters that partition output rows for the sort stage. */
export function outputSplitters(plan: JoinPlan): string[] {
  return plan.order === "key" ? plan.splitters : originSplitters(plan);
}
