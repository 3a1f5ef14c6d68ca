import type { Command } from "commander";
import { valued, YARN_OPTIONS } from "../engine/options.ts";
import { printable } from "../errors/wording.ts";
import { printNote } from "../report/print.ts";
import { addDefineOption, addOptions } from "./options.ts";

export function addClusterCommand(program: Command, signal: AbortSignal): void {
  const check = program
    .command("cluster")
    .description("check a Hadoop cluster")
    .command("check")
    .description("test everything that a job needs, including starting Node in a container, and say what to fix");
  addDefineOption(check, "set a Hadoop property");
  const memory = valued("size", "each task's memory (default: 1G)");
  addOptions(check, { Options: { memory }, Cluster: YARN_OPTIONS }).action(async ({ D, ...options }) => {
    const { checkCluster } = await import("../runner/yarn/check.ts");
    const say = (part: string, finding: string): void => console.log(printable(`ok  ${part.padEnd(16)} ${finding}`));
    // Show no progress, but do show notes, which explain why a job is not starting.
    await checkCluster({ ...options, hadoop: D }, say, { signal, onNote: printNote, onProgress() {} });
    console.log("The cluster is ready for --runner yarn.");
  });
}
