import { setTimeout } from "node:timers/promises";
import type { Stage, Task, Workspace } from "../../engine/program.ts";
import { KB } from "../../errors/sizes.ts";
import { Configuration } from "../api/configuration.ts";
import { formatsOf } from "../api/output-codecs.ts";
import { BackgroundWork } from "./background-work.ts";
import type { TaskJob, TaskScope } from "./task-context.ts";
import { NamedOutputs } from "./task-outputs.ts";

const POLL_MILLISECONDS = 10;
/** The rows that binary outputs hold, as a fraction of the sort buffer. Encoding them takes about five times as much. */
const BLOCK_PART = 1 / 8;
const LEAST_BLOCK_BYTES = 64 * KB;

function arePrintsBacklogged(): boolean {
  return process.stdout.writableNeedDrain || process.stderr.writableNeedDrain;
}

/** What the stages that run a user's mapper or reducer have in common. */
export abstract class UserStage implements Stage {
  protected readonly job: TaskJob;
  protected readonly workspace: Workspace;
  private background!: BackgroundWork;

  constructor(job: TaskJob, workspace: Workspace) {
    this.job = job;
    this.workspace = workspace;
  }

  async setup(): Promise<void> {
    this.background = new BackgroundWork();
    const { definition, sortBytes } = this.job;
    const formats = [...formatsOf(definition).values()].filter((format) => format?.isBinary);
    const blockBytes = Math.max(LEAST_BLOCK_BYTES, Math.floor((sortBytes * BLOCK_PART) / formats.length));
    for (const format of formats) await format?.prepare(this.workspace.kernel, blockBytes);
  }

  abstract run(task: Task): Promise<void>;

  cleanup(): Promise<void> {
    return this.background.finish();
  }

  dispose(): void {
    this.background[Symbol.dispose]();
  }

  protected scopeOf(task: Task): TaskScope & { named: NamedOutputs } {
    const { job, workspace, background } = this;
    const named = new NamedOutputs(job, task);
    return {
      conf: new Configuration(job.conf),
      cacheFiles: job.cacheFiles,
      metrics: workspace.metrics,
      named,
      background,
    };
  }

  /** Also waits for a slow reader of what an inline job prints, which would otherwise pile up in the heap. */
  protected pause(task: Task): void | Promise<void> {
    if (!arePrintsBacklogged()) return task.pause();
    return setTimeout(POLL_MILLISECONDS)
      .then(() => task.pause())
      .then(() => this.pause(task));
  }
}
