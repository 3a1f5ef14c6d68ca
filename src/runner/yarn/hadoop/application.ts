// Checks that a YARN application can be scheduled, monitors it, and kills it.
import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "../../../errors/errors.ts";
import { failedWith } from "../../../fs/hdfs/http.ts";
import type { Cluster } from "./cluster.ts";
import { grantedMb, masterSize } from "./container-size.ts";
import type { ApplicationReport, JobProgress, ResourceManager } from "./resource-manager.ts";

export interface JobObserver {
  onSubmitted(trackingUrl: string): void;
  /** YARN's reason for not starting the job yet. */
  onWaiting(reason: string): void;
  /** If this is absent, the application master is not polled for progress. */
  onProgress?(progress: JobProgress): void;
}

const POLL_MS = 200;
const PROGRESS_MS = 1000;
const WAIT_NOTICE_MS = 20_000;
const ENDED = ["FINISHED", "FAILED", "KILLED"];

/** Throws if no node has room for a task's container, since YARN would keep such a job waiting forever. */
export async function assertRoomFor(
  { resourceManager, settings }: Cluster,
  tasks: number,
  containerMb: number,
  largestContainerMb: number,
): Promise<void> {
  const { activeNodes, totalMB } = await resourceManager.metrics();
  const masterMb = grantedMb(masterSize(tasks).containerMb, settings);
  const roomMb = Math.min(largestContainerMb, activeNodes === 1 ? totalMB - masterMb : Number.POSITIVE_INFINITY);
  const taskMb = grantedMb(containerMb, settings);
  if (taskMb <= roomMb) return;
  const remedy = "lower --memory, or have yarn.nodemanager.resource.memory-mb raised";
  throw new UsageError(
    `a task needs a container of ${taskMb} MB, and the cluster has room for ${roomMb} MB; ${remedy}`,
  );
}

/** Waits until the outcome is known. While the job runs, `checkTasks` is called every second and may throw. */
export async function watchApplication(
  resourceManager: ResourceManager,
  id: string,
  { onProgress, onWaiting }: JobObserver,
  signal?: AbortSignal,
  checkTasks?: () => Promise<void>,
): Promise<ApplicationReport> {
  let progressDue = 0;
  let waitNoticeDue = Date.now() + WAIT_NOTICE_MS;
  for (;;) {
    const report = await resourceManager.report(id);
    // The master sets this once the output is committed, some seconds before it exits.
    if (report.finalStatus !== "UNDEFINED") return report;
    if (report.state === "RUNNING" && Date.now() >= progressDue) {
      await checkTasks?.();
      const progress = onProgress && (await resourceManager.progress(id));
      if (progress) onProgress(progress);
      progressDue = Date.now() + PROGRESS_MS;
    } else if (report.state === "ACCEPTED" && Date.now() >= waitNoticeDue) {
      onWaiting(report.diagnostics || "no container is free");
      waitNoticeDue = Number.POSITIVE_INFINITY;
    }
    await sleep(POLL_MS);
    signal?.throwIfAborted();
  }
}

/** Waits until the application has ended, since its tasks could otherwise recreate folders that are being removed. */
export async function killApplication(resourceManager: ResourceManager, id: string): Promise<void> {
  try {
    await resourceManager.kill(id);
    while (!ENDED.includes((await resourceManager.report(id)).state)) await sleep(POLL_MS);
  } catch (error) {
    // YARN does not know the application if its submission never arrived.
    if (!failedWith(error, "NotFoundException")) throw error;
  }
}
