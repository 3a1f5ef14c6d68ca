import { TaskCounter } from "../../engine/metrics/counters.ts";
import type { Task, Workspace } from "../../engine/program.ts";
import { sizeOf } from "../../engine/runs.ts";
import { MAIN_OUTPUT } from "../../fs/output-committer.ts";
import { checkMethods, REDUCER } from "../api/check-methods.ts";
import type { AnyReducer } from "../api/definition.ts";
import { describe } from "../shuffle/codec.ts";
import { Groups, groupingOf } from "../shuffle/groups.ts";
import { mergeSegments } from "../shuffle/merge.ts";
import { RECORDS, type Shuffle } from "../shuffle/shuffle.ts";
import { failedAt, step } from "./failures.ts";
import { GroupRecorder } from "./group-check.ts";
import { ProfiledGroups } from "./profiled-groups.ts";
import { TaskContext, type TaskJob } from "./task-context.ts";
import { openPartFile } from "./task-outputs.ts";
import { Tracer } from "./tracer.ts";
import { UserStage } from "./user-stage.ts";

const GROUPS_BETWEEN_PAUSES = 4096;

/** Merges a partition's runs, and runs a user's reducer over its groups. */
export class ReduceStage extends UserStage {
  private readonly recorder?: GroupRecorder;
  private readonly shuffle: Shuffle;

  constructor(job: TaskJob, shuffle: Shuffle, workspace: Workspace) {
    super(job, workspace);
    this.shuffle = shuffle;
    if (shuffle.checksGroups) this.recorder = new GroupRecorder(job, shuffle, workspace);
  }

  async run(task: Task): Promise<void> {
    const { job, shuffle, workspace } = this;
    const { reducer: Reducer, outputFormat } = job.definition;
    const segments = task.segments(RECORDS);
    const merge = mergeSegments(segments, shuffle.sort, job.mergeWidth, workspace);
    const output = openPartFile(task, MAIN_OUTPUT, outputFormat, job.conf);
    const tracer = job.isTraced
      ? new Tracer(workspace.metrics, task.number, { who: Reducer.name, partition: task.number }, output)
      : undefined;
    const parts = [merge, shuffle.keys, shuffle.values, groupingOf(shuffle.sort, shuffle.grouping)] as const;
    const groups =
      tracer || job.isProfiled ? new ProfiledGroups(workspace.metrics, tracer, ...parts) : new Groups(...parts);
    const scope = this.scopeOf(task);
    using context = new TaskContext(Reducer.name, scope, tracer ?? output);

    const reducer = await step(`new ${Reducer.name}()`, () => context.run(() => new Reducer()));
    checkMethods(reducer, REDUCER);
    await step(`${Reducer.name}.setup()`, () => context.run(() => reducer.setup(context)));
    context.keys = groups;
    await context.run(async () => {
      while (context.keys) {
        try {
          context.noteReturned(await this.reduceGroups(groups, reducer, context, task.number));
        } catch (cause) {
          throw failedAt(`key ${describe(groups.current.read(shuffle.keys))}: ${Reducer.name}.reduce()`, cause);
        }
        await this.pause(task);
      }
    });
    context.noteReturned(await step(`${Reducer.name}.cleanup()`, () => context.run(() => reducer.cleanup(context))));
    context.end();
    await output.close();
    await scope.named.close(workspace.metrics);
    this.recorder?.flush();

    const { counters } = workspace.metrics;
    counters.findCounter(TaskCounter.REDUCE_SHUFFLE_BYTES).increment(sizeOf(segments));
    counters.findCounter(TaskCounter.REDUCE_INPUT_GROUPS).increment(groups.count);
    counters.findCounter(TaskCounter.REDUCE_INPUT_RECORDS).increment(groups.records);
    counters.findCounter(TaskCounter.REDUCE_OUTPUT_RECORDS).increment(output.records);
  }

  /** Reduces some groups, up to one for which the reducer returns a promise. After the last it clears `context.keys`. */
  private reduceGroups(
    groups: Groups,
    reducer: AnyReducer,
    context: TaskContext,
    partition: number,
  ): void | Promise<void> {
    for (let left = GROUPS_BETWEEN_PAUSES; left > 0; left--) {
      if (!groups.next()) {
        context.keys = undefined;
        return;
      }
      this.workspace.position.setKey(groups.current.view, groups.current.size);
      const key = groups.currentKey();
      this.recorder?.add(key, partition);
      const pending = reducer.reduce(key, groups.values(), context);
      if (pending) return pending;
    }
  }
}
