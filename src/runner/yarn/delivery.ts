// What the client does once the Hadoop job has succeeded: it runs the last stages, and brings the files that
// containers committed to their final destinations.

import { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { Work, WorkOutput } from "../../engine/runner.ts";
import { type ChannelRun, runStages } from "../../engine/stage-loop.ts";
import { untilAborted } from "../../errors/abort.ts";
import { appendTo, type SharedOutput } from "../../fs/destination.ts";
import { chunksOf, refTo } from "../../fs/file-ref.ts";
import type { Path } from "../../fs/file-system.ts";
import { MAIN_OUTPUT } from "../../fs/job-folder.ts";
import { TempFile } from "../../fs/local/temp-file.ts";
import { ThreadPool } from "../local/thread-pool.ts";
import { assembleRuns, framedChunks } from "./chunks.ts";
import { CLIENT_FOLDER, clientStages, runsName, type WorkPlan } from "./container-spec.ts";

/** Runs the stages that fit neither Hadoop's map phase nor its reduce phase, such as the check of a job's groups. */
async function runClientStages(work: Work, plan: WorkPlan, folder: Path, signal?: AbortSignal): Promise<TaskMetrics> {
  const indexes = clientStages(plan);
  if (indexes.length === 0) return new TaskMetrics();
  const { stages } = work.schedule;
  const files = await folder.fs.list(folder.path);
  using spill = new TempFile(work.resources.tempDir);
  const runs: ChannelRun[][] = [];
  for (const index of indexes) {
    // Name order is task order: map tasks, then reduce tasks.
    for (const file of files.filter(({ path }) => folder.at(path).baseName.startsWith(`${runsName(index)}-`))) {
      signal?.throwIfAborted();
      runs.push(await assembleRuns(framedChunks(refTo(folder, file)), stages[index], spill));
    }
  }
  await using pool = new ThreadPool({ ...work, output: appendingTo(work.output) });
  return await runStages(pool, stages.slice(indexes[0]), { signal }, runs.flat());
}

/** Containers' bytes come first in a shared output, so the client's stages add to its end. */
function appendingTo(output: WorkOutput): WorkOutput {
  if ("folder" in output) return output;
  const appending = Object.entries(output.shared).map(([name, place]) => [name, { ...place, seekable: false }]);
  return { shared: Object.fromEntries(appending) };
}

/** Appends the part files in name order, which is task order. */
async function concatenate(folder: Path, place: SharedOutput, signal?: AbortSignal): Promise<void> {
  for (const file of await folder.fs.list(folder.path)) {
    for await (const bytes of chunksOf(refTo(folder, file), { signal }))
      await untilAborted(appendTo(place, bytes), signal);
  }
}

/** Lets the main output, if it is a folder, provide the `folder` that the containers will commit to. */
export async function prepareDelivery({ output }: Work, folder: Path): Promise<void> {
  await ("folder" in output ? output.folder : output.shared[MAIN_OUTPUT]?.parts)?.prepareParts(folder);
}

/** `folder` holds what the containers committed. Returns the metrics of the client's stages. */
export async function deliver(work: Work, plan: WorkPlan, folder: Path, signal?: AbortSignal): Promise<TaskMetrics> {
  const { output } = work;
  const written: { place: SharedOutput; parts: Path }[] = [];
  for (const [name, place] of Object.entries("shared" in output ? output.shared : {})) {
    if (await folder.child(name).stat()) written.push({ place, parts: folder.child(name) });
  }
  for (const { place, parts } of written) if (!place.parts) await concatenate(parts, place, signal);
  const metrics = await runClientStages(work, plan, folder.child(CLIENT_FOLDER), signal);
  await folder.fs.remove(folder.child(CLIENT_FOLDER).path);
  for (const { place, parts } of written) await place.parts?.adopt(parts);
  if ("folder" in output) await output.folder.adopt(folder);
  return metrics;
}
