// Files as plain data that can be sent to a thread or a container, and how to read them there.
import { MB } from "../errors/sizes.ts";
import type { FileStatus, FileSystemSpec, Path, Source } from "./file-system.ts";
import { fileSystemOf } from "./file-systems.ts";
import { changedError, readFully } from "./local/descriptor.ts";

interface Named {
  /** What messages call the file. */
  name: string;
  size: number;
  /** Set if the file is a workbook's sheet, written as CSV. It names the workbook's other sheets. */
  otherSheets?: string[];
  /** The names of the folders between the input that was named and this file. */
  subfolders?: string[];
}

/** A file on a file system, as it was when it was found. */
export interface StoredFile extends Named, Pick<FileStatus, "path" | "modified" | "id" | "metadataChanged"> {
  fs: FileSystemSpec;
  /** The bytes from `start` to `end` are also in a local file, from the position `at`. */
  copy?: { fd: number; at: number; start: number; end: number };
}

/** A part of an open temporary file, from the position `start`. */
export interface CopiedFile extends Named {
  fd: number;
  start: number;
  /** The bytes from the offset `start` on, which is in line `line`, are in another file. See format/unpack/copy.ts. */
  piece?: { fd: number; start: number; line: number };
}

/** A stored file, a temporary copy, or bytes in memory. */
export type FileRef = StoredFile | CopiedFile | (Named & { bytes: Uint8Array });

export interface OpenFile extends Source, Readonly<Named> {
  readonly ref: FileRef;
}

/** Refers to a file on the file system of `place`. */
export function refTo(place: Path, { path, size, modified, id, metadataChanged }: FileStatus): StoredFile {
  const { spec, paths } = place.fs;
  return { name: String(place.at(path)), size, fs: spec, path: paths.resolve(path), modified, id, metadataChanged };
}

/** Finds the file references anywhere in a JSON value, without duplicates. */
export function fileRefsIn(value: unknown): FileRef[] {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return [];
  const isRef = "name" in value && "size" in value && ["fs", "fd", "bytes"].some((kind) => kind in value);
  return isRef ? [value as FileRef] : [...new Set(Object.values(value).flatMap(fileRefsIn))];
}

/** The piece of a copy that holds an offset. The bytes just before it are gone. */
export function pieceAt(ref: FileRef, offset: number): CopiedFile["piece"] {
  return "piece" in ref && ref.piece && offset >= ref.piece.start ? ref.piece : undefined;
}

export async function openFile(ref: FileRef): Promise<OpenFile> {
  const { name, size } = ref;
  const stored = "fs" in ref ? (await fileSystemOf(ref.fs)).open(ref, name) : undefined;
  function read(into: Uint8Array, position: number): void | Promise<void> {
    const end = position + into.length;
    if ("bytes" in ref) return into.set(ref.bytes.subarray(position, end));
    const piece = pieceAt(ref, position);
    if (piece) return readFully(name, piece.fd, into, position - piece.start);
    if ("fd" in ref) return readFully(name, ref.fd, into, ref.start + position);
    const { copy } = ref;
    if (!copy || position < copy.start || end > copy.end) return stored?.read(into, position);
    readFully(name, copy.fd, into, copy.at + position - copy.start);
  }
  return { ref, name, size, read, [Symbol.dispose]: () => stored?.[Symbol.dispose]() };
}

/** Up to `count` bytes from `position`. */
export async function readSome(file: OpenFile, position: number, count: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafe(Math.min(count, file.size - position));
  await file.read(bytes, position);
  return bytes;
}

interface ChunkOptions {
  start?: number;
  end?: number;
  chunkBytes?: number;
  signal?: AbortSignal;
}

/** Reads a file, or a range of it, and fails at the end if it has changed meanwhile. */
export async function* chunksOf(ref: FileRef, options: ChunkOptions = {}): AsyncGenerator<Buffer> {
  const { start = 0, end = ref.size, chunkBytes = MB, signal } = options;
  using file = await openFile(ref);
  for (let at = start; at < end; at += chunkBytes) {
    // A local file is read synchronously, so this is where signal handlers get to run.
    await new Promise(setImmediate);
    signal?.throwIfAborted();
    yield await readSome(file, at, Math.min(chunkBytes, end - at));
  }
  await assertUnchanged(ref);
}

/** Throws if the file has changed since it was found, because the result would match neither version. */
export async function assertUnchanged(ref: FileRef): Promise<void> {
  if (!("fs" in ref)) return;
  const now = await (await fileSystemOf(ref.fs)).stat(ref.path);
  if (now?.size !== ref.size || now.modified !== ref.modified) throw changedError(ref.name);
  // Both must differ: some file systems renumber inodes, and `chmod` alone changes the metadata time.
  if (now.id !== ref.id && now.metadataChanged !== ref.metadataChanged) throw changedError(ref.name);
}
