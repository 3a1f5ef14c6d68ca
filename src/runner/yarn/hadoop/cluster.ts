import { EnvironmentError } from "../../../errors/errors.ts";
import { type ClusterAddress, type HdfsAccess, NAMENODE_PORTS } from "../../../fs/hdfs/cluster-address.ts";
import { type Settings, setting } from "../../../fs/hdfs/configuration.ts";
import { WebHdfs } from "../../../fs/hdfs/webhdfs.ts";
import { ResourceManager } from "./resource-manager.ts";

/** A cluster whose NameNode and ResourceManager have responded. */
export interface Cluster {
  address: ClusterAddress;
  hdfs: WebHdfs;
  resourceManager: ResourceManager;
  /** The ResourceManager's settings, overridden by those in HADOOP_CONF_DIR. */
  settings: Settings;
  /** `hdfs://HOST:PORT` as the nodes know it, which may not be how this machine does. */
  fileSystem: string;
  /** Where the application master looks for this user's jobs. */
  stagingRoot: string;
}

export const STAGING_SETTING = "yarn.app.mapreduce.am.staging-dir";
const DEFAULT_STAGING = "/tmp/hadoop-yarn/staging";

export async function connect(address: ClusterAddress): Promise<Cluster> {
  const hdfs = WebHdfs.at(address.hdfsAccess());
  const resourceManager = new ResourceManager(address.resourceManagers(), address.user);
  const [, own] = await Promise.all([hdfs.nameNode.origin(), resourceManager.service.settings()]);
  const settings = new Map([[STAGING_SETTING, DEFAULT_STAGING], ...own, ...address.site]);
  const staging = (setting(settings, STAGING_SETTING) as string).replace(/^\w+:\/\/[^/]*/, "");
  const fileSystem = [setting(own, "fs.defaultFS"), setting(address.site, "fs.defaultFS")].find((uri) =>
    uri?.startsWith("hdfs://"),
  );
  return {
    address,
    hdfs,
    resourceManager,
    settings,
    fileSystem: fileSystem?.replace(/\/$/, "") ?? namedFileSystem(address),
    stagingRoot: `${staging}/${address.user}/.staging`,
  };
}

function namedFileSystem({ authority }: ClusterAddress): string {
  if (authority?.includes(":")) return `hdfs://${authority}`;
  throw new EnvironmentError(
    "the cluster does not report its file system's address; give it as --cluster hdfs://HOST:PORT",
  );
}

/** How tasks reach HDFS: by this machine's address for the NameNode, or by the nodes' own name for its host. */
export async function accessFromNodes({ hdfs, fileSystem, address }: Cluster): Promise<HdfsAccess> {
  const inside = Object.assign(new URL(await hdfs.nameNode.origin()), { hostname: new URL(fileSystem).hostname });
  // A tunnel or a container may publish the port under another number.
  const ports = [inside.port, ...NAMENODE_PORTS].map((port) => Object.assign(new URL(inside), { port }).origin);
  // Tasks write only to the staging folder. Their files get the destination's permissions when they are moved.
  return { nameNodes: [...new Set([...hdfs.spec.nameNodes, ...ports])], user: address.user, umask: "077" };
}

/** A path as a URI for Java's side. */
export function uriOf(cluster: Cluster, path: string): string {
  return cluster.fileSystem + path.split("/").map(encodeURIComponent).join("/");
}
