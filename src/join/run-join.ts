import type { SharedOutput } from "../engine/runner.ts";
import { assertNotAborted } from "../errors/abort.ts";
import { UsageError } from "../errors/errors.ts";
import { assertDistinct, type Destination, isFolderPath, openDestination, writeWhole } from "../fs/destination.ts";
import { isHdfs } from "../fs/hdfs/hdfs-url.ts";
import { openHdfsDestination } from "../launch/output/hdfs-destination.ts";
import { MAIN_OUTPUT } from "../mapreduce/api/paths.ts";
import { joinPage } from "../report/html/join-page.ts";
import { type JoinAccount, UnmatchedError } from "./account.ts";
import { executeJoin } from "./execute-join.ts";
import type { JoinOptions, JoinOutput } from "./options.ts";
import { type JoinPlan, makePlan } from "./plan/plan.ts";
import { BAD_ROWS_OUTPUT, UNMATCHED_OUTPUTS } from "./plan/row-rules.ts";
import { type JoinCall, type PreparedJoin, withPreparedJoin } from "./prepare-join.ts";

/** The outputs that tell of a join, and hold none of its rows. */
const ACCOUNTS = ["stats", "report"] as const;

function placesOf(options: JoinOptions): [string, JoinOutput][] {
  const names = [...UNMATCHED_OUTPUTS, BAD_ROWS_OUTPUT, ...ACCOUNTS] as const;
  const places = [...names.map((name) => [name, options[name]]), [MAIN_OUTPUT, options.output]];
  if (places.some(([, place]) => place === "")) throw new UsageError("an output's name is empty; name a file");
  if (options.report && isFolderPath(options.report)) throw new UsageError("--report takes the name of a file");
  return places.filter(([, place]) => place !== undefined) as [string, JoinOutput][];
}

async function open(
  place: JoinOutput,
  header: string,
  { request: { options }, budget }: PreparedJoin,
): Promise<Destination> {
  if (typeof place !== "string" || !isHdfs(place)) return openDestination(place, !!options.overwrite);
  return openHdfsDestination(place, header, { ...options, tempDir: budget.tempDir });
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
      const written = places.filter(([name]) => !options.dryRun || ACCOUNTS.some((account) => account === name));
      for (const [name, place] of written) destinations.set(name, await open(place, plan.headers[name] ?? "", join));
      const { stats, report, ...shared } = Object.fromEntries(
        [...destinations].map(([name, { output }]) => [name, output]),
      );
      if (main) shared[MAIN_OUTPUT] = main(plan);
      const result = await executeJoin(join, plan, shared, !call.isQuiet || !!(stats ?? report));
      const { account } = result;
      if (stats) await writeWhole(stats, `${JSON.stringify(account, null, 2)}\n`);
      if (report) await writeWhole(report, await joinPage(result));
      const fails = options.failOnUnmatched && account.left.unmatched + account.left.emptyKey > 0;
      await assertNotAborted(options.signal);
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
