import type { Command } from "commander";
import { printable } from "../errors/wording.ts";
import { printNote } from "../report/print.ts";
import { checkCluster } from "../runner/yarn/check.ts";
import { addYarnOptions } from "./cluster-options.ts";
import { definitions, repeated } from "./limit-options.ts";

export function addClusterCommand(program: Command, signal: AbortSignal): void {
  const check = program
    .command("cluster")
    .description("check a Hadoop cluster")
    .command("check")
    .description("try all that a job needs, up to starting Node in a container, and say what to mend")
    .option("--memory <size>", "each task's memory (default: 1G)")
    .option("-D <name=value>", "set a Hadoop property (repeatable)", repeated);
  addYarnOptions(check).action(async ({ D, ...options }) => {
    const say = (part: string, finding: string): void => console.log(printable(`ok  ${part.padEnd(16)} ${finding}`));
    // Its progress would say nothing, but a job that cannot start must.
    await checkCluster({ ...options, hadoop: definitions(D) }, say, { signal, onNote: printNote, onProgress() {} });
    console.log("The cluster is ready for --runner yarn.");
  });
}
