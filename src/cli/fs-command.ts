import type { Command } from "commander";
import { flag, HDFS_OPTIONS, type OptionTable } from "../engine/options.ts";
import type { FS_ACTIONS } from "./fs-actions.ts";
import { addOptions } from "./options.ts";

const EXAMPLES = `Examples:
  mrjoin fs put cities.txt regions.csv /user/me/ --cluster master.example.com
  mrjoin fs cat 'hdfs://master.example.com:9000/user/me/out/part-*'

A path in HDFS is a URL, an absolute path, or relative to /user/NAME. Put globs in quotes.
`;

const force = flag("replace files that exist", "f");
const recursive = flag("remove folders and their contents", "r");

export function addFsCommand(program: Command, signal: AbortSignal): void {
  const fs = program.command("fs").description("list, copy and remove files in HDFS").addHelpText("before", EXAMPLES);
  function add(name: keyof typeof FS_ACTIONS, description: string, own: OptionTable = {}): void {
    const command = fs.command(`${name} ${name === "ls" ? "[paths...]" : "<paths...>"}`).description(description);
    addOptions(command, { Options: own, Cluster: HDFS_OPTIONS }).action(async (paths, options) => {
      const actions = await import("./fs-actions.ts");
      await actions.FS_ACTIONS[name](paths, { ...options, signal });
    });
  }
  add("ls", "list files and folders (default: your home folder)");
  add("put", "copy local files, folders or - to the last path, in HDFS", { force });
  add("get", "copy files or folders to the last path, on this machine", { force });
  add("cat", "print files, or a folder's data files");
  add("rm", "remove files permanently, without using the trash", { recursive });
  add("mkdir", "make folders, and their missing parents");
}
