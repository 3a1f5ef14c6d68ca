// Runs a join's jobs: the checks that come before any row is written, and then the join.

import { collectGarbage } from "../engine/garbage.ts";
import type { TaskMetrics } from "../engine/metrics/task-metrics.ts";
import type { Work } from "../engine/runner.ts";
import { DataError } from "../errors/errors.ts";
import type { SharedOutput } from "../fs/destination.ts";
import { MAIN_OUTPUT } from "../fs/output-committer.ts";
import { countsOf, hasMisses, type JoinAccount, type JoinResult, type RowCounts } from "./account.ts";
import { sidesToLog } from "./diagnose/exactness.ts";
import { explainUnmatched } from "./diagnose/explain-unmatched.ts";
import { multipliedIn } from "./diagnose/findings.ts";
import { countedKeys } from "./diagnose/frequent-keys.ts";
import { KeyTable } from "./diagnose/key-table.ts";
import { describeEnormous, describeTooMany } from "./diagnose/messages.ts";
import { canBeEnormous, enormousBytes, samplesSuggestEnormous } from "./diagnose/output-estimate.ts";
import { TABLE_FULL } from "./exec/broadcast.ts";
import { createProgram, scheduleOf } from "./exec/join-program.ts";
import { KEY_REPEATS } from "./exec/key-check.ts";
import { sumOf } from "./exec/key-stats.ts";
import { MAY_BE_ENORMOUS } from "./exec/size-guard.ts";
import { SIDE_NAMES } from "./options.ts";
import { BAD_ROWS_OUTPUT } from "./plan/output-formats.ts";
import {
  countingPlan,
  isStreamed,
  type JoinPlan,
  keyCheckPlan,
  keysOnlyPlan,
  makePlan,
  withKeyCheckStage,
} from "./plan/plan.ts";
import { withSplitters } from "./plan/splitters.ts";
import type { PreparedJoin } from "./prepare-join.ts";
import { planAgain } from "./streaming.ts";

type Shared = Record<string, SharedOutput>;

async function runPlan(
  { budget, opener, readBuffers, request, runner }: PreparedJoin,
  bare: JoinPlan,
  shared: Shared,
): Promise<TaskMetrics> {
  const headers = { ...bare.headers };
  for (const [name, { parts }] of Object.entries(shared)) if (parts && name in headers) headers[name] = "";
  const plan = await withSplitters({ ...bare, headers }, readBuffers);
  const { tempDir, memory } = budget;
  // Planning leaves garbage, and an earlier run leaves all its buffers.
  collectGarbage();
  const schedule = { ...scheduleOf(plan, budget), isProfiled: request.options.report !== undefined };
  const work: Work = {
    name: "join",
    program: createProgram(plan),
    spec: { program: "join", data: plan },
    schedule,
    batches: opener.copies.inBatches(schedule.files, true),
    output: { shared },
    resources: { threads: budget.threadsFor(plan.sides[0].bytes + plan.sides[1].bytes), tempDir, memory },
  };
  return runner.run(work, request.options);
}

/** What a run does beside joining. It outlasts a change of the plan. */
type Extras = Pick<JoinPlan, "loggedSides" | "enormousBytes">;

/** Takes the bad rows of a second run, which the first has already written. */
const DISCARDED: SharedOutput = { name: "the bad rows", write: async () => {} };

function hasCode(error: unknown, code: string): boolean {
  return (error as NodeJS.ErrnoException)?.code === code;
}

function outputSize({ tables }: JoinPlan, metrics: TaskMetrics): Partial<JoinAccount> {
  const { format, codec } = tables[MAIN_OUTPUT];
  const isDelimitedText = !codec && (format === "csv" || format === "tsv");
  return { outputBytes: sumOf(metrics, "outputBytes"), ...(!isDelimitedText && { isSizeOfCsv: true }) };
}

/**
 * Runs the plan, as a dry run if `shared` is absent. A broadcast that does not fit is run again as a hash join, and a
 * join whose output may be enormous is run again after a dry run.
 */
