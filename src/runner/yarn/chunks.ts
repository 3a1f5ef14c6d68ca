// Runs cross the cluster as chunks: through Hadoop's shuffle, or in a file to the client.
//
//   key:    | channel | task | run | partition | piece |     32-bit big-endian numbers
//   value:  a piece of one segment
//
// Hadoop sorts keys as bytes, so a reducer gets each run whole, and the runs in the order of the embedded engine.
// In a file, each chunk is its key, the value's size as a 32-bit big-endian number, and the value.

import type { SpillFile, StagePlan } from "../../engine/program.ts";
import { finishRun, RunIndex } from "../../engine/runs.ts";
import type { ChannelRun, SentRun } from "../../engine/stage-loop.ts";
import { KB } from "../../errors/sizes.ts";
import { type FileRef, openFile, readSome } from "../../fs/file-ref.ts";
import { readFully } from "../../fs/local/descriptor.ts";

interface Chunk {
  key: Buffer;
  value: Uint8Array;
}

const KEY_BYTES = 20;
const PARTITION_AT = 12;
const HEADER_BYTES = KEY_BYTES + 4;
/** Much smaller than the sort buffer of Hadoop's map task. */
const PIECE_BYTES = 256 * KB;

const spillFiles = {
  readSpill: (file: number, into: Uint8Array, at: number) => readFully("a spill file", file, into, at),
};

export function partitionOf({ key }: Chunk): number {
  return key.readUInt32BE(PARTITION_AT);
}

/** Splits the runs that `stage` reads into chunks. `sent` must be in task order. */
export function* chunksFor(stage: StagePlan, sent: SentRun[]): Generator<Chunk> {
  for (const [number, run] of sent.entries()) {
    const channel = stage.channels.indexOf(run.channel);
    if (channel < 0) continue;
    const index = new RunIndex(spillFiles, [run], stage.tasks);
    for (let partition = 0; partition < stage.tasks; partition++) {
      for (const { file, start, end } of index.segments(partition)) {
        for (let piece = 0, at = start; at < end; piece++, at += PIECE_BYTES) {
          const key = Buffer.allocUnsafe(KEY_BYTES);
          for (const [i, part] of [channel, run.task, number, partition, piece].entries())
            key.writeUInt32BE(part, 4 * i);
          const value = Buffer.allocUnsafe(Math.min(PIECE_BYTES, end - at));
          spillFiles.readSpill(file, value, at);
          yield { key, value };
        }
      }
    }
  }
}

export function frame({ key, value }: Chunk): Buffer {
  const framed = Buffer.concat([key, Buffer.alloc(4), value]);
  framed.writeUInt32BE(value.length, KEY_BYTES);
  return framed;
}

export async function* framedChunks(ref: FileRef): AsyncGenerator<Chunk> {
  using file = await openFile(ref);
  for (let at = 0; at < file.size; ) {
    const header = await readSome(file, at, HEADER_BYTES);
    const value = await readSome(file, at + HEADER_BYTES, header.readUInt32BE(KEY_BYTES));
    at += HEADER_BYTES + value.length;
    yield { key: header.subarray(0, KEY_BYTES), value };
  }
}

/** Reassembles a stage's chunks into runs in a spill file. */
export async function assembleRuns(
  chunks: Iterable<Chunk> | AsyncIterable<Chunk>,
  stage: StagePlan,
  spill: SpillFile,
): Promise<ChannelRun[]> {
  const runs: ChannelRun[] = [];
  const bounds = new Float64Array(2 * stage.tasks);
  let run: Buffer | undefined;
  const finish = (): void => {
    if (run) runs.push({ ...finishRun(spill, bounds), channel: stage.channels[run.readUInt32BE()] });
    bounds.fill(0);
  };
  for await (const chunk of chunks) {
    const owner = chunk.key.subarray(0, PARTITION_AT);
    if (!run?.equals(owner)) finish();
    run = owner;
    const bound = 2 * partitionOf(chunk);
    if (bounds[bound + 1] === 0) bounds[bound] = spill.size;
    spill.append(chunk.value);
    bounds[bound + 1] = spill.size;
  }
  finish();
  return runs;
}
