import { UsageError } from "../errors/errors.ts";
import { collectGarbage } from "../fs/garbage.ts";
import { isHdfs } from "../fs/hdfs-url.ts";
import { assertUnchanged } from "../fs/source.ts";
import { writeFully } from "../fs/temp-file.ts";
import { MAIN_OUTPUT } from "../job/paths.ts";
import type { SharedOutput } from "../job/runner.ts";
import type { Tally } from "../job/tally.ts";
import { accountOf, type JoinAccount, UnmatchedError } from "../join/account.ts";
import type { JoinOptions, JoinOutput } from "../join/options.ts";
import { type JoinPlan, keyCheckPlan, makePlan } from "../join/plan/plan.ts";
import { BAD_ROWS_OUTPUT, UNMATCHED_OUTPUTS } from "../join/plan/row-rules.ts";
import { withSplitters } from "../join/plan/splitters.ts";
import { createProgram, scheduleOf } from "../join/program.ts";
import { TABLE_FULL } from "../join/tasks/broadcast.ts";
import { assertDistinct, type Destination, openDestination } from "./destination.ts";
import { type JoinCall, type PreparedJoin, withPreparedJoin } from "./prepare-join.ts";
import { runWork } from "./run-work.ts";

export const JOIN_PROGRAM = new URL("./join-program.js", import.meta.url).href;
const STATS_OUTPUT = "stats";

function placesOf(options: JoinOptions): [string, JoinOutput][] {
  const names = [...UNMATCHED_OUTPUTS, BAD_ROWS_OUTPUT, STATS_OUTPUT] as const;
  const places = [...names.map((name) => [name, options[name]]), [MAIN_OUTPUT, options.output]];
  if (places.some(([, place]) => place === "")) throw new UsageError("an output's name is empty; name a file");
  return places.filter(([, place]) => place !== undefined) as [string, JoinOutput][];
}

async function open(
  place: JoinOutput,
  header: string,
  { request: { options }, budget }: PreparedJoin,
): Promise<Destination> {
  if (typeof place !== "string" || !isHdfs(place)) return openDestination(place, !!options.overwrite);
  const { openHdfsDestination } = await import("./hdfs-destination.ts");
  return openHdfsDestination(place, header, { ...options, tempDir: budget.tempDir });
}

async function runPlan(
  { budget, reader, request }: PreparedJoin,
  bare: JoinPlan,
  shared: Record<string, SharedOutput>,
): Promise<Tally> {
  const headers = { ...bare.headers };
  for (const [name, { parts }] of Object.entries(shared)) if (parts && name in headers) headers[name] = "";
  const plan = await withSplitters({ ...bare, headers }, reader);
  const work = {
    ...scheduleOf(plan, budget.recordLimit),
    name: "join",
    program: createProgram(plan),
    recipe: { module: JOIN_PROGRAM, data: plan },
    output: { shared },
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

/** Runs the join, after its check of keys if it has one. A broadcast that proves too large moves to disk. */
async function execute(join: PreparedJoin, plan: JoinPlan, shared: Record<string, SharedOutput>): Promise<JoinAccount> {
  const { request, sides, budget } = join;
  if (request.options.validate) {
    await runPlan(join, keyCheckPlan(request, sides, budget), {});
    await freeLastRun();
  }
  const tally = await runPlan(join, plan, shared).catch(async (error) => {
    if (error?.code !== TABLE_FULL) throw error;
    await freeLastRun();
    plan = makePlan(request, sides, budget, { strategy: "hash", build: plan.build, order: plan.order });
    return runPlan(join, plan, shared);
  });
  for (const { ref } of sides.flatMap((side) => side.files)) assertUnchanged(ref);
  return accountOf(plan, tally.counters);
}

async function writeStats(output: SharedOutput, account: JoinAccount): Promise<void> {
  const json = Buffer.from(`${JSON.stringify(account, null, 2)}\n`);
  if ("fd" in output) writeFully(output.name, output.fd, json, null);
  else await output.write(json);
}

/** Runs a join into the places that its options name. `main` makes a place for the main output instead. */
export function runJoin(call: JoinCall, main?: (plan: JoinPlan) => SharedOutput): Promise<JoinAccount> {
  const { options } = call;
  return withPreparedJoin(call, async (join) => {
    const plan = makePlan(join.request, join.sides, join.budget);
    const places = placesOf(options);
    assertDistinct(
      places.map(([, place]) => place),
      join.opener.opened,
    );
    const destinations = new Map<string, Destination>();
    try {
      for (const [name, place] of places) destinations.set(name, await open(place, plan.headers[name] ?? "", join));
      const { [STATS_OUTPUT]: stats, ...shared } = Object.fromEntries(
        [...destinations].map(([name, { output }]) => [name, output]),
      );
      if (main) shared[MAIN_OUTPUT] = main(plan);
      const account = await execute(join, plan, shared);
      if (stats) await writeStats(stats, account);
      const fails = options.failOnUnmatched && account.left.unmatched + account.left.emptyKey > 0;
      // The main output comes last, so that whoever sees it can rely on the others.
      for (const [name, destination] of destinations) if (!fails || name !== MAIN_OUTPUT) await destination.commit();
      if (fails)
        throw new UnmatchedError(typeof call.inputs[0] === "string" ? call.inputs[0] : "the left stream", account);
      return account;
    } finally {
      for (const destination of destinations.values()) await destination.discard();
    }
  });
}
