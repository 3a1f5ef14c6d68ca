import { MAP_STAGE, type Task } from "../../engine/program.ts";
import { RunIndex } from "../../engine/runs.ts";
import { UsageError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import { wholeCut } from "../../format/splits.ts";
import { openSource } from "../../fs/source.ts";
import type { AnyJob, Job } from "../api/job.ts";
import { MAIN_OUTPUT } from "../api/paths.ts";
import { JobBudget } from "../submit/job-budget.ts";
import { layOutInputs } from "../submit/job-inputs.ts";
import { JobProgram } from "../tasks/job-program.ts";
import { MemoryWorkspace } from "./memory-workspace.ts";
import type { DriverResult } from "./task-drivers.ts";

/** Runs a whole job on texts in memory, with the engine's own tasks and checks, on the calling thread. */
export class JobDriver {
  private readonly texts = new Map<string, string>();
  private readonly job: AnyJob;

  constructor(job: AnyJob) {
    this.job = job;
  }

  /** Gives the text of one of the job's input paths. */
  withInput(path: string, text: string): this {
    this.texts.set(path, text);
    return this;
  }

  /** Each output comes as lines, in the order of its part files. */
  async run(): Promise<DriverResult<string>> {
    const { definition } = this.job as Job;
    const conf = this.job.getConfiguration();
    const { sortBytes, mergeWidth, recordLimit } = new JobBudget(conf);
    const reducers = this.job.getNumReduceTasks();
    const program = new JobProgram({
      definition,
      conf,
      reducers,
      cacheFiles: definition.cacheFiles,
      sortBytes,
      mergeWidth,
    });
    const files = await layOutInputs(definition, recordLimit, async (name) => {
      const text = this.texts.get(name);
      if (text === undefined) throw new UsageError(`the job reads ${quote(name)}; give its text with withInput()`);
      return [{ ref: { name, size: Buffer.byteLength(text), bytes: Buffer.from(text) }, encoding: "utf8" }];
    });

    const workspace = new MemoryWorkspace(recordLimit);
    const outputs = new Map<string, string>();
    const basics: Omit<Task, "number"> = {
      segments: () => [],
      write: (name, bytes) => void outputs.set(name, (outputs.get(name) ?? "") + Buffer.from(bytes).toString()),
      pause() {},
    };
    const map = program.stage(MAP_STAGE, workspace);
    for (const [number, file] of files.entries()) {
      const split = wholeCut(file);
      workspace.reader.open(openSource(file.ref), file.layout, split.start, split.end);
      await map.run({ ...basics, number, split });
    }
    for (const { name, partitions } of program.stages) {
      const stage = program.stage(name, workspace);
      const index = (channel: string): RunIndex =>
        new RunIndex(
          workspace,
          workspace.sent.filter((run) => run.channel === channel),
          partitions,
        );
      for (let number = 0; number < partitions; number++) {
        await stage.run({ ...basics, number, segments: (channel) => index(channel).segments(number) });
      }
    }

    const lines = [...outputs].map(([name, text]): [string, string[]] => [name, text.split("\n").slice(0, -1)]);
    const { [MAIN_OUTPUT]: output = [], ...namedOutputs } = Object.fromEntries(lines);
    return { output, namedOutputs, counters: workspace.metrics.counters, warnings: workspace.metrics.warnings };
  }
}