async function runWithFallback(
  join: PreparedJoin,
  plan: JoinPlan,
  extras: Extras,
  shared?: Shared,
): Promise<JoinResult> {
  const { request, sides, budget } = join;
  const { loggedSides } = extras;
  let metrics: TaskMetrics;
  try {
    const base = shared ? plan : countingPlan(request, sides, budget, plan);
    metrics = await runPlan(join, { ...base, ...extras }, shared ?? {});
  } catch (error) {
    if (isStreamed(plan) && (hasCode(error, MAY_BE_ENORMOUS) || hasCode(error, TABLE_FULL)))
      return runWithSizeCheck(join, await planAgain(join, plan), { loggedSides }, shared ?? {});
    if (shared && hasCode(error, MAY_BE_ENORMOUS)) {
      const hasWrittenBadRows = plan.strategy !== "broadcast" && BAD_ROWS_OUTPUT in shared;
      const rest = hasWrittenBadRows ? { ...shared, [BAD_ROWS_OUTPUT]: DISCARDED } : shared;
      return runAfterDryRun(join, plan, { loggedSides }, rest);
    }
    if (!hasCode(error, TABLE_FULL)) throw error;
    const route = { strategy: "hash" as const, build: plan.build, order: plan.order };
    return runWithFallback(join, makePlan(request, sides, budget, route), extras, shared);
  }
  const multiplied = multipliedIn(plan, metrics);
  const size = shared ? {} : outputSize(plan, metrics);
  const account = { ...countsOf(plan, metrics), ...size, ...(multiplied && { multiplied }) };
  return { plan: { ...plan, loggedSides }, metrics, account };
}

/** A dry run, which refuses too many rows and warns of an enormous output. */
async function dryRun(join: PreparedJoin, plan: JoinPlan, extras: Extras): Promise<JoinResult> {
  const { maxRows = Number.POSITIVE_INFINITY, options } = join.request;
  const result = await runWithFallback(join, plan, extras);
  const { account } = result;
  if (account.outputRows > maxRows)
    throw new DataError(join.sides[0].files[0].ref.name, undefined, describeTooMany(account, maxRows));
  if (!options.dryRun && (account.outputBytes as number) > enormousBytes(plan))
    join.warn(describeEnormous(account, plan));
  return result;
}

async function runAfterDryRun(join: PreparedJoin, plan: JoinPlan, extras: Extras, shared: Shared): Promise<JoinResult> {
  const counted = await dryRun(join, plan, {});
  return runWithFallback(join, { ...counted.plan, uniqueSides: [] }, extras, shared);
}

/** Runs the join. A dry run comes first with `--max-rows`, or if the output may be enormous. */
async function runWithSizeCheck(
  join: PreparedJoin,
  plan: JoinPlan,
  extras: Extras,
  shared: Shared,
): Promise<JoinResult> {
  const { options, maxRows } = join.request;
  if (options.dryRun) return dryRun(join, plan, extras);
  if (maxRows !== undefined) return runAfterDryRun(join, plan, extras, shared);
  if (!canBeEnormous(plan)) return runWithFallback(join, plan, extras, shared);
  if (!join.runner.isRemote)
    return runWithFallback(join, plan, { ...extras, enormousBytes: enormousBytes(plan) }, shared);
  // On a cluster, no stage can come between the map and the reduce stage.
  const isSuspect = await samplesSuggestEnormous(plan, new KeyTable(plan));
  return (isSuspect ? runAfterDryRun : runWithFallback)(join, plan, extras, shared);
}

/** Reads the keys of a finished join again, under a changed plan. */
async function runOnKeys(join: PreparedJoin, plan: JoinPlan, changes: Partial<JoinPlan>): Promise<TaskMetrics> {
  try {
    return await runPlan(join, keysOnlyPlan({ ...plan, loggedSides: [], ...changes }), {});
  } catch (error) {
    if (!hasCode(error, TABLE_FULL)) throw error;
    return runOnKeys(join, plan, { ...changes, strategy: "hash" });
  }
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
    if (hasCode(error, KEY_REPEATS)) await checkKeys();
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
  const { options } = join.request;
  const loggedSides = explains ? sidesToLog(plan, options) : [];
  const run = (chosen: JoinPlan): Promise<JoinResult> => runWithSizeCheck(join, chosen, { loggedSides }, shared);
  const result = await (options.validate ? runValidated(join, plan, run) : run(plan));
  if (explains && hasMisses(result.account)) {
    const recount = async (changes: Partial<JoinPlan>): Promise<RowCounts> =>
      countsOf(plan, await runOnKeys(join, result.plan, changes));
    Object.assign(result.account, await explainUnmatched(join, result, new KeyTable(plan), recount));
  }
  if (options.report !== undefined && plan.kind !== "cross") {
    const metrics = await runOnKeys(join, result.plan, { strategy: "hash", countsKeys: true });
    result.heaviestKeys = SIDE_NAMES.map((side) => countedKeys(metrics, side));
  }
  await join.opener.assertUnchanged();
  return result;
}
