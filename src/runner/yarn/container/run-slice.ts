import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { MetricValues } from "../../../engine/metrics/task-metrics.ts";
import { MAP_STAGE, type ProgramLoader } from "../../../engine/program.ts";
import { KB, MB } from "../../../errors/sizes.ts";
import type { InputFile } from "../../../format/layout.ts";
import { Cuts } from "../../../format/splits.ts";
import { RowReader } from "../../../format/text/text-reader.ts";
import type { HdfsRef } from "../../../fs/hdfs/hdfs-ref.ts";
import { download, keepCopy } from "../../../fs/hdfs/transfer.ts";
import { WebHdfs } from "../../../fs/hdfs/webhdfs.ts";
import { TempFile } from "../../../fs/local/temp-file.ts";
import { partName } from "../../../fs/output-folder.ts";
import { withSource } from "../../../fs/source.ts";
import { Kernel } from "../../../kernel/kernel.ts";
import { MAIN_OUTPUT } from "../../../mapreduce/api/paths.ts";
import type { SentRun, StageRequest } from "../../local/task-thread.ts";
import { ThreadPool } from "../../local/thread-pool.ts";
import { chunksFor, frame, partitionOf, RunAssembler } from "../chunks.ts";
import { clientStages, NOTES, runsName, type WorkOrder } from "../container-spec.ts";
import { lineStart } from "../row-starts.ts";
import { rangesOf } from "../slices.ts";
import type { Pipes } from "./pipes.ts";
import { SharedParts } from "./shared-parts.ts";

/** The local folder whose files the task commits. */
export const OUTPUT = "output";
/** YARN makes it for every container, on a disk meant for such use. */
const TEMP_DIR = "tmp";
/** Fetched past a slice's end, where its last row most likely ends. */
const OVERHANG_BYTES = 256 * KB;

/** Runs this container's share of a stage on the embedded engine, and passes on the runs that its tasks sent. */
export async function runSlice(order: WorkOrder, pipes: Pipes, loadProgram: ProgramLoader): Promise<MetricValues> {
  const { schedule, spec } = order;
  const cuts = new Cuts(schedule.files, schedule.splitBytes);
  await fetchSideFiles(order.sideFiles);
  const stage = await (pipes.isMap ? prepareMap(order, cuts, pipes.task) : prepareReduce(order, pipes));
  const work = {
    ...schedule,
    spec,
    program: await loadProgram(spec),
    resources: { ...order.resources, tempDir: TEMP_DIR },
  };
  const parts =
    order.sharedHeaders && new SharedParts(OUTPUT, partName(MAIN_OUTPUT, pipes.isMap, pipes.task), order.sharedHeaders);
  const pool = new ThreadPool(
    work,
    cuts,
    parts?.targets ?? { staging: OUTPUT, name: "a container's output" },
    async () => {},
  );
  const { first, end } = (pipes.isMap ? order.maps : order.reduces)[pipes.task];
  pipes.progress = () => pool.state.finished / (end - first);
  const [{ sent, metrics }] = await pool.runStage(stage);
  passOn(order, sent, pipes);
  parts?.dropUnused();
  // The worker has printed everything once it has ended.
  await pool.close();
  return metrics;
}

async function fetchSideFiles(files: Record<string, HdfsRef>): Promise<void> {
  for (const [path, { hdfs, size }] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    await download(WebHdfs.at(hdfs), { path: hdfs.path, length: size }, path);
  }
}

async function prepareMap({ schedule, maps }: WorkOrder, cuts: Cuts, number: number): Promise<StageRequest> {
  const slice = maps[number];
  const ranges = rangesOf(cuts, slice);
  const copies = new TempFile(TEMP_DIR);
  for (const { file, start, end } of ranges) {
    await keepCopy(file.ref as HdfsRef, copies, Math.max(0, start - 1), Math.min(file.ref.size, end + OVERHANG_BYTES));
  }
  const findLine = ({ ref, layout }: InputFile, offset: number): Promise<number> | number => {
    if (offset === layout.start) return offset;
    const reader = new RowReader(new Kernel(0, 16 * MB + 4 * schedule.recordLimit.bytes), schedule.recordLimit);
    return withSource(ref, (source) => lineStart(reader, source, layout, offset));
  };
  const rowStart = slice.rowStart ?? (await findLine(ranges[0].file, ranges[0].start));
  return { name: MAP_STAGE, tasks: cuts.count, runs: {}, slice: { ...slice, rowStart } };
}

async function prepareReduce({ schedule, reduces }: WorkOrder, pipes: Pipes): Promise<StageRequest> {
  const [stage] = schedule.stages;
  const assembler = new RunAssembler(stage, new TempFile(TEMP_DIR));
  await assembler.add(pipes.shuffled());
  return { name: stage.name, tasks: stage.partitions, runs: assembler.runs, slice: reduces[pipes.task] };
}

function passOn(order: WorkOrder, sent: SentRun[], pipes: Pipes): void {
  const { stages } = order.schedule;
  if (pipes.isMap && order.reduces.length > 0) {
    const reducerOf = order.reduces.flatMap(({ first, end }, reducer) => Array<number>(end - first).fill(reducer));
    for (const chunk of chunksFor(stages[0], sent)) pipes.emit(reducerOf[partitionOf(chunk)], chunk.key, chunk.value);
  }
  for (const stage of clientStages(order)) {
    const file = join(OUTPUT, NOTES, partName(runsName(stage), pipes.isMap, pipes.task));
    for (const chunk of chunksFor(stages[stage], sent)) appendFileSync(file, frame(chunk));
  }
}
