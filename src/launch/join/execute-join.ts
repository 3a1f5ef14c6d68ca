// Runs a join's jobs: the checks that come before any row is written, and then the join.
import { DataError } from "../../errors/errors.ts";
import { collectGarbage } from "../../fs/garbage.ts";
import { assertUnchanged } from "../../fs/source.ts";
import type { SharedOutput } from "../../job/runner.ts";
import type { Tally } from "../../job/tally.ts";
import { countsOf, hasMisses } from "../../join/account.ts";
import { explainMisses } from "../../join/findings/explain-misses.ts";
import { multipliedIn } from "../../join/findings/findings.ts";
import { enormousBytes, mayBeEnormous } from "../../join/findings/forecast.ts";
import { KeyTable } from "../../join/findings/key-table.ts";
import { countingPlan, type JoinPlan, keyCheckPlan, makePlan, screeningPlan } from "../../join/plan/plan.ts";
import { withSplitters } from "../../join/plan/splitters.ts";
import { createJoinProgram, scheduleOf } from "../../join/program.ts";
import type { JoinResult } from "../../join/result.ts";
import { TABLE_FULL } from "../../join/tasks/broadcast.ts";
import { KEY_REPEATS } from "../../join/tasks/key-check.ts";
import { sumOf } from "../../join/tasks/observer.ts";
import { describeEnormous, describeTooMany } from "../../report/findings-summary.ts";
import { printNote } from "../../report/print.ts";
import { isOnYarn, runWork } from "../run-work.ts";
import type { PreparedJoin } from "./prepare-join.ts";

type Shared = Record<string, SharedOutput>;

async function runPlan({ budget, reader, request }: PreparedJoin, bare: JoinPlan, shared: Shared): Promise<Tally> {
  const headers = { ...bare.headers };
  for (const [name, { parts }] of Object.entries(shared)) if (parts && name in headers) headers[name] = "";
  const plan = await withSplitters({ ...bare, headers }, reader);
  const work = {
    ...scheduleOf(plan, budget.recordLimit),
    name: "join",
    program: createJoinProgram(plan),
    recipe: { program: "join" as const, data: plan },
    output: { shared },
    isProfiled: request.options.report !== undefined,
    resources: {
      threads: budget.threadsFor(plan.sides[0].bytes + plan.sides[1].bytes),
      tempDir: budget.tempDir,
      memory: budget.memory,
    },
  };
  return runWork(work, request.options, request.options);
}

/** The next run needs the memory of the last one's kernel, which the current turn of the event loop still refers to. */
async function freeLastRun(): Promise<void> {
  await new Promise(setImmediate);
  collectGarbage();
}

/** Without `shared` it is a dry run. A broadcast that proves too large moves to disk. */
async function runAnyhow(join: PreparedJoin, plan: JoinPlan, shared?: Shared): Promise<JoinResult> {
  const { request, sides, budget } = join;
  let tally: Tally;
  try {
    tally = await runPlan(join, shared ? plan : countingPlan(request, sides, budget, plan), shared ?? {});
  } catch (error) {
    if ((error as NodeJS.ErrnoException)?.code !== TABLE_FULL) throw error;
    await freeLastRun();
    return runAnyhow(
      join,
      makePlan(request, sides, budget, { strategy: "hash", build: plan.build, order: plan.order }),
      shared,
    );
  }
  const multiplied = multipliedIn(plan, tally);
  const size = shared ? {} : { outputBytes: sumOf(tally, "outputBytes") };
  return { plan, tally, account: { ...countsOf(plan, tally), ...size, ...(multiplied && { multiplied }) } };
}

/** A dry run, which refuses too many rows and warns of an enormous output. */
async function rehearse(join: PreparedJoin, plan: JoinPlan): Promise<JoinResult> {
  const { maxRows = Number.POSITIVE_INFINITY, options } = join.request;
  const result = await runAnyhow(join, plan);
  const { account } = result;
  if (account.outputRows > maxRows)
    throw new DataError(join.sides[0].files[0].ref.name, undefined, describeTooMany(account, maxRows));
  if (!options.dryRun && (account.outputBytes as number) > enormousBytes(plan))
    (options.onNote ?? printNote)(describeEnormous(account, plan));
  return result;
}

/** Runs the join, after a dry run where one is asked for or seems wise. */
async function runWarily(
  join: PreparedJoin,
  plan: JoinPlan,
  shared: Shared,
  keyTable: () => KeyTable,
): Promise<JoinResult> {
  const { options, maxRows } = join.request;
  if (options.dryRun) return rehearse(join, plan);
  if (maxRows === undefined && !(await mayBeEnormous(plan, keyTable))) return runAnyhow(join, plan, shared);
  const rehearsal = await rehearse(join, plan);
  await freeLastRun();
  return runAnyhow(join, { ...rehearsal.plan, screens: [] }, shared);
}

/** Runs a join only if its keys are as `--validate` says, so that a failed check writes no row. */
async function runValidated(
  join: PreparedJoin,
  plan: JoinPlan,
  run: (plan: JoinPlan) => Promise<JoinResult>,
): Promise<JoinResult> {
  const { request, sides, budget } = join;
  const checkKeys = (): Promise<Tally> => runPlan(join, keyCheckPlan(request, sides, budget), {});
  // Containers run only two stages.
  const screening = !isOnYarn(request.options) && screeningPlan(request, plan);
  if (!screening) {
    await checkKeys();
    await freeLastRun();
    return run(plan);
  }
  try {
    return await run(screening);
  } catch (error) {
    if ((error as NodeJS.ErrnoException)?.code === KEY_REPEATS) await freeLastRun().then(checkKeys);
    throw error;
  }
}

/** Unless it `explains`, nobody will ask why rows missed. */
export async function executeJoin(
  join: PreparedJoin,
  plan: JoinPlan,
  shared: Shared,
  explains: boolean,
): Promise<JoinResult> {
  const { request, sides } = join;
  let table: KeyTable | undefined;
  const keyTable = (): KeyTable => (table ??= new KeyTable(plan));
  const run = (chosen: JoinPlan): Promise<JoinResult> => runWarily(join, chosen, shared, keyTable);
  const result = await (request.options.validate ? runValidated(join, plan, run) : run(plan));
  const { account, tally } = result;
  if (explains && hasMisses(account))
    Object.assign(account, await explainMisses(request, result.plan, account, tally, keyTable()));
  for (const { ref } of sides.flatMap((side) => side.files)) assertUnchanged(ref);
  return result;
}
