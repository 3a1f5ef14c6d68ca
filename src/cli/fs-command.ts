import type { Command } from "commander";
import { UsageError } from "../errors/errors.ts";
import { concatenate, get, list, put, remove } from "../fs/file-commands.ts";
import type { ClusterOptions } from "../fs/hdfs/cluster-address.ts";
import { HdfsPath } from "../fs/hdfs/hdfs-path.ts";
import { addClusterOptions } from "./cluster-options.ts";
import { describeEntry, writeOut } from "./fs-output.ts";

type Options = ClusterOptions & { force?: boolean; recursive?: boolean };
type Action = (paths: string[], inHdfs: (path: string) => HdfsPath, options: Options) => Promise<void>;

const EXAMPLES = `Examples:
  mrjoin fs put cities.txt regions.csv /user/me/ --cluster master.example.com
  mrjoin fs cat 'hdfs://master.example.com:9000/user/me/out/part-*'

A path in HDFS is a URL, or absolute, or from /user/NAME. Quote a glob.
`;

function sourcesAndTarget(paths: string[]): [string[], string] {
  if (paths.length < 2) throw new UsageError("name what to copy, and then where to; . is your home or current folder");
  return [paths.slice(0, -1), paths.at(-1) as string];
}

export function addFsCommand(program: Command, signal: AbortSignal): void {
  const fs = program.command("fs").description("list, copy and remove files in HDFS").addHelpText("before", EXAMPLES);
  const add = (syntax: string, description: string, action: Action, option?: [string, string]): void => {
    const command = fs.command(syntax).description(description);
    if (option) command.option(...option);
    addClusterOptions(command).action((paths: string[], options: Options) =>
      action(paths, (path) => new HdfsPath(path, options), options),
    );
  };
  const force: [string, string] = ["-f, --force", "replace files that exist"];

  add("ls [paths...]", "list files and folders (default: your home folder)", async (paths, inHdfs) => {
    for (const path of paths.length > 0 ? paths : ["."]) {
      await writeOut(
        (await list(inHdfs(path))).map((entry) => `${describeEntry(entry)}\n`),
        signal,
      );
    }
  });
  add(
    "put <paths...>",
    "copy local files, folders or - to the last path, in HDFS",
    (paths, inHdfs, options) => {
      const [sources, target] = sourcesAndTarget(paths);
      return put(sources, inHdfs(target), { force: options.force, signal });
    },
    force,
  );
  add(
    "get <paths...>",
    "copy files or folders to the last path, on this machine",
    (paths, inHdfs, options) => {
      const [sources, target] = sourcesAndTarget(paths);
      return get(sources.map(inHdfs), target, { force: options.force, signal });
    },
    force,
  );
  add("cat <paths...>", "print files, or a folder's data files", (paths, inHdfs) =>
    writeOut(concatenate(paths.map(inHdfs)), signal),
  );
  add(
    "rm <paths...>",
    "remove files for good, not to the trash",
    async (paths, inHdfs, options) => {
      for (const path of paths) await remove(inHdfs(path), options);
    },
    ["-r, --recursive", "remove folders, and all in them"],
  );
  add("mkdir <paths...>", "make folders, and their missing parents", async (paths, inHdfs) => {
    for (const { hdfs, path } of paths.map(inHdfs)) await hdfs.mkdir(path);
  });
}
