import { setTimeout } from "node:timers/promises";
import type { Stage, Task, Workspace } from "../../engine/program.ts";
import { Configuration } from "../api/configuration.ts";
import { BackgroundWork } from "./background-work.ts";
import type { TaskJob, TaskScope } from "./task-context.ts";
import { NamedOutputs } from "./task-outputs.ts";

const POLL_MILLISECONDS = 10;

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

  setup(): void {
    this.background = new BackgroundWork();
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
