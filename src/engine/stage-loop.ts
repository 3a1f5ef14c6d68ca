// Runs stages one after another, and hands each the runs that earlier ones sent to its channels.

import type { SerializedError } from "../errors/serialize.ts";
import type { InputFile } from "../format/file-format.ts";
import { type Split, SplitList } from "../format/splits.ts";
import { type MetricValues, TaskMetrics } from "./metrics/task-metrics.ts";
import { MAP_STAGE, type Run, type Schedule, type Segment, type StagePlan, type Workspace } from "./program.ts";
import type { RunControl } from "./runner.ts";
import { RunIndex } from "./runs.ts";

const PROGRESS_MILLISECONDS = 100;

/** Some of a stage's tasks: from `first`, up to but not including `end`. */
export interface Slice {
  first: number;
  end: number;
  /** Where the rows of a map stage's first task start. */
  rowStart?: number;
}

export interface ChannelRun extends Run {
  channel: string;
}

export interface SentRun extends ChannelRun {
  task: number;
}

/** A stage, or the part of a map stage that reads one batch of files. */
export interface StageStep extends StagePlan {
  /** By default, all tasks run. */
  slice?: Slice;
  /** The files of a batch. Its first split is the slice's first task. */
  batch?: InputFile[];
}

export interface StageRequest extends StageStep {
  /** The runs that were sent on the stage's channels, in the order of the tasks that sent them. */
  runs: ChannelRun[];
}

/** Finds the split of each task of a map stage. */
export function splitFinder(schedule: Schedule, { batch, slice }: StageStep): (task: number) => Split {
  const splits = new SplitList({ ...schedule, files: batch ?? schedule.files });
  return (task) => splits.at(batch && slice ? task - slice.first : task);
}

/** Makes `Task.segments` for the tasks of a stage. */
export function segmentFinder(
  workspace: Workspace,
  { channels, runs, tasks }: StageRequest,
): (channel: string, task: number) => Segment[] {
  const runsOf = (channel: string): ChannelRun[] => runs.filter((run) => run.channel === channel);
  const indexes = new Map(channels.map((channel) => [channel, new RunIndex(workspace, runsOf(channel), tasks)]));
  return (channel, task) => indexes.get(channel)?.segments(task) ?? [];
}

/** What one thread did in a stage. */
export interface StageResult {
  sent: SentRun[];
  /** The thread's cumulative metrics, including earlier stages. */
  metrics: MetricValues;
  failure?: { task: number; error: SerializedError };
}

/** Whatever runs a stage's tasks: a pool of threads, or a test driver. */
export interface StageExecutor {
  /** The number of finished tasks in the current stage. */
  readonly finishedTasks: number;
  /** Rejects if a task fails. */
  runStage(request: StageRequest, signal?: AbortSignal): Promise<StageResult[]>;
}

export function allStages(schedule: Schedule): StagePlan[] {
  return [{ name: MAP_STAGE, tasks: new SplitList(schedule).count, channels: [] }, ...schedule.stages];
}

/** Like `allStages`, with a step of the map stage for each batch. A batch is read once the one before it is done. */
export async function* stagesInBatches(
  schedule: Schedule,
  batches: AsyncIterable<InputFile[]>,
): AsyncGenerator<StageStep> {
  let first = 0;
  for await (const batch of batches) {
    const end = first + new SplitList({ ...schedule, files: batch }).count;
    yield { name: MAP_STAGE, tasks: end, channels: [], slice: { first, end }, batch };
    first = end;
  }
  yield* schedule.stages;
}

/** Runs the stages in order. `sentBefore` holds the runs from stages that ran elsewhere, such as in containers. */
export async function runStages(
  executor: StageExecutor,
  stages: StageStep[] | AsyncIterable<StageStep>,
  { signal, onProgress }: RunControl = {},
  sentBefore: ChannelRun[] = [],
): Promise<TaskMetrics> {
  let sent = sentBefore;
  let results: StageResult[] = [];
  for await (const stage of stages) {
    const earlier = stage.slice?.first ?? 0;
    const report = (done: number): void => onProgress?.({ stage: stage.name, done, total: stage.tasks });
    report(earlier);
    signal?.throwIfAborted();
    const timer = setInterval(() => report(earlier + executor.finishedTasks), PROGRESS_MILLISECONDS).unref();
    const runs = sent.filter((run) => stage.channels.includes(run.channel));
    results = await executor.runStage({ ...stage, runs }, signal).finally(() => clearInterval(timer));
    report(stage.tasks);
    sent = sent.concat(results.flatMap((result) => result.sent).sort((a, b) => a.task - b.task));
  }
  // A thread's metrics cover all its stages so far.
  const metrics = new TaskMetrics();
  for (const result of results) metrics.add(result.metrics);
  return metrics;
}
