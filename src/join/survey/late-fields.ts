// A large JSON side is planned with the fields of its first rows, since the others seldom add any. If one does, the
// join starts again. That is possible only while no output has got anything that cannot be taken back,
// and no input has passed that cannot be read again.

import { ftruncateSync } from "node:fs";
import { attempt } from "../../errors/errors.ts";
import { NEW_FIELD } from "../../format/json/json-layout.ts";
import type { SharedOutput } from "../../fs/destination.ts";
import { BAD_ROWS_OUTPUT } from "../plan/output-formats.ts";
import { isStreamed, type JoinPlan } from "../plan/plan.ts";
import type { PreparedJoin } from "../prepare-join.ts";
import { planStreaming } from "../streaming.ts";

/** A partitioned join reads every row before it writes any but the bad ones. */
function writesWhileReading({ strategy }: JoinPlan, output: string): boolean {
  return strategy === "broadcast" || output === BAD_ROWS_OUTPUT;
}

/** Only a file that the join has made is seekable. */
function isOwnFile(output: SharedOutput): output is SharedOutput & { fd: number } {
  return "fd" in output && output.seekable;
}

/** Calls `run` with `plan`, or with a later plan if that lacks columns. */
export async function withAllColumns<Result>(
  join: PreparedJoin,
  plan: JoinPlan,
  shared: Record<string, SharedOutput>,
  run: (plan: JoinPlan) => Promise<Result>,
): Promise<Result> {
  const { completeColumns } = join;
  if (!completeColumns) return run(plan);
  const written = Object.entries(shared).flatMap(([name, output]) => (writesWhileReading(plan, name) ? output : []));
  if (!isStreamed(plan) && written.every(isOwnFile)) {
    try {
      return await run(plan);
    } catch (error) {
      if ((error as NodeJS.ErrnoException)?.code !== NEW_FIELD) throw error;
    }
    for (const { name, fd } of written) attempt(`write ${name}`, () => ftruncateSync(fd));
  }
  await completeColumns();
  return run(await planStreaming(join));
}
