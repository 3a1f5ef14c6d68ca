// Stops a join that may have an enormous output, before it writes a row. A dry run then measures that output.

import { Sketch } from "#kernel-binary";
import type { Stage, Task } from "../../engine/program.ts";
import { writeRun } from "../../engine/runs.ts";
import { EnvironmentError } from "../../errors/errors.ts";
import { clamp, KB, MB } from "../../errors/sizes.ts";
import { endOf, type RowReader } from "../../format/file-format.ts";
import { BUCKET_BYTES, TOTAL_BYTES } from "../../kernel/join-layout.ts";
import { SIDE_NAMES } from "../options.ts";
import { ENORMOUS_FACTOR, type JoinPlan } from "../plan/plan.ts";
import { readSample, sampleSide } from "../plan/sampling.ts";
import { expectedTotal, type SideFile } from "../plan/side.ts";
import type { JoinBuffers } from "./join-buffers.ts";
import { usedColumns } from "./side-reader.ts";

/** The `code` of the error that stops the join. */
export const MAY_BE_ENORMOUS = "MRJOIN_MAY_BE_ENORMOUS";
/** By side, the channels on which threads send their sketches. */
export const SKETCHES = SIDE_NAMES.map((side) => `${side} sketches`);

/** Estimates are rough, so the join stops once one reaches this fraction of the limit. */
const MARGIN = 1 / 2;

const FEWEST_BUCKETS = 256;
/** More miss the processor's cache, which slows a join by a twentieth. Only an input that needs them gets more. */
const USUAL_BUCKETS = 16 * KB;
/** The other keys of a bucket blur a hot key's count. With this much input each, they rarely change the verdict. */
const INPUT_PER_BUCKET = 64 * KB;
/** A side's sketch takes at most this fraction of the size of a run. */
const RUN_PART = 1 / 4;
/** A sketch is sent once its records take this much, so that no bucket overflows. */
const MOST_SKETCHED = 1024 * MB;

const PLACE_BYTES = 4 * KB;
/** This many samples fall in the shortest stretch of probing rows that could make an enormous output. */
const PLACES_PER_STRETCH = 4;
/** Starting a sample takes as long as reading this much, so closer samples give way to reading all rows. */
const LEAST_STRIDE = 64 * KB;
/** Every thread reads the samples, so for more than this a dry run is faster. */
const MOST_SAMPLED = 64 * MB;

function assertNotEnormous(estimate: number, { enormousBytes }: JoinPlan): void {
  if (estimate > MARGIN * (enormousBytes as number))
    throw Object.assign(new EnvironmentError("the output may be enormous"), { code: MAY_BE_ENORMOUS });
}

/** Checks a broadcast, whose table has been built, by probing it with samples of the other side. */
export async function guardBroadcast({ plan, joiner, packer, streamBuffer, workspace }: JoinBuffers): Promise<void> {
  if (!plan.enormousBytes) return;
  const side = plan.sides[1 - plan.build];
  // A row takes at least a delimiter or a line end for each column, and a character for its key.
  using meter = joiner.pairMeter(side.names.length + 1);
  // Rows that have not arrived cannot be sampled, so they must be unable to make the output enormous.
  if (side.expectedBytes)
    return assertNotEnormous(meter.mostPerByte > ENORMOUS_FACTOR ? Number.POSITIVE_INFINITY : 0, plan);
  const shortestStretch = plan.enormousBytes / meter.mostPerByte;
  if (shortestStretch > side.bytes) return;

  const columns = usedColumns(plan, 1 - plan.build);
  let bytes = 0;
  const probe = (file: SideFile, reader: RowReader): void => {
    packer.pack(file, reader, streamBuffer);
    bytes += meter.measure(streamBuffer);
    streamBuffer.used = 0;
  };
  const stride = Math.max(PLACE_BYTES, shortestStretch / PLACES_PER_STRETCH);
  if ((side.bytes / stride) * PLACE_BYTES > MOST_SAMPLED) assertNotEnormous(Number.POSITIVE_INFINITY, plan);
  if (stride < LEAST_STRIDE && side.bytes <= MOST_SAMPLED) {
    await sampleSide(workspace.readBuffers, side, side.bytes, probe, columns);
    return assertNotEnormous(bytes, plan);
  }
  for (const file of side.files) {
    const { start } = file.layout;
    for (let at = Math.ceil((file.origin + start) / stride) * stride - file.origin; at < endOf(file); at += stride) {
      const [before, from] = [bytes, Math.max(start, Math.floor(at))];
      let read = 0;
      const take = (reader: RowReader): void => {
        read += reader.batchSpan ?? reader.batchBytes;
        probe(file, reader);
      };
      await readSample(workspace.readBuffers, file, from, PLACE_BYTES, take, columns);
      // The sample stands for its stride, or for all the strides that a long row covers.
      const strides = Math.max(1, Math.floor(read / stride));
      bytes = before + ((bytes - before) * strides * stride) / Math.max(1, read);
      at += (strides - 1) * stride;
    }
  }
  assertNotEnormous(bytes, plan);
}

