import { setTimeout as sleep } from "node:timers/promises";
import { EnvironmentError, UsageError } from "../../../errors/errors.ts";
import { formatConfiguration } from "../../../fs/hadoop/configuration.ts";
import { failedWith } from "../../../fs/hadoop/http.ts";
import type { Content, HdfsStatus } from "../../../fs/hadoop/webhdfs.ts";
import { uniqueSuffix } from "../../../fs/temp-file.ts";
import type { Cluster } from "./cluster.ts";
import { grantedMb, masterSize, taskContainerMb } from "./container-size.ts";
import { explainFailure } from "./failure.ts";
import { LAUNCHER, launcherScript, RUNTIME } from "./launcher.ts";
import type { NodeRuntime } from "./node-runtime.ts";
import { type ApplicationReport, type JobProgress, jobIdOf } from "./resource-manager.ts";
import { type MapTaskPlacement, splitFiles } from "./split-files.ts";
import { type JobDescription, jobSettings, type LocalResources, masterSubmission } from "./submission.ts";

/** One MapReduce job whose tasks run `task.mjs` in Node. */
export interface PipesJob {
  name: string;
  runtime: NodeRuntime;
  /** For every container's working folder. */
  files: LocalResources;
  maps: MapTaskPlacement[];
  reduces: number;
  /** What each task's Node process may hold, in bytes. */
  memory: number;
  overrides: Record<string, string>;
}

export interface JobObserver {
  onSubmitted?(trackingUrl: string): void;
  /** YARN's reason for not starting the job yet. */
  onWaiting?(reason: string): void;
  onProgress?(progress: JobProgress): void;
}

const POLL_MS = 200;
const PROGRESS_MS = 1000;
const PATIENCE_MS = 20_000;
const ENDED = ["FINISHED", "FAILED", "KILLED"];

/** A folder in HDFS for one run's files, and the jobs that use it. `close` leaves nothing of either behind. */
export class Staging {
  readonly folder: string;
  private readonly jobFolders: string[] = [];
  private running: string | undefined;

  private constructor(
    readonly cluster: Cluster,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.folder = `${cluster.stagingRoot}/mrjoin-${Date.now()}-${uniqueSuffix()}`;
  }

  static async open(cluster: Cluster, signal?: AbortSignal): Promise<Staging> {
    const staging = new Staging(cluster, signal);
    try {
      await cluster.hdfs.mkdir(cluster.stagingRoot, "700");
      await cluster.hdfs.mkdir(`${staging.folder}/logs`);
    } catch (error) {
      if (!failedWith(error, "AccessControlException")) throw error;
      const remedy = `Ask the cluster's owner for that folder, or act as another user with HADOOP_USER_NAME.`;
      throw new EnvironmentError(`cannot stage a job in ${cluster.stagingRoot}: ${error.message}\n${remedy}`);
    }
    return staging;
  }

  put(name: string, content: Content): Promise<HdfsStatus> {
    return this.write(`${this.folder}/${name}`, content);
  }

  /** Runs a job to its end, and returns the folder of the files that its tasks committed. */
  async run(job: PipesJob, observer: JobObserver = {}): Promise<string> {
    const { hdfs, resourceManager } = this.cluster;
    const { id, outputFolder, jobFolder } = await this.submit(job);
    const trackingUrl = await resourceManager.trackingUrl(id);
    observer.onSubmitted?.(trackingUrl);
    const { finalStatus, diagnostics } = await this.watch(id, observer);
    this.running = undefined;
    if (finalStatus === "SUCCEEDED") {
      // An attempt that lost a race may have written there after the committer removed it.
      await hdfs.remove(`${outputFolder}/_temporary`, { recursive: true });
      return outputFolder;
    }
    if (finalStatus === "KILLED") throw new EnvironmentError(`the job was killed on YARN: ${diagnostics.trim()}`);
    throw await explainFailure(hdfs, {
      diagnostics,
      jobFolder,
      logFolder: `${this.folder}/logs`,
      runtime: job.runtime,
      trackingUrl,
    });
  }

