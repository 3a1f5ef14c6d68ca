import type { LimitOptions } from "../engine/memory-budget.ts";
import type { TaskMetrics } from "../engine/metrics/task-metrics.ts";
import { CONTAINER_MEMORY, type RunControl, type RunnerOptions, type Work } from "../engine/runner.ts";
import { UsageError } from "../errors/errors.ts";
import { quote } from "../errors/wording.ts";
import { isHdfs } from "../fs/hdfs/hdfs-url.ts";
import { runIntoHdfs } from "../launch/output/run-into-hdfs.ts";
import { LocalRunner } from "../runner/local/local-runner.ts";
import { YarnRunner } from "../runner/yarn/yarn-runner.ts";

export function isOnYarn({ runner = "local" }: RunnerOptions): boolean {
  if (runner !== "local" && runner !== "yarn") throw new UsageError(`--runner is local or yarn, not ${quote(runner)}`);
  return runner === "yarn";
}

/** On YARN the limits are each container's, and this machine's size says nothing about them. */
export function limitsOn<T extends LimitOptions>(options: RunnerOptions, limits: T): T {
  return isOnYarn(options) ? { ...limits, memory: limits.memory ?? CONTAINER_MEMORY, threads: 1 } : limits;
}

/** Hands work to its runner. */
export async function runWork(work: Work, options: RunnerOptions, control: RunControl): Promise<TaskMetrics> {
  if (isOnYarn(options)) return new YarnRunner(options).run(work, control);
  const { output } = work;
  if (!("folder" in output && isHdfs(output.folder))) return new LocalRunner().run(work, control);
  return runIntoHdfs(work, output, options, control);
}
