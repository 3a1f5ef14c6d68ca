import { allStages, runStages } from "../../engine/stage-loop.ts";
import { UsageError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import { JsonLinesOutputFormat } from "../../format/json/json-output-format.ts";
import type { OutputFormat } from "../../format/record-formats.ts";
import { MAIN_OUTPUT } from "../../fs/output-committer.ts";
import type { JobDefinition } from "../api/definition.ts";
import type { AnyJob, Job } from "../api/job.ts";
import { jobSpelling, respellWarnings } from "../api/job-spelling.ts";
import { checkSettings } from "../submit/check-settings.ts";
import { JobBudget } from "../submit/job-budget.ts";
import { inspectInputs } from "../submit/job-inputs.ts";
import { JobProgram } from "../tasks/job-program.ts";
import { warnOfNoOutput } from "../tasks/no-output.ts";
import { MemoryExecutor } from "./memory-executor.ts";
import type { DriverResult } from "./task-drivers.ts";

/** The driver returns lines, so JSON Lines stands in for a binary format. */
function withTextOutputs(definition: JobDefinition): JobDefinition {
  const asText = (format?: OutputFormat): OutputFormat | undefined =>
    format?.isBinary ? new JsonLinesOutputFormat() : format;
  const namedOutputs = new Map([...definition.namedOutputs].map(([name, format]) => [name, asText(format)]));
  return { ...definition, namedOutputs, outputFormat: asText(definition.outputFormat) };
}

/** Runs a whole job on texts in memory, with the engine's own tasks and checks, on the calling thread. */
export class JobDriver {
  private readonly texts = new Map<string, string | Uint8Array>();
  private readonly job: AnyJob;

  constructor(job: AnyJob) {
    this.job = job;
  }

  /** Gives the text of one of the job's input paths, or the bytes of a Parquet file. */
  withInput(path: string, text: string | Uint8Array): this {
    this.texts.set(path, text);
    return this;
  }

  /** Each output comes as lines, in the order of its part files. */
  run(): Promise<DriverResult<string>> {
    return this.runJob().catch(jobSpelling(() => [...this.texts.keys()]).rethrow);
  }

  private async runJob(): Promise<DriverResult<string>> {
    const definition = withTextOutputs((this.job as Job).definition);
    const conf = this.job.getConfiguration();
    checkSettings(conf);
    const { sortBytes, mergeWidth, recordLimit } = new JobBudget(conf, false);
    const reducers = this.job.getNumReduceTasks();
    const { cacheFiles } = definition;
    const program = new JobProgram({ definition, conf, reducers, cacheFiles, sortBytes, mergeWidth });
    const files = await inspectInputs(definition, recordLimit, async (name) => {
      const text = this.texts.get(name);
      if (text === undefined) throw new UsageError(`the job reads ${quote(name)}; give its text with withInput()`);
      const bytes = Buffer.from(text);
      return [{ ref: { name, size: bytes.length, bytes }, encoding: "utf8", format: "text" }];
    });

    const schedule = program.scheduleFor(files, Number.POSITIVE_INFINITY, recordLimit);
    const executor = new MemoryExecutor(program, schedule);
    const metrics = await runStages(executor, allStages(schedule));
    warnOfNoOutput(metrics, reducers);
    const { counters, warnings } = metrics;
    respellWarnings(warnings);
    const lines = [...executor.outputs].map(([name, text]): [string, string[]] => [
      name,
      text.split("\n").slice(0, -1),
    ]);
    const { [MAIN_OUTPUT]: output = [], ...namedOutputs } = Object.fromEntries(lines);
    return { output, namedOutputs, counters, warnings };
  }
}
