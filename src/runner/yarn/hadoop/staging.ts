import { EnvironmentError } from "../../../errors/errors.ts";
import type { Content, FileStatus, Path } from "../../../fs/file-system.ts";
import { formatConfiguration } from "../../../fs/hdfs/configuration.ts";
import { failedWith } from "../../../fs/hdfs/http.ts";
import { uniqueSuffix } from "../../../fs/local/temp-file.ts";
import { PRIVATE_FOLDER } from "../../../fs/permissions.ts";
import { assertRoomFor, type JobObserver, killApplication, watchApplication } from "./application.ts";
import type { Cluster } from "./cluster.ts";
import { taskContainerMb } from "./container-size.ts";
import { assertTasksStart, explainFailure } from "./failure.ts";
import { LAUNCHER, launcherScript, RUNTIME } from "./launcher.ts";
import type { NodeRuntime } from "./node-runtime.ts";
import { jobIdOf } from "./resource-manager.ts";
import { type MapTaskPlacement, splitFiles } from "./split-files.ts";
import { type JobDescription, jobSettings, type LocalResources, masterSubmission } from "./submission.ts";

/** One MapReduce job whose tasks run `task.mjs` in Node. */
interface PipesJob {
  name: string;
  runtime: NodeRuntime;
  /** For every container's working folder. */
  files: LocalResources;
  maps: MapTaskPlacement[];
  reduces: number;
  /** The memory limit of each task's Node process, in bytes. */
  memory: number;
  overrides: Record<string, string>;
  /** May create the job's output folder before the job does. */
  prepareOutput?(folder: Path): Promise<void>;
}

/** An HDFS folder for one run's files, and the jobs that use it. `close` kills those jobs and removes the files. */
export class Staging {
  readonly folder: string;
  private readonly logFolder: string;
  private readonly jobFolders: string[] = [];
  private running: string | undefined;
  readonly cluster: Cluster;
  private readonly signal: AbortSignal | undefined;

  private constructor(cluster: Cluster, signal: AbortSignal | undefined) {
    this.cluster = cluster;
    this.signal = signal;
    this.folder = `${cluster.stagingRoot}/mrjoin-${Date.now()}-${uniqueSuffix()}`;
    this.logFolder = `${this.folder}/logs`;
  }

  static async open(cluster: Cluster, signal?: AbortSignal): Promise<Staging> {
    const staging = new Staging(cluster, signal);
    try {
      await cluster.hdfs.mkdir(cluster.stagingRoot, PRIVATE_FOLDER);
      // The root may have existed with a wider mode, and this folder holds the inputs and the output.
      await cluster.hdfs.mkdir(staging.folder, PRIVATE_FOLDER);
      await cluster.hdfs.mkdir(staging.logFolder);
    } catch (error) {
      if (!failedWith(error, "AccessControlException")) throw error;
      const remedy = "Ask the cluster's owner for that folder, or act as another user with HADOOP_USER_NAME.";
      throw new EnvironmentError(`cannot stage a job in ${cluster.stagingRoot}: ${error.message}\n${remedy}`);
    }
    return staging;
  }

  put(name: string, content: Content): Promise<FileStatus> {
    return this.write(`${this.folder}/${name}`, content);
  }

  /** Runs a job to its end, and returns the folder of the files that its tasks committed. */
  async run(job: PipesJob, observer: JobObserver): Promise<string> {
    const { hdfs, resourceManager } = this.cluster;
    const { id, outputFolder, jobFolder } = await this.submit(job);
    const trackingUrl = await resourceManager.trackingUrl(id);
    observer.onSubmitted(trackingUrl);
    const checkTasks = () => assertTasksStart(hdfs, this.logFolder, job.runtime);
    const { finalStatus, diagnostics } = await watchApplication(resourceManager, id, observer, this.signal, checkTasks);
    this.running = undefined;
    if (finalStatus === "SUCCEEDED") {
      // A redundant task attempt may have written there after the committer removed it.
      await hdfs.remove(`${outputFolder}/_temporary`);
      return outputFolder;
    }
    if (finalStatus === "KILLED") throw new EnvironmentError(`the job was killed on YARN: ${diagnostics.trim()}`);
    throw await explainFailure(hdfs, {
      diagnostics,
      jobFolder,
      logFolder: this.logFolder,
      runtime: job.runtime,
      trackingUrl,
    });
  }

  async close(): Promise<void> {
    const { hdfs, resourceManager } = this.cluster;
    if (this.running) await killApplication(resourceManager, this.running);
    await Promise.all([this.folder, ...this.jobFolders].map((folder) => hdfs.remove(folder)));
  }

  private async submit(job: PipesJob): Promise<{ id: string; jobFolder: string; outputFolder: string }> {
    const { cluster } = this;
    const { id, largestContainerMb } = await cluster.resourceManager.newApplication();
    const containerMb = taskContainerMb(job.memory, cluster.settings);
    await assertRoomFor(cluster, job.maps.length + job.reduces, containerMb, largestContainerMb);
    // The master finds this folder by its name. We remove it ourselves, since its history file explains a failure.
    const jobFolder = `${cluster.stagingRoot}/${jobIdOf(id)}`;
    this.jobFolders.push(jobFolder);
    const { command, file, archive } = job.runtime;
    const splits = splitFiles(job.maps);
    const [launcher, split, splitIndex] = await Promise.all([
      this.write(`${jobFolder}/${LAUNCHER}`, launcherScript(command, cluster.fileSystem + this.logFolder)),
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
    await job.prepareOutput?.(cluster.hdfs.pathTo(description.outputFolder));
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

  private async write(path: string, content: Content): Promise<FileStatus> {
    await this.cluster.hdfs.create(path, content);
    return (await this.cluster.hdfs.stat(path)) as FileStatus;
  }
}
