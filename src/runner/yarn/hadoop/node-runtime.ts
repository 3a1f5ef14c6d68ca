import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { EnvironmentError, systemError, UsageError } from "../../../errors/errors.ts";
import { MB } from "../../../errors/sizes.ts";
import { shellWord } from "../../../errors/wording.ts";
import { createAtomically } from "../../../fs/copy.ts";
import type { FileStatus } from "../../../fs/file-system.ts";
import { resolveLocalPath } from "../../../fs/file-systems.ts";
import { splitHdfsUrl } from "../../../fs/hdfs/cluster-address.ts";
import { failedWith } from "../../../fs/hdfs/http.ts";
import type { Cluster } from "./cluster.ts";
import { OLDEST_NODE, RUNTIME } from "./launcher.ts";

/** How containers get Node. */
export interface NodeRuntime {
  /** For messages. */
  description: string;
  /** The shell word that starts it in a container. */
  command: string;
  file?: FileStatus;
  archive?: FileStatus;
}

export const RUNTIME_REMEDY = `Pass --node-runtime with a .tar.gz of Node ${OLDEST_NODE} or later that is built for the nodes, or with the path of their own node.`;

/** The archives that YARN can unpack. It recognises them by extension. */
const ARCHIVE = /\.(tar\.gz|tgz|tar|zip)$/;
const JAVA_ARCHITECTURES: Record<string, string> = { amd64: "x64", x86_64: "x64", aarch64: "arm64", ppc64le: "ppc64" };

/** `choice` is an archive here or in HDFS, or a command on the nodes. Without one, the running Node is uploaded. */
export async function provideRuntime(
  cluster: Cluster,
  choice: string | undefined,
  signal?: AbortSignal,
): Promise<NodeRuntime> {
  if (choice === undefined) {
    await assertOwnNodeFits(cluster);
    const file = await uploadOnce(cluster, process.execPath, "", signal);
    return { description: `this machine's Node ${process.version}`, command: `./${RUNTIME}`, file };
  }
  if (/\.(xz|7z|pkg|msi)$/.test(choice))
    throw new UsageError(`YARN cannot unpack ${choice}; use Node's .tar.gz for Linux`);
  const extension = choice.match(ARCHIVE)?.[0];
  if (!extension) return { description: `the nodes' own ${choice}`, command: shellWord(choice) };
  const url = splitHdfsUrl(choice);
  const { path } = url ?? resolveLocalPath(choice, "a --node-runtime that is not in HDFS");
  const archive = url
    ? await cluster.hdfs.stat(path)
    : existsSync(path) && (await uploadOnce(cluster, path, extension, signal));
  if (!archive) throw new UsageError(`--node-runtime: there is no file ${choice}`);
  // Node's own archives have one folder at the top.
  const command = `"$(ls -d ${RUNTIME}/bin/node ${RUNTIME}/*/bin/node 2>/dev/null | head -n 1 | grep . || echo ${RUNTIME}/bin/node)"`;
  return { description: `the Node in ${choice}`, command, archive };
}

/** Why a Node binary cannot run on the given system, or undefined if no reason is known in advance. */
export function whyNotShippable(
  own: { platform: string; arch: string; shared: boolean },
  system?: { Name: string; Arch: string },
): string | undefined {
  const nodes = system
    ? `${system.Name.toLowerCase()}-${JAVA_ARCHITECTURES[system.Arch] ?? system.Arch}`
    : `linux-${own.arch}`;
  if (nodes !== `${own.platform}-${own.arch}`)
    return `it is built for ${own.platform}-${own.arch} and the cluster is ${nodes}`;
  return own.shared ? "most of it is in a shared library, as in Debian's and conda's packages" : undefined;
}

async function assertOwnNodeFits({ resourceManager }: Cluster): Promise<void> {
  // YARN does not report its nodes' platform, so assume that it is the same as the ResourceManager's.
  const system = await resourceManager.service.bean<{ Name: string; Arch: string }>("java.lang:type=OperatingSystem");
  const shared = (process.config.variables as { node_shared?: boolean }).node_shared === true;
  const reason = whyNotShippable({ platform: process.platform, arch: process.arch, shared }, system);
  if (reason) throw new EnvironmentError(`this machine's Node cannot be shipped: ${reason}.\n${RUNTIME_REMEDY}`);
}

/** Uploads a file unless HDFS already has it. It is cached in the user's own folder, where others cannot replace it. */
async function uploadOnce(
  { hdfs, stagingRoot }: Cluster,
  local: string,
  extension: string,
  signal?: AbortSignal,
): Promise<FileStatus> {
  const path = `${stagingRoot}/mrjoin-runtimes/node-${await sha256(local)}${extension}`;
  const cached = await hdfs.stat(path);
  if (cached) return cached;
  try {
    await createAtomically(hdfs.pathTo(path), () => createReadStream(local, { highWaterMark: MB, signal }), false);
  } catch (error) {
    // Another job uploaded it first. Keep that file, since the job's containers depend on its timestamp.
    if (!failedWith(error, "FileAlreadyExistsException")) throw error;
  }
  return (await hdfs.stat(path)) as FileStatus;
}

async function sha256(file: string): Promise<string> {
  const hash = createHash("sha256");
  try {
    for await (const chunk of createReadStream(file, { highWaterMark: MB })) hash.update(chunk);
  } catch (error) {
    throw systemError(`read ${file}`, error);
  }
  return hash.digest("hex");
}
