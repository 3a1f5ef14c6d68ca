// A run in a spill file:
//
//   | partition 0 | partition 1 | ... | start 0 | end 0 | start 1 | end 1 | ... |
//                                       ^ the index: positions in the file, as 64-bit floats
//
// Indexes stay on disk, so that memory does not grow with runs times partitions.
import { clamp, MB } from "../errors/sizes.ts";
import type { Run, Segment, SpillFile, Workspace } from "./program.ts";

const ENTRY_BYTES = 2 * Float64Array.BYTES_PER_ELEMENT;
/** Tasks take partitions in order, so one read of an index serves several. */
const MOST_CACHED_ENTRIES = 16;
/** With very many runs, fewer entries of each are cached. */
const CACHE_BYTES = MB;

/** Ends a run whose partitions lie in `spill` at `bounds`: a start and an end for each. */
export function finishRun(spill: SpillFile, bounds: Float64Array): Run {
  const run = { file: spill.id, index: spill.size };
  spill.append(new Uint8Array(bounds.buffer, bounds.byteOffset, bounds.byteLength));
  return run;
}

/** A run of one partition. */
export function writeRun(spill: SpillFile, bytes: Uint8Array): Run {
  const start = spill.size;
  spill.append(bytes);
  return finishRun(spill, Float64Array.of(start, spill.size));
}

export function sizeOf(segments: readonly Segment[]): number {
  return segments.reduce((total, { start, end }) => total + end - start, 0);
}

/** Finds a partition's segments in a list of runs. */
export class RunIndex {
  private readonly entries: Float64Array;
  private readonly reused: Segment[];
  /** The entries that are cached for each run. */
  private readonly cached: number;
  private firstCached = -1;
  private readonly files: Pick<Workspace, "readSpill">;
  private readonly runs: readonly Run[];
  private readonly partitions: number;

  constructor(files: Pick<Workspace, "readSpill">, runs: readonly Run[], partitions: number) {
    this.files = files;
    this.runs = runs;
    this.partitions = partitions;
    this.cached = clamp(Math.floor(CACHE_BYTES / (runs.length * ENTRY_BYTES)), 1, MOST_CACHED_ENTRIES);
    this.entries = new Float64Array(runs.length * this.cached * 2);
    this.reused = runs.map(({ file }) => ({ file, start: 0, end: 0 }));
  }

  /** Omits empty segments. The next call reuses the objects, to keep thousands of them out of the old generation. */
  segments(partition: number): Segment[] {
    const within = partition % this.cached;
    if (partition - within !== this.firstCached) this.load(partition - within);
    return this.reused.filter((segment, run) => {
      const entry = (run * this.cached + within) * 2;
      segment.start = Math.trunc(this.entries[entry]);
      segment.end = Math.trunc(this.entries[entry + 1]);
      return segment.end > segment.start;
    });
  }

  private load(first: number): void {
    const size = Math.min(this.cached, this.partitions - first) * ENTRY_BYTES;
    this.runs.forEach(({ file, index }, run) => {
      const into = new Uint8Array(this.entries.buffer, run * this.cached * ENTRY_BYTES, size);
      this.files.readSpill(file, into, index + first * ENTRY_BYTES);
    });
    this.firstCached = first;
  }
}
