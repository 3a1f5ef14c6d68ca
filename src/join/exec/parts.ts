// Cuts a partition into parts that fit in memory, however large it is and however its keys are spread.

import type { Run, Segment, Task } from "../../engine/program.ts";
import { RunIndex, sizeOf } from "../../engine/runs.ts";
import { clamp } from "../../errors/sizes.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import type { Pair } from "../options.ts";
import type { JoinBuffers } from "./join-buffers.ts";
import type { Joiner } from "./joiner.ts";
import { holdsOneKey, partitionCount } from "./partition-writer.ts";
import type { Records } from "./record-buffer.ts";
import { SplitterSample } from "./splitter-sample.ts";

const SAMPLES_PER_PART = 8;
/** A partition that is too large is split into parts that should be this many times smaller than a table. */
const PARTS_PER_TABLE = 8;
const MAX_SPLITTERS = 127;
/** No table is built while a part is split, so its sampled keys may fill about this much of the table's buffer. */
const SAMPLE_PART = 1 / 2;

/** The records of both sides that have some set of keys. */
export type Part = Pair<Segment[]>;

/** Joins or checks one part. */
export interface PartHandler {
  /** Handles the part in memory, or returns false if it does not fit. */
  tryInMemory(part: Part): Promise<boolean>;
  /** Handles a part that does not fit and cannot be split. */
  handleOneKey(part: Part): Promise<void>;
}

/**
 * Passes a part to `handler`. If it does not fit, splits it at sampled keys and passes on each range in order. Each
 * sampled key gets its own partition, so every split makes progress.
 */
export async function handlePart(
  buffers: JoinBuffers,
  joiner: Pick<Joiner, "keyOffset">,
  task: Task,
  part: Part,
  handler: PartHandler,
  isOneKey = false,
): Promise<void> {
  const size = sizeOf(part[LEFT]) + sizeOf(part[RIGHT]);
  if (size === 0 || (await handler.tryInMemory(part))) return;
  if (isOneKey) return handler.handleOneKey(part);

  const { plan, workspace, streamBuffer, tableBuffer, kernel } = buffers;
  const eachChunk = async (use: (side: number, records: Records) => void): Promise<void> => {
    for (const side of [LEFT, RIGHT]) {
      for (const records of streamBuffer.chunks(workspace, part[side], plan.sizes.run)) {
        use(side, records);
        await task.pause();
      }
    }
  };
  const cuts = clamp(Math.ceil((size * PARTS_PER_TABLE) / plan.sizes.table), 1, MAX_SPLITTERS);
  const distance = size / ((cuts + 1) * SAMPLES_PER_PART);
  const bytesPerKeyByte = size / (plan.sizes.table * SAMPLE_PART);
  const sample = new SplitterSample(kernel, tableBuffer, { distance, bytesPerKeyByte });
  await eachChunk((side, { start, end }) => sample.take(start, end, joiner.keyOffset(side)));
  const alone = sample.splitters(cuts);

  const spill = workspace.createSpill();
  try {
    const runs: Pair<Run[]> = [[], []];
    await eachChunk((side, { start, end }) =>
      runs[side].push(buffers.partitioner.write(spill, start, end, joiner.keyOffset(side), { alone })),
    );
    const ranges = partitionCount({ alone });
    const indexes = runs.map((list) => new RunIndex(workspace, list, ranges));
    for (let range = 0; range < ranges; range++) {
      const subpart = indexes.map((index) => index.segments(range)) as Part;
      await handlePart(buffers, joiner, task, subpart, handler, holdsOneKey(range));
    }
  } finally {
    spill[Symbol.dispose]();
  }
}

/** Loads `sides` into the table's buffer, one after the other, if they fit with `overhead` bytes for each record. */
export function loadIfFits(
  { plan, tableBuffer, workspace }: JoinBuffers,
  sides: Segment[][],
  overhead: number,
): Records[] | undefined {
  const size = sizeOf(sides.flat());
  if (size > plan.sizes.table) return undefined;
  tableBuffer.used = 0;
  tableBuffer.reserve(size);
  const loaded = sides.map((segments) => {
    const offset = tableBuffer.used;
    tableBuffer.append(workspace, segments);
    return tableBuffer.fit(offset);
  });
  return loaded.reduce((total, { count }) => total + count * overhead, size) <= plan.sizes.table ? loaded : undefined;
}
