import { assertNotAborted, untilAborted } from "../errors/abort.ts";
import { UsageError } from "../errors/errors.ts";
import { OUTPUT_FORMATS } from "../format/formats.ts";
import {
  appendAfterTasks,
  appendTo,
  commitUnlessStuck,
  type Destination,
  isFolderPath,
  openDestination,
  type SharedOutput,
} from "../fs/destination.ts";
import { assertDistinct, describeOutput, describeStream, standardError } from "../fs/distinct-outputs.ts";
import { MAIN_OUTPUT } from "../fs/output-committer.ts";
import { type JoinAccount, UnmatchedError } from "./account.ts";
import { footerOf } from "./exec/file-blocks.ts";
import { executeJoin } from "./execute-join.ts";
import type { JoinOptions, JoinOutput } from "./options.ts";
import { BAD_ROWS_OUTPUT, UNMATCHED_OUTPUTS } from "./plan/output-formats.ts";
import type { JoinPlan } from "./plan/plan.ts";
import { type JoinCall, prepareJoin } from "./prepare-join.ts";
import { planStreaming } from "./streaming.ts";
import { withAllColumns } from "./survey/late-fields.ts";

/** The outputs that describe a join, and hold none of its rows. */
const SUMMARIES = ["stats", "report"] as const;

function placesOf(options: JoinOptions): [string, JoinOutput][] {
  const names = [...UNMATCHED_OUTPUTS, BAD_ROWS_OUTPUT, ...SUMMARIES] as const;
  const places = [...names.map((name) => [name, options[name]]), [MAIN_OUTPUT, options.output]];
  if (places.some(([, place]) => place === "")) throw new UsageError("an output's name is empty; name a file");
  if (options.report && isFolderPath(options.report)) throw new UsageError("--report takes the name of a file");
  return places.filter(([, place]) => place !== undefined) as [string, JoinOutput][];
}

/** Runs a join and writes the outputs that its options name. If given, `main` supplies the main output. */
export async function runJoin(call: JoinCall, main?: (plan: JoinPlan) => SharedOutput): Promise<JoinAccount> {
  const { options } = call;
  await using join = await prepareJoin(call, true);
  const plan = await planStreaming(join);
  const places = placesOf(options);
  const outputs = await Promise.all(places.map(([, place]) => describeOutput(place, options)));
  const streams = call.inputs.filter((input) => typeof input !== "string");
  const streamed = await Promise.all(streams.map((stream) => describeStream(stream, "stream")));
  assertDistinct(outputs, [...join.opener.found, ...streamed], call.command ? [standardError()] : []);

  await using cleanup = new AsyncDisposableStack();
  const destinations = new Map<string, Destination>();
  const shared: Record<string, SharedOutput> = {};
  for (const [name, place] of places) {
    const holdsRows = name in plan.headers;
    if (holdsRows && options.dryRun) continue;
    const { footer, isBinary, partExtension } = OUTPUT_FORMATS[plan.tables[name]?.format] ?? {};
    // A footer describes one whole file, so containers cannot each write a part of such a format.
    const header = footer ? undefined : plan.headers[name];
    if (isBinary && place === "-" && process.stdout.isTTY)
      throw new UsageError("a terminal cannot show Parquet; name a file with -o, or redirect standard output");
    const destination = await openDestination(
      place,
      { ...options, tempDir: join.budget.tempDir, partExtension },
      header,
    );
    destinations.set(name, cleanup.use(destination));
    if (holdsRows) shared[name] = destination.output;
  }
  if (main) shared[MAIN_OUTPUT] = main(plan);
  const [stats, report] = SUMMARIES.map((name) => destinations.get(name)?.output);
  const result = await withAllColumns(join, plan, shared, (final) => {
    if (main) shared[MAIN_OUTPUT] = main(final);
    return executeJoin(join, final, shared, !call.isQuiet || !!(stats ?? report));
  });
  const { account } = result;
  const { signal } = options;
  for (const [name, output] of Object.entries(shared)) {
    const footer = await footerOf(name, result.plan.tables[name], result.metrics);
    if (footer) await untilAborted(appendAfterTasks(output, footer), signal);
  }
  if (stats) await untilAborted(appendTo(stats, Buffer.from(`${JSON.stringify(account, null, 2)}\n`)), signal);
  if (report) await untilAborted(appendTo(report, Buffer.from(await call.renderReport(result))), signal);

  const fails = options.failOnUnmatched && account.left.unmatched + account.left.emptyKey > 0;
  await assertNotAborted(options.signal);
  // The main output is committed last, so that once it exists, the other outputs are complete too.
  for (const [name, destination] of destinations)
    if (!fails || name !== MAIN_OUTPUT) await commitUnlessStuck(destination, signal);
  if (fails) throw new UnmatchedError(typeof call.inputs[0] === "string" ? call.inputs[0] : "the left stream", account);
  return account;
}
