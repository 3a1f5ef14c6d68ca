import type { Runner } from "../../engine/runner.ts";
import { allStages, runStages, stagesInBatches } from "../../engine/stage-loop.ts";
import { ThreadPool } from "./thread-pool.ts";
import { WorkerHandle } from "./worker-handle.ts";

/** The embedded engine: tasks run on this machine's threads, and runs travel through its temporary files. */
export const LOCAL_RUNNER: Runner = {
  isRemote: false,
  warmUp: WorkerHandle.warmUp,

  async run(work, control) {
    await using pool = new ThreadPool(work);
    const { schedule, batches } = work;
    return await runStages(pool, batches ? stagesInBatches(schedule, batches) : allStages(schedule), control);
  },
};
