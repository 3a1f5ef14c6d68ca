import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { Task } from "../../engine/program.ts";
import { JobError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import type { OutputFormat, RecordWriter } from "../../format/record-formats.ts";
import { TextOutputFormat } from "../../format/text/text-output-format.ts";
import type { Configuration } from "../api/configuration.ts";
import { NAMED_RECORDS } from "./no-output.ts";
import type { TaskJob } from "./task-context.ts";

/** Opens one of a task's part files. */
export function openPartFile(
  task: Task,
  name: string,
  format: OutputFormat | undefined,
  conf: Configuration,
): RecordWriter {
  return (format ?? new TextOutputFormat()).createRecordWriter((bytes) => task.write(name, bytes), conf, name);
}

/** A task's named outputs. Each file is created when it is first written to. */
export class NamedOutputs {
  private readonly writers = new Map<string, RecordWriter>();
  private readonly job: TaskJob;
  private readonly task: Task;

  constructor(job: TaskJob, task: Task) {
    this.job = job;
    this.task = task;
  }

  write(name: string, key: unknown, value: unknown): void {
    (this.writers.get(name) ?? this.open(name)).write(key, value);
  }

  async close(metrics: TaskMetrics): Promise<void> {
    for (const writer of this.writers.values()) {
      await writer.close();
      metrics.addToSum(NAMED_RECORDS, writer.records);
    }
  }

  private open(name: string): RecordWriter {
    const { namedOutputs } = this.job.definition;
    if (!namedOutputs.has(name)) {
      throw new JobError(`there is no output named ${quote(name)}; declare it with MultipleOutputs.addNamedOutput()`);
    }
    const writer = openPartFile(this.task, name, namedOutputs.get(name), this.job.conf);
    this.writers.set(name, writer);
    return writer;
  }
}
