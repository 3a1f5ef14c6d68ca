import { posix } from "node:path";
import type { RunnerOptions } from "../../engine/options.ts";
import { MAP_STAGE, REDUCE_STAGE } from "../../engine/program.ts";
import type { RunControl } from "../../engine/runner.ts";
import { quote } from "../../errors/wording.ts";
import { chunksOf, type FileRef, type StoredFile } from "../../fs/file-ref.ts";
import type { Content, FileStatus, Path } from "../../fs/file-system.ts";
import type { HdfsAccess } from "../../fs/hdfs/cluster-address.ts";
import { fromSpec } from "../../fs/hdfs/webhdfs.ts";
import { inParallel } from "../../fs/in-parallel.ts";
import { partName } from "../../fs/output-committer.ts";
import { CLIENT_FOLDER, type ContainerPlan, REPORT } from "./container-spec.ts";
import { accessFromNodes, type Cluster } from "./hadoop/cluster.ts";
import { TASK_SCRIPT } from "./hadoop/launcher.ts";
import { type NodeRuntime, provideRuntime } from "./hadoop/node-runtime.ts";
import type { JobProgress } from "./hadoop/resource-manager.ts";
import type { MapTaskPlacement } from "./hadoop/split-files.ts";
import { Staging } from "./hadoop/staging.ts";
import { QUEUE_SETTING } from "./hadoop/submission.ts";
import { engineFiles, taskScript } from "./payload.ts";

interface ClientSettings {
  nodeRuntime?: string;
  /** The memory limit of each task's Node process, in bytes. */
  memory: number;
  /** The user's Hadoop settings, for job.xml. */
  overrides: Record<string, string>;
}

export function clientSettings({ nodeRuntime, queue, hadoop }: RunnerOptions, memory: number): ClientSettings {
  return { nodeRuntime, memory, overrides: { ...hadoop, ...(queue && { [QUEUE_SETTING]: queue }) } };
}

export function isInHdfs(ref: FileRef): ref is StoredFile {
  return "fs" in ref && ref.fs.scheme === "hdfs";
}

interface JobResult<Report> {
  /** The folder with the job's committed part files and its CLIENT_FOLDER. */
  folder: string;
  /** The reports of the map tasks, followed by those of the reduce tasks. */
  reports: Report[];
}

/** Runs one or more Hadoop jobs that share a staging folder, a Node runtime and a copy of the engine. */
export class JobClient {
  private files = 0;
  private readonly staging: Staging;
  private readonly access: HdfsAccess;
  private readonly runtime: NodeRuntime;
  private readonly engine: Record<string, string>;
  private readonly settings: ClientSettings;
  private readonly control: RunControl;

  private constructor(
    staging: Staging,
    access: HdfsAccess,
    runtime: NodeRuntime,
    engine: Record<string, string>,
    settings: ClientSettings,
    control: RunControl,
  ) {
    this.staging = staging;
    this.access = access;
    this.runtime = runtime;
    this.engine = engine;
    this.settings = settings;
    this.control = control;
  }

  /** Calls `use` with a new client. However that ends, running jobs are killed and staged files are removed. */
  static async with<T>(
    cluster: Cluster,
    settings: ClientSettings,
    control: RunControl,
    use: (client: JobClient) => Promise<T>,
  ): Promise<T> {
    const staging = await Staging.open(cluster, control.signal);
    try {
      const [access, runtime, engine] = await Promise.all([
        accessFromNodes(cluster),
        provideRuntime(cluster, settings.nodeRuntime, control.signal),
        engineFiles(),
      ]);
      return await use(new JobClient(staging, access, runtime, engine, settings, control));
    } finally {
      // A failure to clean up must not hide the job's result or its error.
      await staging
        .close()
        .catch((error) => control.onNote?.(`could not clean up ${staging.folder}: ${error.message}`));
    }
  }

  /** Returns a reference that containers can read. A file that is not in HDFS is uploaded. */
  async share(ref: FileRef): Promise<StoredFile> {
    const { hdfs } = this.staging.cluster;
    const fs = { ...hdfs.spec, ...this.access };
    if (isInHdfs(ref)) return (await fromSpec(ref.fs).isSameAs(hdfs)) ? { ...ref, fs } : ref;
    const { path, size, modified } = await this.put(() => chunksOf(ref, { signal: this.control.signal }));
    return { name: ref.name, size, fs, path, modified };
  }

  async run<Report>(
    name: string,
    plan: ContainerPlan,
    maps: MapTaskPlacement[],
    reduces = 0,
    prepareOutput?: (folder: Path) => Promise<void>,
  ): Promise<JobResult<Report>> {
    const { memory, overrides } = this.settings;
    const { onNote } = this.control;
    const script = await this.put(taskScript(this.engine, { plan, hdfs: this.access, memory }));
    const files = { [TASK_SCRIPT]: script };
    const job = { name, runtime: this.runtime, files, maps, reduces, memory, overrides, prepareOutput };
    const folder = await this.staging.run(job, {
      onSubmitted: (url) => onNote?.(`running ${quote(name)} on YARN: ${url}`),
      onWaiting: (reason) => onNote?.(`still waiting for YARN: ${reason}`),
      onProgress: this.progressReporter(maps.length, reduces),
    });
    const reportNames = (count: number, isMap: boolean) =>
      Array.from({ length: count }, (_, task) => partName(REPORT, isMap, task));
    const read = async (file: string) =>
      JSON.parse((await this.staging.cluster.hdfs.readText(posix.join(folder, CLIENT_FOLDER, file))) as string);
    return {
      folder,
      reports: await inParallel([...reportNames(maps.length, true), ...reportNames(reduces, false)], read),
    };
  }

  private put(content: Content): Promise<FileStatus> {
    return this.staging.put(`file-${this.files++}`, content);
  }

  /** Without `onProgress`, each change in progress is reported as a note, as Hadoop's own client does. */
  private progressReporter(maps: number, reduces: number): ((progress: JobProgress) => void) | undefined {
    const { onProgress, onNote } = this.control;
    if (!onProgress && !onNote) return undefined;
    let last = "";
    return ({ map, reduce }) => {
      const [stage, part, total] = map < 1 || reduces === 0 ? [MAP_STAGE, map, maps] : [REDUCE_STAGE, reduce, reduces];
      const text = `map ${Math.round(100 * map)}%${reduces > 0 ? ` reduce ${Math.round(100 * reduce)}%` : ""}`;
      if (onProgress) onProgress({ stage, done: Math.floor(part * total), total, fraction: part });
      else if (text !== last) onNote?.(text);
      last = text;
    };
  }
}
