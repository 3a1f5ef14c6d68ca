import { TaskCounter } from "../../engine/metrics/counters.ts";
import type { Task, TaskInput, Workspace } from "../../engine/program.ts";
import type { InputFile } from "../../format/file-format.ts";
import { endOf } from "../../format/file-format.ts";
import type { RecordReader } from "../../format/record-formats.ts";
import type { RowBatch } from "../../format/row-batch.ts";
import { MAIN_OUTPUT } from "../../fs/output-committer.ts";
import { checkMethods, MAPPER } from "../api/check-methods.ts";
import type { AnyMapper } from "../api/definition.ts";
import type { Shuffle } from "../shuffle/shuffle.ts";
import { failedAt, step } from "./failures.ts";
import { MapOutput } from "./map-output.ts";
import { TaskContext, type TaskJob } from "./task-context.ts";
import { openPartFile } from "./task-outputs.ts";
import { Tracer } from "./tracer.ts";
import { UserStage } from "./user-stage.ts";

/** Runs a user's mapper over splits. Without a shuffle, it writes the job's output. */
export class MapStage extends UserStage {
  private readonly shuffled?: MapOutput;
  /** The row of the current batch that is mapped next. */
  private row = 0;
  private current?: { file: InputFile; records: RecordReader<unknown, unknown> };

  constructor(job: TaskJob, shuffle: Shuffle | undefined, workspace: Workspace) {
    super(job, workspace);
    this.shuffled = shuffle && new MapOutput(job, shuffle, workspace);
  }

  async run(task: Task): Promise<void> {
    const { definition, conf } = this.job;
    const { metrics, position } = this.workspace;
    const { split, reader } = task.input as TaskInput;
    const { file, start, end } = split;
    const { format = definition.inputFormat, mapper: Mapper = definition.mapper } = definition.inputs[file.input];
    // Reusing one reader for all splits of a file keeps V8's optimised code for it valid.
    if (this.current?.file !== file) this.current = { file, records: format.createRecordReader(file.layout, conf) };
    const { records } = this.current;
    const scope = this.scopeOf(task);
    if (this.shuffled) Object.assign(this.shuffled, { scope, records: 0 });
    const output = this.shuffled ?? openPartFile(task, MAIN_OUTPUT, definition.outputFormat, conf);
    const isTraced = this.job.isTraced && start === file.layout.start;
    const tracer = isTraced
      ? new Tracer(metrics, task.number, { who: Mapper.name, file: file.ref.name }, output)
      : undefined;
    using context = new TaskContext(Mapper.name, scope, tracer ?? output);
    context.split = { path: file.ref.name, start, length: end - start };
    const who = `${file.ref.name}: ${Mapper.name}`;

    const mapper = await step(`new ${Mapper.name}()`, () => context.run(() => new Mapper()));
    checkMethods(mapper, MAPPER);
    await step(`${who}.setup()`, () => context.run(() => mapper.setup(context)));
    const watched = tracer?.watch(mapper) ?? mapper;
    await this.mapSplit(task, records, watched, context, Mapper.name);
    position.setOffset(-1);
    if (end < endOf(file)) tracer?.cut();
    tracer?.begin("cleanup");
    context.noteReturned(await step(`${who}.cleanup()`, () => context.run(() => mapper.cleanup(context))));
    context.end();
    await step(`${file.ref.name}: sorting the output of ${Mapper.name}`, () => output.close());
    await scope.named.close(metrics);

    const skipped = reader.skippedLines;
    if (skipped > 0) metrics.counters.findCounter(TaskCounter.SKIPPED_LINES).increment(skipped);
    metrics.counters.findCounter(TaskCounter.MAP_OUTPUT_RECORDS).increment(output.records);
  }

  /** This loop is kept out of `run`, or V8 would spend a long time optimising the whole of that method. */
  private async mapSplit(
    task: Task,
    records: RecordReader<unknown, unknown>,
    mapper: Pick<AnyMapper, "map">,
    context: TaskContext,
    name: string,
  ): Promise<void> {
    const { metrics } = this.workspace;
    const { split, reader } = task.input as TaskInput;
    const inputRecords = metrics.counters.findCounter(TaskCounter.MAP_INPUT_RECORDS);
    while (await reader.next()) {
      const batch = reader.copyBatch();
      try {
        await context.run(async () => {
          for (this.row = 0; this.row < batch.rows; this.row++)
            context.noteReturned(await this.mapRows(batch, records, mapper, context));
        });
      } catch (cause) {
        const line = await reader.lineAt(batch.offsetOf(this.row));
        throw failedAt(`${split.file.ref.name}:${line}: ${name}.map()`, cause);
      }
      inputRecords.increment(batch.rows);
      await this.pause(task);
    }
  }

  /** Maps from `row` to the batch's end, or up to a row for which the mapper returns a promise. */
  private mapRows(
    batch: RowBatch,
    records: RecordReader<unknown, unknown>,
    mapper: Pick<AnyMapper, "map">,
    context: TaskContext,
  ): void | Promise<void> {
    const { position } = this.workspace;
    for (; this.row < batch.rows; this.row++) {
      const { row } = this;
      position.setOffset(batch.offsetOf(row));
      const pending = mapper.map(records.key(batch, row), records.value(batch, row), context);
      if (pending) return pending;
    }
  }
}
