// Every thread holds a description of each input file, of each column, and of each run that was spilled. This
// estimates that memory, so that the budget can take it off the buffers. `npm run bench -- limits` checks the figures.
import { KB, MB } from "../errors/sizes.ts";
import { plural } from "../errors/wording.ts";
import { endOf, type InputFile } from "../format/file-format.ts";

const FILE_BYTES = 1.125 * KB;
const COLUMN_BYTES = 160;
const RUN_BYTES = 256;
/** A name is held in up to this many forms, such as a file's name in messages and its absolute path. */
const NAME_COPIES = 2;
/** A footprint is rounded down to this, so that ordinary inputs get the same buffers whatever they are named. */
const STEP = 2 * MB;

export interface Footprint {
  /** In each thread. */
  bytes: number;
  /** More bytes in each thread, if all of the input is spilled. Tasks may spill far less, so this refuses no run. */
  runBytes?: number;
  /** More bytes in each thread that runs tasks, for records that are known to be long. */
  recordBytes?: number;
  /** What takes most of `bytes`, for a message. */
  cause: string;
}

function sum<T>(items: Iterable<T>, bytesOf: (item: T) => number): number {
  return Iterator.from(items).reduce((total, item) => total + bytesOf(item), 0);
}

function roundDown(bytes: number): number {
  return Math.floor(bytes / STEP) * STEP;
}

function totalOf(parts: Footprint[]): Footprint {
  const { cause } = parts.reduce((largest, part) => (part.bytes > largest.bytes ? part : largest));
  return { bytes: roundDown(sum(parts, ({ bytes }) => bytes)), cause };
}

function filesPart(names: string[]): Footprint {
  const bytes = sum(names, (name) => FILE_BYTES + NAME_COPIES * name.length);
  return { bytes, cause: plural(names.length, "input file") };
}

/** The least footprint of files that have only been listed. */
export function footprintOfListing(paths: string[]): Footprint {
  return totalOf([filesPart(paths)]);
}

/** The footprint of `files`, if tasks spill a run for every `bytesPerRun` of them. */
export function footprintOf(files: readonly InputFile[], bytesPerRun: number): Footprint {
  // Files with the same header share one list of names. A file without a header still has columns.
  const headers = new Set(files.map(({ layout }) => layout.names ?? layout.columns));
  const columns = sum(headers, (header) => (Array.isArray(header) ? header.length : header));
  const nameLength = sum(headers, (header) => (Array.isArray(header) ? sum(header, (name) => name.length) : 0));
  const total = totalOf([
    filesPart(files.map(({ ref }) => ref.name)),
    { bytes: columns * COLUMN_BYTES + NAME_COPIES * nameLength, cause: `inputs with ${plural(columns, "column")}` },
  ]);
  return { ...total, runBytes: roundDown((sum(files, endOf) / bytesPerRun) * RUN_BYTES) };
}
