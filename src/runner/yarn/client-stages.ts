import { posix } from "node:path";
import type { MetricValues } from "../../engine/metrics/task-metrics.ts";
import type { Work } from "../../engine/runner.ts";
import { Cuts } from "../../format/splits.ts";
import type { WebHdfs } from "../../fs/hdfs/webhdfs.ts";
import { TempFile } from "../../fs/local/temp-file.ts";
import { withSource } from "../../fs/source.ts";
import type { SentRun } from "../local/task-thread.ts";
import { ThreadPool } from "../local/thread-pool.ts";
import { framedChunks, RunAssembler } from "./chunks.ts";
import { runsName } from "./container-spec.ts";
import type { Delivery } from "./delivery.ts";

interface ClientStages {
  /** By their places in the schedule. */
  stages: number[];
  hdfs: WebHdfs;
  /** The folder in which containers left runs for them. */
  notes: string;
}

/** Runs the stages that a Hadoop job has no place for, such as the audit of a job's groups. */
export async function runClientStages(
  work: Work,
  { stages, hdfs, notes }: ClientStages,
  { target, write }: Delivery,
  signal?: AbortSignal,
): Promise<MetricValues[]> {
  if (stages.length === 0) return [];
  const files = await hdfs.list(notes);
  const spill = new TempFile(work.resources.tempDir);
  const pool = new ThreadPool(work, new Cuts(work.files, work.splitBytes), target, write);
  try {
    const sentHere: SentRun[] = [];
    let allMetrics: MetricValues[] = [];
    for (const place of stages) {
      const stage = work.stages[place];
      const assembler = new RunAssembler(stage, spill);
      // Their names sort as their tasks ran: map tasks, then reduce tasks.
      for (const file of files.filter(({ path }) => posix.basename(path).startsWith(`${runsName(place)}-`))) {
        signal?.throwIfAborted();
        await withSource(hdfs.refTo(file), (source) => assembler.add(framedChunks(source)));
      }
      for (const run of sentHere) assembler.runs[run.channel]?.push(run);
      const results = await pool.runStage({ name: stage.name, tasks: stage.partitions, runs: assembler.runs }, signal);
      sentHere.push(...results.flatMap(({ sent }) => sent));
      allMetrics = results.map(({ metrics }) => metrics);
    }
    return allMetrics;
  } finally {
    await pool.close();
    spill.close();
  }
}
