import { closeSync, openSync, readSync, type Stats, statSync } from "node:fs";
import { resolve } from "node:path";
import { attempt, DataError } from "../errors/errors.ts";
import type { HdfsRef } from "./hdfs/hdfs-ref.ts";
import { HdfsSource } from "./hdfs/hdfs-source.ts";

/** A file that any thread of the process can open. `name` is what messages call it. */
export type FileRef =
  | HdfsRef
  | ({ name: string; size: number } & (
      | { path: string; modified: number; inode: number; touched: number }
      | { fd: number; start: number }
      | { bytes: Uint8Array }
    ));

export function refTo(name: string, { size, mtimeMs, ino, ctimeMs }: Stats): FileRef {
  return { name, size, path: resolve(name), modified: mtimeMs, inode: ino, touched: ctimeMs };
}

/** The files anywhere in a JSON value, each once. */
export function fileRefsIn(value: unknown): FileRef[] {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return [];
  const isRef = "name" in value && "size" in value && ["hdfs", "path", "fd", "bytes"].some((kind) => kind in value);
  return isRef ? [value as FileRef] : [...new Set(Object.values(value).flatMap(fileRefsIn))];
}

/** A file that is read at any position. */
export interface Source {
  readonly name: string;
  readonly size: number;
  /** Fills all of `into`, which must lie within the file. */
  read(into: Uint8Array, position: number): void | Promise<void>;
  close(): void;
}

export function changedError(name: string): DataError {
  return new DataError(name, undefined, "changed while it was being read; run again when nothing writes to it");
}

export function readFully(name: string, fd: number, into: Uint8Array, position: number): void {
  for (let done = 0; done < into.length; ) {
    const count = attempt(`read ${name}`, () => readSync(fd, into, done, into.length - done, position + done));
    if (count === 0) throw changedError(name);
    done += count;
  }
}

function openInHdfs(file: HdfsRef): Source {
  const { name, size, copy } = file;
  let remote: HdfsSource | undefined;
  return {
    name,
    size,
    read(into, position) {
      if (copy && position >= copy.start && position + into.length <= copy.end) {
        return readFully(name, copy.fd, into, copy.at + position - copy.start);
      }
      remote ??= new HdfsSource(file);
      return remote.read(into, position);
    },
    close: () => remote?.close(),
  };
}

export function openSource(file: FileRef): Source {
  if ("hdfs" in file) return openInHdfs(file);
  const { name, size } = file;
  if ("bytes" in file) {
    return { name, size, read: (into, at) => into.set(file.bytes.subarray(at, at + into.length)), close() {} };
  }
  const fd = "fd" in file ? file.fd : attempt(`read ${name}`, () => openSync(file.path, "r"));
  const start = "fd" in file ? file.start : 0;
  return {
    name,
    size,
    read: (into, position) => readFully(name, fd, into, start + position),
    close: () => "path" in file && closeSync(fd),
  };
}

export async function withSource<T>(file: FileRef, use: (source: Source) => Promise<T>): Promise<T> {
  const source = openSource(file);
  try {
    return await use(source);
  } finally {
    source.close();
  }
}

/** Up to `count` bytes from `position`. */
export async function readSome(source: Source, position: number, count: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafe(Math.min(count, source.size - position));
  await source.read(bytes, position);
  return bytes;
}

/** A result made from a file that changed meanwhile would match neither version. */
export function assertUnchanged(file: FileRef): void {
  if (!("path" in file)) return;
  const now = attempt(`read ${file.name}`, () => statSync(file.path, { throwIfNoEntry: false }));
  if (now?.size !== file.size || now.mtimeMs !== file.modified) throw changedError(file.name);
  // Neither alone means another file: some file systems renumber theirs, and `chmod` changes the time.
  if (now.ino !== file.inode && now.ctimeMs !== file.touched) throw changedError(file.name);
}
