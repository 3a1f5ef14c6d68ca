import { posix } from "node:path";
import type { RunnerOptions } from "../../engine/options.ts";
import { MAP_STAGE, REDUCE_STAGE } from "../../engine/program.ts";
import type { RunControl } from "../../engine/runner.ts";
import { quote } from "../../errors/wording.ts";
import { chunksOf, type FileRef, type StoredFile } from "../../fs/file-ref.ts";
import type { Content, FileStatus } from "../../fs/file-system.ts";
import type { HdfsAccess } from "../../fs/hdfs/cluster-address.ts";
import { fromSpec } from "../../fs/hdfs/webhdfs.ts";
import { inParallel } from "../../fs/in-parallel.ts";
import { partName } from "../../fs/output-committer.ts";
import { NOTES, type Order, REPORT } from "./container-spec.ts";
import { accessFromNodes, type Cluster } from "./hadoop/cluster.ts";
import { TASK_SCRIPT } from "./hadoop/launcher.ts";
import { type NodeRuntime, provideRuntime } from "./hadoop/node-runtime.ts";
import type { JobProgress } from "./hadoop/resource-manager.ts";
import type { MapTaskPlacement } from "./hadoop/split-files.ts";
import { Staging } from "./hadoop/staging.ts";
import { QUEUE_SETTING } from "./hadoop/submission.ts";
import { engineFiles, taskScript } from "./payload.ts";

interface SessionSettings {
  nodeRuntime?: string;
  /** Of each task's Node process, in bytes. */
  memory: number;
  /** For job.xml. */
  overrides: Record<string, string>;
}

export function sessionSettings({ nodeRuntime, queue, hadoop }: RunnerOptions, memory: number): SessionSettings {
  return { nodeRuntime, memory, overrides: { ...hadoop, ...(queue && { [QUEUE_SETTING]: queue }) } };
}

export function isInHdfs(ref: FileRef): ref is StoredFile {
  return "fs" in ref && ref.fs.scheme === "hdfs";
}

interface JobResult<Report> {
  /** Holds the part files that the job committed, and its notes. */
  folder: string;
  /** The map tasks', then the reduce tasks'. */
  reports: Report[];
}

/** A stay on a cluster with Node and the engine in place, for one job or several. */
export class Session {
  private files = 0;
  private readonly cluster: Cluster;
  private readonly staging: Staging;
  private readonly access: HdfsAccess;
  private readonly runtime: NodeRuntime;
  private readonly engine: Record<string, string>;
  private readonly settings: SessionSettings;
  private readonly control: RunControl;

  private constructor(
    cluster: Cluster,
    staging: Staging,
    access: HdfsAccess,
    runtime: NodeRuntime,
    engine: Record<string, string>,
    settings: SessionSettings,
    control: RunControl,
  ) {
    this.cluster = cluster;
    this.staging = staging;
    this.access = access;
    this.runtime = runtime;
    this.engine = engine;
    this.settings = settings;
    this.control = control;
  }

  /** However `use` ends, no job is left running and no staged file stays. */
  static async with<T>(
    cluster: Cluster,
    settings: SessionSettings,
    control: RunControl,
    use: (session: Session) => Promise<T>,
  ): Promise<T> {
    const staging = await Staging.open(cluster, control.signal);
    try {
      const [access, runtime, engine] = await Promise.all([
        accessFromNodes(cluster),
        provideRuntime(cluster, settings.nodeRuntime, control.signal),
        engineFiles(),
      ]);
      return await use(new Session(cluster, staging, access, runtime, engine, settings, control));
    } finally {
      // Neither a result nor an error should be lost because the cluster went away afterwards.
      await staging
        .close()
        .catch((error) => control.onNote?.(`could not clean up ${staging.folder}: ${error.message}`));
    }
  }

  /** The same file as containers can read it. A local one is uploaded. */
  async share(ref: FileRef): Promise<StoredFile> {
    const { hdfs } = this.cluster;
    const fs = { ...hdfs.spec, ...this.access };
    if (isInHdfs(ref)) return (await fromSpec(ref.fs).isSameAs(hdfs)) ? { ...ref, fs } : ref;
    const { path, size, modified } = await this.put(() => chunksOf(ref, { signal: this.control.signal }));
    return { name: ref.name, size, fs, path, modified };
  }

  async run<Report>(name: string, order: Order, maps: MapTaskPlacement[], reduces = 0): Promise<JobResult<Report>> {
    const { memory, overrides } = this.settings;
    const { onNote } = this.control;
    const script = await this.put(taskScript(this.engine, { order, hdfs: this.access, memory }));
    const job = { name, runtime: this.runtime, files: { [TASK_SCRIPT]: script }, maps, reduces, memory, overrides };
    const folder = await this.staging.run(job, {
      onSubmitted: (url) => onNote?.(`running ${quote(name)} on YARN: ${url}`),
      onWaiting: (reason) => onNote?.(`still waiting for YARN: ${reason}`),
      onProgress: this.progressReporter(maps.length, reduces),
    });
    const reportNames = (count: number, isMap: boolean) =>
      Array.from({ length: count }, (_, task) => partName(REPORT, isMap, task));
    const read = async (file: string) =>
      JSON.parse((await this.cluster.hdfs.readText(posix.join(folder, NOTES, file))) as string);
    return {
      folder,
      reports: await inParallel([...reportNames(maps.length, true), ...reportNames(reduces, false)], read),
    };
  }

  private put(content: Content): Promise<FileStatus> {
    return this.staging.put(`file-${this.files++}`, content);
  }

  /** Where there is no line of progress to redraw, each change is a note, as with Hadoop's own client. */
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
