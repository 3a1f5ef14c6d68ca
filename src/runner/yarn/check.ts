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
import { Session, sessionSettings } from "./session.ts";

const SAMPLE = "written by mrjoin cluster check";

/** Tries each thing that a job needs, in turn, and says what it found. The first that fails throws, with its remedy. */
export async function checkCluster(
  options: RunnerOptions & { memory?: string },
  say: (part: string, finding: string) => void,
  control: RunControl,
): Promise<void> {
  const address = new ClusterAddress(options);
  const hdfs = WebHdfs.at(address.hdfsAccess());
  const info = await hdfs.nameNode.bean<{ Version: string; Safemode: string }>(
    "Hadoop:service=NameNode,name=NameNodeInfo",
  );
  say("NameNode", `${await hdfs.nameNode.origin()}${info ? `, Hadoop ${info.Version.split(",")[0]}` : ""}`);
  if (info?.Safemode) throw new EnvironmentError(`HDFS takes no writes: ${info.Safemode}`);

  const cluster = await connect(address);
  const { resourceManager } = cluster;
  const [version, { activeNodes, unhealthyNodes, totalMB }] = await Promise.all([
    resourceManager.version(),
    resourceManager.metrics(),
  ]);
  const size = `${plural(activeNodes, "node")} with ${formatSize(totalMB * MB)}`;
  say("ResourceManager", `${await resourceManager.service.origin()}, Hadoop ${version}, ${size}`);
  if (activeNodes === 0) {
    const remedy =
      unhealthyNodes > 0 ? "its nodes are unhealthy, most often from a disk over 90% full" : "start a NodeManager";
    throw new EnvironmentError(`YARN has no node to run on: ${remedy}`);
  }

  const staging = await Staging.open(cluster);
  try {
    say("Staging", `${cluster.fileSystem}${cluster.stagingRoot}, as the user ${address.user}`);
    const { path } = await staging.put("sample", SAMPLE);
    if ((await hdfs.readText(path)) !== SAMPLE)
      throw new EnvironmentError("a file came back from HDFS changed; is a proxy in the way?");
    const detours = [...hdfs.rerouted].map(
      (host) => `; ${host} is out of reach by that name, so the NameNode's host stands in`,
    );
    say("DataNode", `wrote a file and read it back${detours.join("")}`);
  } finally {
    await staging.close();
  }

  const settings = sessionSettings(options, parseSize(options.memory ?? CONTAINER_MEMORY, "--memory"));
  await Session.with(cluster, settings, control, async (session) => {
    const { reports } = await session.run<string>("mrjoin cluster check", { kind: "check" }, [{ bytes: 0, hosts: [] }]);
    say("Container", `started ${reports[0]}`);
  });
}