  async close(): Promise<void> {
    const { hdfs, resourceManager } = this.cluster;
    if (this.running) {
      const id = this.running;
      try {
        await resourceManager.kill(id);
        // Until then its tasks could make the folders anew.
        while (!ENDED.includes((await resourceManager.report(id)).state)) await sleep(POLL_MS);
      } catch (error) {
        // Its submission never arrived.
        if (!failedWith(error, "NotFoundException")) throw error;
      }
    }
    await Promise.all([this.folder, ...this.jobFolders].map((folder) => hdfs.remove(folder, { recursive: true })));
  }

  private async submit(job: PipesJob): Promise<{ id: string; jobFolder: string; outputFolder: string }> {
    const { cluster } = this;
    const { id, largestContainerMb } = await cluster.resourceManager.newApplication();
    const containerMb = taskContainerMb(job.memory, cluster.settings);
    await this.assertRoomFor(job, containerMb, largestContainerMb);
    // The master finds this folder by its name. It is not told to remove it, since its history explains a failure.
    const jobFolder = `${cluster.stagingRoot}/${jobIdOf(id)}`;
    this.jobFolders.push(jobFolder);
    const { command, file, archive } = job.runtime;
    const splits = splitFiles(job.maps);
    const [launcher, split, splitIndex] = await Promise.all([
      this.write(`${jobFolder}/${LAUNCHER}`, launcherScript(command, `${cluster.fileSystem}${this.folder}/logs`)),
      this.write(`${jobFolder}/job.split`, splits["job.split"]),
      this.write(`${jobFolder}/job.splitmetainfo`, splits["job.splitmetainfo"]),
    ]);
    const description: JobDescription = {
      ...job,
      maps: job.maps.length,
      containerMb,
      files: { [LAUNCHER]: launcher, ...job.files, ...(file && { [RUNTIME]: file }) },
      archives: archive ? { [RUNTIME]: archive } : {},
      outputFolder: `${this.folder}/${jobIdOf(id)}`,
    };
    const settings = jobSettings(cluster, description);
    const masterFiles = {
      "job.xml": await this.write(`${jobFolder}/job.xml`, formatConfiguration(settings)),
      "jobSubmitDir/job.split": split,
      "jobSubmitDir/job.splitmetainfo": splitIndex,
    };
    this.signal?.throwIfAborted();
    this.running = id;
    await cluster.resourceManager.submit(masterSubmission(cluster, id, description, settings, masterFiles));
    return { id, jobFolder, outputFolder: description.outputFolder };
  }

  /** A job whose task can never be placed would wait for ever. */
  private async assertRoomFor(job: PipesJob, containerMb: number, largestContainerMb: number): Promise<void> {
    const { resourceManager, settings } = this.cluster;
    const { activeNodes, totalMB } = await resourceManager.metrics();
    const masterMb = grantedMb(masterSize(job.maps.length + job.reduces).containerMb, settings);
    const roomMb = Math.min(largestContainerMb, activeNodes === 1 ? totalMB - masterMb : Number.POSITIVE_INFINITY);
    const taskMb = grantedMb(containerMb, settings);
    if (taskMb <= roomMb) return;
    const remedy = "lower --memory, or have yarn.nodemanager.resource.memory-mb raised";
    throw new UsageError(
      `a task needs a container of ${taskMb} MB, and the cluster has room for ${roomMb} MB; ${remedy}`,
    );
  }

  private async watch(id: string, { onProgress, onWaiting }: JobObserver): Promise<ApplicationReport> {
    const { resourceManager } = this.cluster;
    let progressDue = 0;
    let patienceEnds = Date.now() + PATIENCE_MS;
    for (;;) {
      const report = await resourceManager.report(id);
      // The master sets this once the output is committed, some seconds before it exits.
      if (report.finalStatus !== "UNDEFINED") return report;
      if (report.state === "RUNNING" && onProgress && Date.now() >= progressDue) {
        const progress = await resourceManager.progress(id);
        if (progress) onProgress(progress);
        progressDue = Date.now() + PROGRESS_MS;
      } else if (report.state === "ACCEPTED" && Date.now() >= patienceEnds) {
        onWaiting?.(report.diagnostics || "no container is free");
        patienceEnds = Number.POSITIVE_INFINITY;
      }
      await sleep(POLL_MS);
      this.signal?.throwIfAborted();
    }
  }

  private async write(path: string, content: Content): Promise<HdfsStatus> {
    await this.cluster.hdfs.write(path, content);
    return (await this.cluster.hdfs.status(path)) as HdfsStatus;
  }
}
