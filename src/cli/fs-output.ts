// What `mrjoin fs` prints.
import { pipeline } from "node:stream/promises";
import { printable } from "../errors/wording.ts";
import type { HdfsStatus } from "../fs/hdfs/webhdfs.ts";

export function describeEntry({ type, permission, owner, length, modificationTime, path }: HdfsStatus): string {
  const bits = Number.parseInt(permission, 8);
  const mode = [..."rwxrwxrwx"].map((letter, index) => (bits & (0o400 >> index) ? letter : "-")).join("");
  const time = `${new Date(modificationTime).toISOString().slice(0, 16)}Z`;
  const line = `${type === "DIRECTORY" ? "d" : "-"}${mode} ${owner.padEnd(10)} ${String(length).padStart(13)} ${time} ${path}`;
  return printable(line).replaceAll("\n", "\\n");
}

export async function writeOut(chunks: Iterable<string> | AsyncIterable<Buffer>, signal: AbortSignal): Promise<void> {
  try {
    await pipeline(chunks, process.stdout, { signal, end: false });
  } catch (error) {
    // A reader such as `head` has seen enough.
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
  }
}
