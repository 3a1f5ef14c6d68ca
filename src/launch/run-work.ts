import { UsageError } from "../errors/errors.ts";
import { quote } from "../errors/wording.ts";
import { isHdfs } from "../fs/hdfs-url.ts";
import type { LimitOptions } from "../job/limits.ts";
import { CONTAINER_MEMORY, type RunControl, type RunnerOptions, type Work } from "../job/runner.ts";
import type { Tally } from "../job/tally.ts";
import { LocalRunner } from "../runner/local/local-runner.ts";
import { YarnRunner } from "../runner/yarn/yarn-runner.ts";
import { runIntoHdfs } from "./output/run-into-hdfs.ts";

export function isOnYarn({ runner = "local" }: RunnerOptions): boolean {
  if (runner !== "local" && runner !== "yarn") throw new UsageError(`--runner is local or yarn, not ${quote(runner)}`);
  return runner === "yarn";
}

/** On YARN the limits are each container's, and this machine's size says nothing about them. */
export function limitsOn<T extends LimitOptions>(options: RunnerOptions, limits: T): T {
  return isOnYarn(options) ? { ...limits, memory: limits.memory ?? CONTAINER_MEMORY, threads: 1 } : limits;
}

/** Hands work to its runner. */
export async function runWork(work: Work, options: RunnerOptions, control: RunControl): Promise<Tally> {
  if (isOnYarn(options)) return new YarnRunner(options).run(work, control);
  const { output } = work;
  if (!("folder" in output && isHdfs(output.folder))) return new LocalRunner().run(work, control);
  return runIntoHdfs(work, output, options, control);
}
