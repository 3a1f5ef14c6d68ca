import { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import { MAP_STAGE } from "../../engine/program.ts";
import type { FolderOutput, RunControl, Runner, SharedOutputs, StreamOutput, Work } from "../../engine/runner.ts";
import { Cuts } from "../../format/splits.ts";
import { OutputFolder } from "../../fs/output-folder.ts";
import { assertUnchanged } from "../../fs/source.ts";
import type { Relay } from "./ordered-writer.ts";
import type { SentRun, StageResult, ThreadSetup } from "./task-thread.ts";
import { ThreadPool } from "./thread-pool.ts";

const PROGRESS_MILLISECONDS = 100;

/** What threads are told about the output, how its streams are written, and the folder to commit if there is one. */
interface Output {
  target: ThreadSetup["target"];
  write: Relay;
  folder?: OutputFolder;
}

function inFolder({ folder: name, overwrite }: FolderOutput): Output {
  const folder = new OutputFolder(name, overwrite);
  return { target: { staging: folder.staging, name }, write: async () => undefined, folder };
}

export function inShared({ shared }: SharedOutputs): Output {
  return {
    target: Object.entries(shared).map(([output, place]) => ({
      output,
      name: place.name,
      ...("fd" in place ? { fd: place.fd, seekable: place.seekable } : { borrows: place.borrows }),
    })),
    async write(output, bytes) {
      const place = shared[output] as StreamOutput;
      await place.write(bytes);
      return place.borrows ? bytes.buffer : undefined;
    },
  };
}

async function runStages(
  pool: ThreadPool,
  work: Work,
  cuts: Cuts,
  { signal, onProgress }: RunControl,
): Promise<TaskMetrics> {
  let sent: SentRun[] = [];
  let results: StageResult[] = [];
  for (const { name, partitions: tasks, channels } of [
    { name: MAP_STAGE, partitions: cuts.count, channels: [] },
    ...work.stages,
  ]) {
    const runs = Object.fromEntries(
      channels.map((channel) => [channel, sent.filter((run) => run.channel === channel)]),
    );
    const report = (done: number): void => onProgress?.({ stage: name, done, total: tasks });
    report(0);
    signal?.throwIfAborted();
    const timer = setInterval(() => report(pool.state.finished), PROGRESS_MILLISECONDS);
    results = await pool.runStage({ name, tasks, runs }, signal).finally(() => clearInterval(timer));
    report(tasks);
    sent = sent.concat(results.flatMap((result) => result.sent).sort((a, b) => a.task - b.task));
  }
  const metrics = new TaskMetrics();
  for (const result of results) metrics.add(result.metrics);
  return metrics;
}

/** The embedded engine: tasks run on this machine's threads, and runs travel through its temporary files. */
export class LocalRunner implements Runner {
  async run(work: Work, control: RunControl): Promise<TaskMetrics> {
    const cuts = new Cuts(work.files, work.splitBytes);
    const output = "folder" in work.output ? inFolder(work.output) : inShared(work.output);
    let pool: ThreadPool | undefined;
    try {
      pool = new ThreadPool(work, cuts, output.target, output.write);
      const metrics = await runStages(pool, work, cuts, control);
      for (const { ref } of work.files) assertUnchanged(ref);
      control.signal?.throwIfAborted();
      output.folder?.commit();
      return metrics;
    } finally {
      await pool?.close();
      output.folder?.discard();
    }
  }
}
