import { appendFileSync, fstatSync, mkdirSync, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { MetricValues } from "../../../engine/metrics/task-metrics.ts";
import type { ProgramTable, Schedule } from "../../../engine/program.ts";
import { allStages, type SentRun, type Slice, type StageRequest } from "../../../engine/stage-loop.ts";
import { KB, MB } from "../../../errors/sizes.ts";
import { openReader } from "../../../format/formats.ts";
import { ReadBuffers } from "../../../format/read-buffers.ts";
import { type Split, SplitList } from "../../../format/splits.ts";
import { download } from "../../../fs/copy.ts";
import { chunksOf, type StoredFile } from "../../../fs/file-ref.ts";
import { localPath } from "../../../fs/local/local-file-system.ts";
import { TempFile } from "../../../fs/local/temp-file.ts";
import { MAIN_OUTPUT, partName } from "../../../fs/output-committer.ts";
import { Kernel } from "../../../kernel/kernel.ts";
import { ThreadPool } from "../../local/thread-pool.ts";
import { assembleRuns, chunksFor, frame, partitionOf } from "../chunks.ts";
import { CLIENT_FOLDER, clientStages, runsName, type WorkPlan } from "../container-spec.ts";
import { rangesOf } from "../slices.ts";
import type { Pipes } from "./pipes.ts";

/** The local folder whose files the task commits. */
export const OUTPUT = "output";
/** YARN makes it for every container, on a disk meant for such use. */
export const TEMP_DIR = "tmp";
/** How much is fetched past a slice's end, so that its last row is usually complete. */
const OVERHANG_BYTES = 256 * KB;

/** Runs this container's share of a stage on the embedded engine, and passes on the runs that its tasks sent. */
export async function runSlice(plan: WorkPlan, pipes: Pipes, programs: ProgramTable): Promise<MetricValues> {
  const { schedule, spec, sharedHeaders } = plan;
  for (const [path, ref] of Object.entries(plan.sideFiles)) await download(ref, path);
  const request = await (pipes.isMap ? prepareMap(plan, pipes.task) : prepareReduce(plan, pipes));
  const program = await (await programs[spec.program]()).createProgram(spec.data as never);
  const parts = Object.entries(sharedHeaders ?? {}).map(([name, header]) => openPart(name, header, pipes));
  const output = sharedHeaders
    ? { shared: Object.fromEntries(parts.map((part) => [part.name, part])) }
    : { folder: { staging: OUTPUT, target: localPath(OUTPUT) } };
  // Disposing of the pool waits for the worker to exit, which flushes what it printed.
  await using pool = new ThreadPool({
    schedule,
    spec,
    program,
    output,
    resources: { ...plan.resources, tempDir: TEMP_DIR },
  });
  pipes.progress = () => pool.finishedTasks / (request.slice.end - request.slice.first);
  const [{ sent, metrics }] = await pool.runStage(request);
  forwardRuns(plan, sent, pipes);
  for (const { name, fd, headerBytes } of parts) {
    if (fstatSync(fd).size === headerBytes) rmSync(join(OUTPUT, name), { recursive: true });
  }
  return metrics;
}

/** This container's share of an output that all tasks write to: a folder of that name with one part file. */
function openPart(
  name: string,
  header: string,
  { isMap, task }: Pipes,
): { name: string; fd: number; seekable: false; headerBytes: number } {
  mkdirSync(join(OUTPUT, name));
  const fd = openSync(join(OUTPUT, name, partName(MAIN_OUTPUT, isMap, task)), "wx");
  appendFileSync(fd, header);
  return { name, fd, seekable: false, headerBytes: Buffer.byteLength(header) };
}

async function prepareMap({ schedule, maps }: WorkPlan, number: number): Promise<StageRequest & { slice: Slice }> {
  const slice = maps[number];
  const ranges = rangesOf(new SplitList(schedule), slice);
  // Tasks read each split twice, which is slow over HTTP, so each range is first copied to the local disk.
  const copies = new TempFile(TEMP_DIR);
  for (const { file, start, end } of ranges) {
    // Offsets of a format's own making are no places in the file, and its reader reads each byte once.
    if (file.layout.end !== undefined) continue;
    const ref = file.ref as StoredFile;
    const copy = {
      fd: copies.id,
      at: copies.size,
      start: Math.max(0, start - 1),
      end: Math.min(ref.size, end + OVERHANG_BYTES),
    };
    for await (const chunk of chunksOf(ref, copy)) copies.append(chunk);
    ref.copy = copy;
  }
  const rowStart = slice.rowStart ?? (await guessRowStart(ranges[0], schedule));
  return { ...allStages(schedule)[0], runs: [], slice: { ...slice, rowStart } };
}

async function guessRowStart({ file, start }: Split, { recordLimit }: Schedule): Promise<number> {
  if (start === file.layout.start) return start;
  using reader = await openReader(file, new ReadBuffers(new Kernel(0, 16 * MB + 4 * recordLimit.bytes), recordLimit));
  return await reader.guessRowStart(start);
}

async function prepareReduce({ schedule, reduces }: WorkPlan, pipes: Pipes): Promise<StageRequest & { slice: Slice }> {
  const [stage] = schedule.stages;
  const runs = await assembleRuns(pipes.shuffled(), stage, new TempFile(TEMP_DIR));
  return { ...stage, runs, slice: reduces[pipes.task] };
}

function forwardRuns(plan: WorkPlan, sent: SentRun[], pipes: Pipes): void {
  const { stages } = plan.schedule;
  if (pipes.isMap && plan.reduces.length > 0) {
    const reducerOf = plan.reduces.flatMap(({ first, end }, reducer) => Array<number>(end - first).fill(reducer));
    for (const chunk of chunksFor(stages[0], sent)) pipes.emit(reducerOf[partitionOf(chunk)], chunk.key, chunk.value);
  }
  for (const stage of clientStages(plan)) {
    const file = join(OUTPUT, CLIENT_FOLDER, partName(runsName(stage), pipes.isMap, pipes.task));
    for (const chunk of chunksFor(stages[stage], sent)) appendFileSync(file, frame(chunk));
  }
}
