// Refuses outputs that would replace an input or one another. Links and other spellings count as the same file.
import { fstatSync } from "node:fs";
import { UsageError } from "../errors/errors.ts";
import { descriptorOf, isFolderPath, type OutputPlace, STDERR, STDOUT } from "./destination.ts";
import type { ClusterOptions, FileStatus, Path } from "./file-system.ts";
import { resolvePath } from "./file-systems.ts";
import { localPath, statusOf } from "./local/local-file-system.ts";
import { isPipe } from "./local/named-pipe.ts";

/** A file, folder or stream that a run reads or writes, with whatever is known of where it is. */
export interface UsedFile {
  name: string;
  place?: Path;
  /** As in `FileStatus`. */
  id?: string;
}

export interface Output extends UsedFile {
  isFolder?: boolean;
  /** The ids of the files in a local folder. An open file has no path by which to tell where it is. */
  contents?: Set<string | undefined>;
  status?: FileStatus;
  /** The descriptor or the stream, if the output is one that is already open. */
  handle?: unknown;
}

function openFile(fd: number, name = `descriptor ${fd}`): Output {
  try {
    const status = statusOf(name, fstatSync(fd));
    return { name, id: status.id, status, handle: fd };
  } catch {
    // The descriptor is closed, which the first write reports.
    return { name, handle: fd };
  }
}

export const standardOutput = (): Output => openFile(STDOUT, "standard output");
export const standardError = (): Output => openFile(STDERR, "standard error");

async function atPath(place: Path): Promise<Output> {
  const status = await place.stat();
  return { name: String(place), place, id: status?.id, status };
}

export async function describeFolder(place: Path): Promise<Output> {
  const status = await place.stat();
  // A folder that cannot be listed is refused when it is about to be replaced.
  const files = status && place.fs.isLocal ? await place.fs.list(place.path).catch(() => []) : [];
  return { name: String(place), place, status, isFolder: true, contents: new Set(files.map(({ id }) => id)) };
}

/** Finds the file behind a stream, for those that have one: `process.stdout`, `fs.createReadStream()` and the like. */
export async function describeStream(stream: object, name: string): Promise<Output> {
  const { fd, path } = stream as { fd?: unknown; path?: unknown };
  if (typeof fd === "number") return openFile(fd, typeof path === "string" ? path : name);
  // An HTTP request has a path too, but no descriptor.
  const file = fd === null && path ? await atPath(localPath(String(path))) : { name };
  return { ...file, handle: stream };
}

export async function describeOutput(output: OutputPlace, options: ClusterOptions): Promise<Output> {
  if (typeof output !== "string") return describeStream(output, "a stream");
  const place = await resolvePath(output, options);
  const fd = descriptorOf(place);
  if (fd !== undefined) return fd === STDOUT ? standardOutput() : openFile(fd, output);
  return isFolderPath(output) ? describeFolder(place) : atPath(place);
}

/** Whether writing `output` changes or removes `file`. */
function overwrites(output: Output, file: UsedFile): boolean {
  const { place, status, isFolder } = output;
  // A terminal or a pipe may be both read and written.
  if (status?.type === "special") return false;
  if (output.id && file.id) return output.id === file.id;
  if (file.id && !file.place) return !!output.contents?.has(file.id);
  if (!place || !file.place || !place.contains(file.place)) return false;
  return isFolder || file.place.contains(place);
}

function collide(a: Output, b: Output): boolean {
  if (a.handle !== undefined && a.handle === b.handle) return true;
  // Two descriptors of one pipe, as after `2>&1`, were merged on purpose.
  const isOnePipe = a.status && isPipe(a.status) && a.id === b.id && (a.place ?? b.place);
  return !!isOnePipe || overwrites(a, b) || overwrites(b, a);
}

/**
 * `logs` are where the command prints. They may be shared with an output that is already open, as after `2>&1`,
 * but must not be an input, nor a file that is replaced.
 */
export function assertDistinct(outputs: Output[], inputs: UsedFile[], logs: Output[] = []): void {
  const logFiles = logs.filter(({ status }) => status?.type === "file");
  for (const [index, output] of outputs.entries()) {
    const others = [...outputs.slice(0, index), ...(output.handle === undefined ? logFiles : [])];
    const other = others.find((candidate) => collide(output, candidate));
    if (other) throw collisionError(output, other);
  }
  const existing = [...outputs, ...logFiles].filter(({ status }) => status);
  for (const output of existing) {
    const input = inputs.find((file) => overwrites(output, file));
    if (!input) continue;
    const harm = output.handle === undefined ? `the output ${output.name} would replace` : `${output.name} goes to`;
    throw new UsageError(`${harm} the input ${input.name}; write to another place`);
  }
}

function collisionError(a: Output, b: Output): UsageError {
  const [outer, inner] = a.isFolder ? [a, b] : [b, a];
  if (outer.isFolder) {
    return new UsageError(`the output folder ${outer.name} would replace the output ${inner.name}; keep them apart`);
  }
  const alias = a.name === b.name ? "" : `, which is also ${b.name}`;
  return new UsageError(`two outputs go to ${a.name}${alias}; give each a different path`);
}
