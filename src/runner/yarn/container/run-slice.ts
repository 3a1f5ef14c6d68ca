import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { KB, MB } from "../../../errors/sizes.ts";
import type { InputFile } from "../../../format/layout.ts";
import { RowReader } from "../../../format/row-reader.ts";
import { Cuts } from "../../../format/splits.ts";
import type { HdfsRef } from "../../../fs/hadoop/hdfs-ref.ts";
import { download, keepCopy } from "../../../fs/hadoop/transfer.ts";
import { WebHdfs } from "../../../fs/hadoop/webhdfs.ts";
import { partName } from "../../../fs/output-folder.ts";
import { withSource } from "../../../fs/source.ts";
import { TempFile } from "../../../fs/temp-file.ts";
import { MAIN_OUTPUT } from "../../../job/paths.ts";
import { MAP_STAGE, type ProgramLoader } from "../../../job/program.ts";
import type { TallyValues } from "../../../job/tally.ts";
import { Kernel } from "../../../kernel/kernel.ts";
import type { SentRun, StageOrder } from "../../local/lane.ts";
import { Team } from "../../local/team.ts";
import { clientStages, NOTES, runsName, type WorkOrder } from "../brief.ts";
import { chunksFor, frame, partitionOf, RunAssembler } from "../chunks.ts";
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
export async function runSlice(order: WorkOrder, pipes: Pipes, loadProgram: ProgramLoader): Promise<TallyValues> {
  const { schedule, recipe } = order;
  const cuts = new Cuts(schedule.files, schedule.splitBytes);
  await fetchSideFiles(order.sideFiles);
  const stage = await (pipes.isMap ? prepareMap(order, cuts, pipes.task) : prepareReduce(order, pipes));
  const work = {
    ...schedule,
    recipe,
    program: await loadProgram(recipe),
    resources: { ...order.resources, tempDir: TEMP_DIR },
  };
  const parts =
    order.sharedHeaders && new SharedParts(OUTPUT, partName(MAIN_OUTPUT, pipes.isMap, pipes.task), order.sharedHeaders);
  const team = new Team(
    work,
    cuts,
    parts?.targets ?? { staging: OUTPUT, name: "a container's output" },
    async () => {},
  );
  const { first, end } = (pipes.isMap ? order.maps : order.reduces)[pipes.task];
  pipes.progress = () => team.board.finished / (end - first);
  const [{ sent, tally }] = await team.runStage(stage);
  passOn(order, sent, pipes);
  parts?.dropUnused();
  // The worker has printed everything once it has ended.
  await team.close();
  return tally;
}

async function fetchSideFiles(files: Record<string, HdfsRef>): Promise<void> {
  for (const [path, { hdfs, size }] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    await download(WebHdfs.at(hdfs), { path: hdfs.path, length: size }, path);
  }
}

async function prepareMap({ schedule, maps }: WorkOrder, cuts: Cuts, number: number): Promise<StageOrder> {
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

async function prepareReduce({ schedule, reduces }: WorkOrder, pipes: Pipes): Promise<StageOrder> {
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
