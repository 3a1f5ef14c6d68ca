// The names in a run's output folder, and whether an existing folder is one that may be replaced.
import { UsageError } from "../errors/errors.ts";
import { quote } from "../errors/wording.ts";
import type { FileStatus, Path } from "./file-system.ts";
import { assertNotReadOnly, isWriteProtected, readOnlyError } from "./permissions.ts";

/** The prefix of the main output's part files. */
export const MAIN_OUTPUT = "part";
export const SUCCESS = "_SUCCESS";
/** Captures the output's name, the kind of task, its number and any extension. A longer number is more likely a date. */
const PART_FILE = /^([A-Za-z0-9]+)-([mr])-(\d{5}|[1-9]\d{5})(\.gz|\.zst|\.parquet)?$/;
/** Hadoop keeps the checksums of a local file `NAME` in `.NAME.crc`. */
const CHECKSUM_FILE = /^\.(.+)\.crc$/;

export function partName(output: string, isMap: boolean, task: number): string {
  return `${output}-${isMap ? "m" : "r"}-${String(task).padStart(5, "0")}`;
}

export interface ReplaceOptions {
  /** Lets a folder replace an earlier run's. A file is always replaced. */
  overwrite?: boolean;
  /** The outputs that this run writes to the folder, besides the main one. */
  namedOutputs?: string[];
}

export interface EarlierOutput {
  folder: FileStatus;
  /** By name. */
  files: Map<string, FileStatus>;
}

function isNewer(file: FileStatus, other: FileStatus): boolean {
  return file.modified > other.modified || (file.metadataChanged ?? 0) > (other.metadataChanged ?? 0);
}

function wasWrittenByRun(
  name: string,
  file: FileStatus,
  files: EarlierOutput["files"],
  namedOutputs: string[],
): boolean {
  if (file.type !== "file" || file.isLink) return false;
  const dataName = name.replace(CHECKSUM_FILE, "$1");
  const [, output, kind, task, extension] = PART_FILE.exec(dataName) ?? [];
  if (output === undefined) return dataName === SUCCESS;
  const isNextPart = Number(task) === 0 || files.has(partName(output, kind === "m", Number(task) - 1));
  if (!extension && (output === MAIN_OUTPUT ? isNextPart : namedOutputs.includes(output))) return true;
  // The name may be another job's named output, or a user's copy of a part. A run writes _SUCCESS after all its files.
  const success = files.get(SUCCESS);
  return !success || !isNewer(file, success);
}

/** What a new output folder would replace. Throws unless that is nothing, or an earlier run's output under `overwrite`. */
export async function findEarlierOutput(place: Path, options: ReplaceOptions): Promise<EarlierOutput | undefined> {
  const { overwrite, namedOutputs = [] } = options;
  // The real path has no slash at its end, with which a file would not be found.
  const folder = await place.real.stat();
  if (!folder) return undefined;
  if (folder.type !== "folder") throw new UsageError(`${place} is a file; choose a new folder for the output`);
  if (!overwrite) throw new UsageError(`${place} already exists; choose a new folder, or replace it with --overwrite`);
  const files = new Map((await place.fs.list(folder.path)).map((file) => [place.at(file.path).baseName, file]));
  const success = files.get(SUCCESS);
  const foreign = files.entries().find(([name, file]) => !wasWrittenByRun(name, file, files, namedOutputs));
  if (foreign || (files.size > 0 && !success)) {
    const reason = foreign ? `it holds ${quote(foreign[0])}` : `it has no ${SUCCESS}`;
    throw new UsageError(
      `${place} is not an earlier job's output (${reason}), so it is not replaced; choose another folder`,
    );
  }
  await assertNotReadOnly(place, folder);
  // Whoever may write a shared folder may replace the files that others wrote there.
  for (const [name, file] of files) if (isWriteProtected(file)) throw readOnlyError(place.child(name));
  return { folder, files };
}

/** The earlier file whose permissions each new file gets: its namesake, or else the least open one. */
export function modelsIn({ files }: EarlierOutput): (name: string) => FileStatus {
  const rights = ({ mode }: FileStatus): number => (mode & 0o077).toString(2).replaceAll("0", "").length;
  // Of those that are equally open, a part file comes first.
  const [leastOpen] = [...files]
    .sort(([a, fileA], [b, fileB]) => rights(fileA) - rights(fileB) || +PART_FILE.test(b) - +PART_FILE.test(a))
    .map(([, file]) => file);
  return (name) => files.get(name) ?? leastOpen;
}
