import { CONTAINER_MEMORY } from "../../engine/memory-budget.ts";
import type { RunnerOptions } from "../../engine/options.ts";
import type { RunControl } from "../../engine/runner.ts";
import { EnvironmentError } from "../../errors/errors.ts";
import { formatSize, MB, parseSize } from "../../errors/sizes.ts";
import { plural } from "../../errors/wording.ts";
import { ClusterAddress } from "../../fs/hdfs/cluster-address.ts";
import { WebHdfs } from "../../fs/hdfs/webhdfs.ts";
import { connect } from "./hadoop/cluster.ts";
import { Staging } from "./hadoop/staging.ts";
import { clientSettings, JobClient } from "./job-client.ts";

const SAMPLE = "written by mrjoin cluster check";

/** Checks each service that a job needs and reports what it found. The first failure throws, with advice. */
export async function checkCluster(
  options: RunnerOptions & { memory?: string },
  report: (part: string, finding: string) => void,
  control: RunControl,
): Promise<void> {
  const address = new ClusterAddress(options);
  const hdfs = WebHdfs.at(address.hdfsAccess());
  const info = await hdfs.nameNode.bean<{ Version: string; Safemode: string }>(
    "Hadoop:service=NameNode,name=NameNodeInfo",
  );
  report("NameNode", `${await hdfs.nameNode.origin()}${info ? `, Hadoop ${info.Version.split(",")[0]}` : ""}`);
  if (info?.Safemode) throw new EnvironmentError(`HDFS is read-only (safe mode): ${info.Safemode}`);

  const cluster = await connect(address);
  const { resourceManager } = cluster;
  const [version, { activeNodes, unhealthyNodes, totalMB }] = await Promise.all([
    resourceManager.version(),
    resourceManager.metrics(),
  ]);
  const size = `${plural(activeNodes, "node")} with ${formatSize(totalMB * MB)}`;
  report("ResourceManager", `${await resourceManager.service.origin()}, Hadoop ${version}, ${size}`);
  if (activeNodes === 0) {
    const remedy =
      unhealthyNodes > 0 ? "its nodes are unhealthy, most often from a disk over 90% full" : "start a NodeManager";
    throw new EnvironmentError(`YARN has no node to run on: ${remedy}`);
  }

  const staging = await Staging.open(cluster);
  try {
    report("Staging", `${cluster.fileSystem}${cluster.stagingRoot}, as the user ${address.user}`);
    const { path } = await staging.put("sample", SAMPLE);
    if ((await hdfs.readText(path)) !== SAMPLE)
      throw new EnvironmentError("a file read back from HDFS differs from what was written; check for a proxy");
    const rerouted = [...hdfs.rerouted].map(
      (host) => `; ${host} cannot be reached by that name, so the NameNode's host is used instead`,
    );
    report("DataNode", `wrote a file and read it back${rerouted.join("")}`);
  } finally {
    await staging.close();
  }

  const settings = clientSettings(options, parseSize(options.memory ?? CONTAINER_MEMORY, "--memory"));
  await JobClient.with(cluster, settings, control, async (client) => {
    const { reports } = await client.run<string>("mrjoin cluster check", { kind: "check" }, [{ bytes: 0, hosts: [] }]);
    report("Container", `started ${reports[0]}`);
  });
}
