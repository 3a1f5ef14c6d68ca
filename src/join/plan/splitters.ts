// Cuts the range of sort keys into partitions of about equal size. A poor cut costs time, never correctness.
import { KB } from "../../errors/sizes.ts";
import type { ReadBuffers } from "../../format/read-buffers.ts";
import { groupSmallFiles, SplitList } from "../../format/splits.ts";
import { LEFT, ORIGIN_BYTES } from "../../kernel/join-layout.ts";
import { KeySample } from "../exec/key-sample.ts";
import { Packer } from "../exec/packer.ts";
import { RecordBuffer } from "../exec/record-buffer.ts";
import type { JoinPlan } from "./plan.ts";
import { readSample } from "./sampling.ts";
import type { SideFile } from "./side.ts";

const SAMPLES_PER_PARTITION = 2;
const SAMPLE_BYTES = KB / 2;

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
  const sample = new KeySample(buffers.kernel, plan.sizes.run);
  for (let place = 0; place < places.count; place++) {
    const { file, start } = places.at(place);
    records.used = 0;
    await readSample(buffers, file, start, SAMPLE_BYTES, (reader) => packer.pack(file as SideFile, reader, records));
    sample.take(records.address, records.end, packer.keyOffset(file.input), SAMPLE_BYTES / 4);
  }
  return sample.splitters(plan.partitions - 1);
}

/** The plan with the splitters that it needs, if any. */
export async function withSplitters(plan: JoinPlan, buffers: ReadBuffers): Promise<JoinPlan> {
  if (plan.partitions === 1) return plan;
  const byKey = plan.strategy === "sort" || (plan.sortsOutput && plan.order === "key");
  return { ...plan, splitters: byKey ? await keySplitters(plan, buffers) : [] };
}

/** The splitters that partition output rows for the sort stage. */
export function outputSplitters(plan: JoinPlan): string[] {
  return plan.order === "key" ? plan.splitters : originSplitters(plan);
}