function bucketsFor({ sides, sizes }: JoinPlan): number {
  const wanted = Math.max(USUAL_BUCKETS, expectedTotal(sides) / INPUT_PER_BUCKET);
  return 2 ** Math.floor(Math.log2(clamp((sizes.run * RUN_PART) / BUCKET_BYTES, FEWEST_BUCKETS, wanted)));
}

/** The kernel memory that a thread's SketchWriter takes. */
export function sketchBytes(plan: JoinPlan): number {
  return plan.enormousBytes && plan.strategy !== "broadcast" ? bucketsFor(plan) * BUCKET_BYTES : 0;
}

/** Sketches the records that a thread partitions. Its tasks read the left side and then the right, so one serves both. */
export class SketchWriter {
  private readonly sketch: Sketch;
  private side = 0;
  private sketched = 0;
  private readonly buffers: JoinBuffers;

  constructor(buffers: JoinBuffers) {
    const { kernel, plan } = buffers;
    this.buffers = buffers;
    this.sketch = kernel.create(Sketch, { buckets: kernel.allocate(sketchBytes(plan)), mask: bucketsFor(plan) - 1 });
  }

  /** The address of the sketch to which `bytes` of a side's records are to be added. */
  addressFor(side: number, bytes: number): number {
    if (side !== this.side || this.sketched > MOST_SKETCHED) this.flush();
    this.side = side;
    this.sketched += bytes;
    return this.sketch.address;
  }

  flush(): void {
    if (this.sketched === 0) return;
    const { kernel, plan, workspace } = this.buffers;
    const buckets = kernel.view(this.sketch.buckets, sketchBytes(plan));
    workspace.send(SKETCHES[this.side], writeRun(workspace.spill, buckets));
    buckets.fill(0);
    this.sketched = 0;
  }
}

/** A single task that checks a partitioned join, by the sketches of all its rows. */
export function sketchStage({ kernel, plan, streamBuffer, tableBuffer, workspace }: JoinBuffers): Stage {
  return {
    async run(task: Task): Promise<void> {
      const sideBytes = bucketsFor(plan) * TOTAL_BYTES;
      tableBuffer.used = 0;
      tableBuffer.reserve(2 * sideBytes);
      const totals = tableBuffer.address;
      kernel.view(totals, 2 * sideBytes).fill(0);
      SKETCHES.forEach((channel, side) => {
        for (const segment of task.segments(channel)) {
          streamBuffer.append(workspace, [segment]);
          kernel.loops.addBuckets(totals + side * sideBytes, streamBuffer.address, streamBuffer.end);
          streamBuffer.used = 0;
        }
      });
      assertNotEnormous(kernel.loops.multiplyTotals(totals, totals + sideBytes), plan);
    },
  };
}
