import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { FolderOutput, RunControl, Work } from "../../engine/runner.ts";
import type { ClusterOptions } from "../../fs/hdfs/cluster-address.ts";
import { HdfsOutputFolder } from "../../fs/hdfs/hdfs-output-folder.ts";
import { HdfsPath } from "../../fs/hdfs/hdfs-path.ts";
import { LocalRunner } from "../../runner/local/local-runner.ts";

/** Runs the embedded engine into a local folder, and uploads that. */
export async function runIntoHdfs(
  work: Work,
  { folder, overwrite }: FolderOutput,
  options: ClusterOptions,
  control: RunControl,
): Promise<TaskMetrics> {
  const output = await HdfsOutputFolder.open(new HdfsPath(folder, options), overwrite, work.resources.tempDir);
  try {
    const metrics = await new LocalRunner().run(
      { ...work, output: { folder: output.staging, overwrite: true } },
      control,
    );
    await output.commit(control.signal);
    return metrics;
  } finally {
    await output.discard();
  }
}
