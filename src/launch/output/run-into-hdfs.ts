import type { ClusterOptions } from "../../fs/hadoop/cluster-address.ts";
import { HdfsOutputFolder } from "../../fs/hadoop/hdfs-output-folder.ts";
import { HdfsPath } from "../../fs/hadoop/hdfs-path.ts";
import type { FolderOutput, RunControl, Work } from "../../job/runner.ts";
import type { Tally } from "../../job/tally.ts";
import { LocalRunner } from "../../runner/local/local-runner.ts";

/** Runs the embedded engine into a local folder, and uploads that. */
export async function runIntoHdfs(
  work: Work,
  { folder, overwrite }: FolderOutput,
  options: ClusterOptions,
  control: RunControl,
): Promise<Tally> {
  const output = await HdfsOutputFolder.open(new HdfsPath(folder, options), overwrite, work.resources.tempDir);
  try {
    const tally = await new LocalRunner().run(
      { ...work, output: { folder: output.staging, overwrite: true } },
      control,
    );
    await output.commit(control.signal);
    return tally;
  } finally {
    await output.discard();
  }
}
