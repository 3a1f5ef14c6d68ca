// Runs a join's jobs: the checks that come before any row is written, and then the join.

import { collectGarbage } from "../engine/garbage.ts";
import type { TaskMetrics } from "../engine/metrics/task-metrics.ts";
import type { Work } from "../engine/runner.ts";
import { DataError } from "../errors/errors.ts";
import type { SharedOutput } from "../fs/destination.ts";
import { countsOf, hasMisses, type JoinResult } from "./account.ts";
import { explainUnmatched } from "./diagnose/explain-unmatched.ts";
import { multipliedIn } from "./diagnose/findings.ts";
import { KeyTable } from "./diagnose/key-table.ts";
import { describeEnormous, describeTooMany } from "./diagnose/messages.ts";
import { enormousBytes, mayBeEnormous } from "./diagnose/output-estimate.ts";
import { TABLE_FULL } from "./exec/broadcast.ts";
import { createProgram, scheduleOf } from "./exec/join-program.ts";
import { KEY_REPEATS } from "./exec/key-check.ts";
import { sumOf } from "./exec/key-stats.ts";
import { countingPlan, type JoinPlan, keyCheckPlan, makePlan, withKeyCheckStage } from "./plan/plan.ts";
import { withSplitters } from "./plan/splitters.ts";
import type { PreparedJoin } from "./prepare-join.ts";

type Shared = Record<string, SharedOutput>;

async function runPlan(
  { budget, readBuffers, request, runner }: PreparedJoin,
  bare: JoinPlan,
  shared: Shared,
): Promise<TaskMetrics> {
  const headers = { ...bare.headers };
  for (const [name, { parts }] of Object.entries(shared)) if (parts && name in headers) headers[name] = "";
  const plan = await withSplitters({ ...bare, headers }, readBuffers);
  const { tempDir, memory } = budget;
  // Planning leaves garbage, and an earlier run leaves all its buffers.
  collectGarbage();
  const work: Work = {
    name: "join",
    program: createProgram(plan),
    spec: { program: "join", data: plan },
    schedule: { ...scheduleOf(plan, budget), isProfiled: request.options.report !== undefined },
    output: { shared },
    resources: { threads: budget.threadsFor(plan.sides[0].bytes + plan.sides[1].bytes), tempDir, memory },
  };
  return runner.run(work, request.options);
}

/** Runs the plan, as a dry run if `shared` is absent. A broadcast that does not fit is run again as a hash join. */
async function runWithFallback(join: PreparedJoin, plan: JoinPlan, shared?: Shared): Promise<JoinResult> {
  const { request, sides, budget } = join;
  let metrics: TaskMetrics;
  try {
    metrics = await runPlan(join, shared ? plan : countingPlan(request, sides, budget, plan), shared ?? {});
  } catch (error) {
    if ((error as NodeJS.ErrnoException)?.code !== TABLE_FULL) throw error;
    return runWithFallback(
      join,
      makePlan(request, sides, budget, { strategy: "hash", build: plan.build, order: plan.order }),
      shared,
    );
  }
  const multiplied = multipliedIn(plan, metrics);
  const size = shared ? {} : { outputBytes: sumOf(metrics, "outputBytes") };
  return { plan, metrics, account: { ...countsOf(plan, metrics), ...size, ...(multiplied && { multiplied }) } };
}

/** A dry run, which refuses too many rows and warns of an enormous output. */
async function dryRun(join: PreparedJoin, plan: JoinPlan): Promise<JoinResult> {
  const { maxRows = Number.POSITIVE_INFINITY, options } = join.request;
  const result = await runWithFallback(join, plan);
  const { account } = result;
  if (account.outputRows > maxRows)
    throw new DataError(join.sides[0].files[0].ref.name, undefined, describeTooMany(account, maxRows));
  if (!options.dryRun && (account.outputBytes as number) > enormousBytes(plan))
    join.warn(describeEnormous(account, plan));
  return result;
}

/** Runs the join. A dry run comes first with `--max-rows`, or if samples suggest an enormous output. */
async function runWithSizeCheck(
  join: PreparedJoin,
  plan: JoinPlan,
  shared: Shared,
  keyTable: () => KeyTable,
): Promise<JoinResult> {
  const { options, maxRows } = join.request;
  if (options.dryRun) return dryRun(join, plan);
  if (maxRows === undefined && !(await mayBeEnormous(plan, keyTable))) return runWithFallback(join, plan, shared);
  const counted = await dryRun(join, plan);
  return runWithFallback(join, { ...counted.plan, uniqueSides: [] }, shared);
}

/** Runs a join only if its keys are as `--validate` says, so that a failed check writes no row. */
async function runValidated(
  join: PreparedJoin,
  plan: JoinPlan,
  run: (plan: JoinPlan) => Promise<JoinResult>,
): Promise<JoinResult> {
  const { request, sides, budget } = join;
  const checkKeys = (): Promise<TaskMetrics> => runPlan(join, keyCheckPlan(request, sides, budget), {});
  // On a cluster only the map and reduce stages run in containers, so the check must be a separate run.
  const checking = !join.runner.isRemote && withKeyCheckStage(request, plan);
  if (!checking) {
    await checkKeys();
    return run(plan);
  }
  try {
    return await run(checking);
  } catch (error) {
    if ((error as NodeJS.ErrnoException)?.code === KEY_REPEATS) await checkKeys();
    throw error;
  }
}

/** Runs the join. With `explains`, adds hints for unmatched rows. */
export async function executeJoin(
  join: PreparedJoin,
  plan: JoinPlan,
  shared: Shared,
  explains: boolean,
): Promise<JoinResult> {
  const { request } = join;
  let table: KeyTable | undefined;
  const keyTable = (): KeyTable => (table ??= new KeyTable(plan));
  const run = (chosen: JoinPlan): Promise<JoinResult> => runWithSizeCheck(join, chosen, shared, keyTable);
  const result = await (request.options.validate ? runValidated(join, plan, run) : run(plan));
  const { account, metrics } = result;
  if (explains && hasMisses(account))
    Object.assign(account, await explainUnmatched(request, result.plan, account, metrics, keyTable()));
  await join.opener.assertUnchanged();
  return result;
}
