// What the commands under `mrjoin fs` do once their options are read.
import { pipeline } from "node:stream/promises";
import { UsageError } from "../errors/errors.ts";
import { printable } from "../errors/wording.ts";
import { isFolderPath } from "../fs/destination.ts";
import { concatenate, copy, list, remove } from "../fs/file-commands.ts";
import type { ClusterOptions, FileStatus, Path } from "../fs/file-system.ts";
import { resolveLocalPath, schemeOf } from "../fs/file-systems.ts";
import { modeLetters } from "../fs/hdfs/modes.ts";
import { parseUrl } from "../fs/hdfs/webhdfs.ts";

type Options = ClusterOptions & { force?: boolean; recursive?: boolean; signal: AbortSignal };

function hdfsPath(text: string, options: Options): Path {
  // An unset shell variable must not stand for the home folder.
  if (text === "") throw new UsageError("a path is empty; write . for your home folder");
  if ((schemeOf(text) ?? "hdfs") !== "hdfs") throw new UsageError(`${text} is not in HDFS; give a path, or hdfs://`);
  return parseUrl(text, options);
}

function describeEntry({ type, mode, owner, size, modified, path }: FileStatus): string {
  const time = `${new Date(modified).toISOString().slice(0, 16)}Z`;
  const line = `${type === "folder" ? "d" : "-"}${modeLetters(mode)} ${owner.padEnd(10)} ${String(size).padStart(13)} ${time} ${path}`;
  return `${printable(line).replaceAll("\n", "\\n")}\n`;
}

async function writeOut(chunks: Iterable<string> | AsyncIterable<Buffer>, { signal }: Options): Promise<void> {
  try {
    await pipeline(chunks, process.stdout, { signal, end: false });
  } catch (error) {
    // The reader closed the pipe early, as `head` does. That is not a failure.
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
  }
}

function sourcesAndTarget(paths: string[]): [string[], string] {
  if (paths.length < 2) throw new UsageError("give a source and a destination; . is your home or current folder");
  return [paths.slice(0, -1), paths.at(-1) as string];
}

export const FS_ACTIONS = {
  async ls(paths, options) {
    for (const path of paths.length > 0 ? paths : ["."])
      await writeOut((await list(hdfsPath(path, options))).map(describeEntry), options);
  },
  put(paths, options) {
    const [sources, target] = sourcesAndTarget(paths);
    const local = sources.map((source) => (source === "-" ? source : resolveLocalPath(source, "what put copies")));
    return copy(local, hdfsPath(target, options), { ...options, intoFolder: /(^\.|\/)$/.test(target) });
  },
  get(paths, options) {
    const [sources, target] = sourcesAndTarget(paths);
    const remote = sources.map((source) => hdfsPath(source, options));
    return copy(remote, resolveLocalPath(target, "the destination of get"), {
      ...options,
      intoFolder: isFolderPath(target),
    });
  },
  cat: (paths, options) => writeOut(concatenate(paths.map((path) => hdfsPath(path, options))), options),
  async rm(paths, options) {
    for (const path of paths) await remove(hdfsPath(path, options), options);
  },
  async mkdir(paths, options) {
    for (const { fs, path } of paths.map((text) => hdfsPath(text, options))) await fs.mkdir(path);
  },
} satisfies Record<string, (paths: string[], options: Options) => Promise<void>>;
